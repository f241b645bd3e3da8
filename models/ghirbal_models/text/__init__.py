"""Tokenisation, n-grams and per-language normalisation."""
