"""Reference classifiers for the `compare` command."""
