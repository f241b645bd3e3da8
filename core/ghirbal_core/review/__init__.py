"""The review session, queue order, score explanations and label issues."""
