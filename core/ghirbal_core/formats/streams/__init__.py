"""Conversion of paths and archives to byte streams, lines and JSON values."""
