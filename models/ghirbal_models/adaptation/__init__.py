"""Fitting and validation of a project's adapter, as functions over arrays with no I/O.

n is the number of texts and k the number of labels. A *held-out* score comes from a fit that
excluded the text and its near-duplicates.
"""
