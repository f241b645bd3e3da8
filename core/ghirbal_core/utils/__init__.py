"""Application directories, error logging, the worker process and SVG primitives."""
