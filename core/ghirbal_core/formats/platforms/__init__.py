"""Record schemas of social media platforms and annotation tools."""
