"""Entry points that coordinate the other layers."""
