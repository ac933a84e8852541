"""Runs imagined episodes side by side, for the environments that are made of a theory."""
