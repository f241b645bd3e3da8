"""One package per screen. No screen imports another."""
