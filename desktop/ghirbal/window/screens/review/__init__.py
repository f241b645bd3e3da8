"""The Review screen: labels one item at a time, with an explanation of its score."""
