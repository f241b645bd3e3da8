"""Exporting items as records, files and data set splits."""
