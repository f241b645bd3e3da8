"""The command line. Commands defer their imports, so that `--help` starts quickly."""
