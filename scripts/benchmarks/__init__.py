"""Speed and accuracy measurements: `python -m rulegym.scripts.benchmarks.NAME`."""
