"""Time series, alerts, drift and themes. The entry point is `analysis.analyse_trends`."""
