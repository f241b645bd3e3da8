"""Helpers for speed.py."""
