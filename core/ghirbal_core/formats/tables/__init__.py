"""Header and column detection, and conversion of table cells to rows."""
