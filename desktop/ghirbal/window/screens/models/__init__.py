"""The Models screen: quality metrics, the threshold, versions and packs."""
