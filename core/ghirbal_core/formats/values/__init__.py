"""Parsing and validation of single values: dates, counts, ids and labels."""
