"""A self-contained project report, readable without Ghirbal."""
