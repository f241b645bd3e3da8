"""Masking of contact details and post ids in text, for exports and the report."""
