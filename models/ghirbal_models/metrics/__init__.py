"""Metrics, confidence intervals and sampling weights."""
