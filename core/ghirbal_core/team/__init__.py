"""Offline collaboration: splitting a project into reviewer copies, and merging them."""
