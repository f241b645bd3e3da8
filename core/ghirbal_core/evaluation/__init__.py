"""Model quality, recall estimates and classifier comparisons."""
