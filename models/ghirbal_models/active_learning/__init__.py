"""Query strategies, the training iteration and its simulation."""
