"""Feature extraction for posts, claim-text pairs and essays."""
