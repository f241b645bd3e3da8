"""X and Mastodon clients that collect posts into batch files."""
