"""Training runs, sweeps, comparisons and reports, all of which are built on run folders."""
