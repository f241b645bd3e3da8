"""Project logic with no UI: storage, import and export, review queues and retraining."""
