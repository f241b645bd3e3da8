"""Built-in task definitions for other label sets and languages."""
