"""`rulegym sweep`: a grid of runs, on local processes or a Dask cluster."""
