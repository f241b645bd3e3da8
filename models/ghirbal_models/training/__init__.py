"""Pack training. Only this package and `baselines` require the `train` extra."""
