"""One reader for each input format, and the dispatcher that selects it."""
