"""Installed packs, and scoring without a project."""
