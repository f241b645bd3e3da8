"""Scheduling, running and recording model versions."""
