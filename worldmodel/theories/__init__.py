"""A whole theory, and its files."""
