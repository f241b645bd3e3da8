"""Filtering, sorting, full-text search and similarity search over a project's items."""
