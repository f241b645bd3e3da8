"""Widgets, dialogs and formatting functions used by more than one screen."""
