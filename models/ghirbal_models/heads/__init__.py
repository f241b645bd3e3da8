"""Output layers over the features of the ensemble members."""
