"""Run folders and jobs, and the training runs, sweeps, comparisons and reports built on them."""
