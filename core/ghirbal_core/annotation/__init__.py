"""Human labels: writing, undo, the check sample, training status and agreement."""
