"""Export columns, and one writer for each output format."""
