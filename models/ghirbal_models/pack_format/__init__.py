"""The manifest, file names and archive I/O of a pack."""
