"""Building a pack from labelled files or from a project."""
