"""`rulegym report`: any runs as one self-contained HTML page."""
