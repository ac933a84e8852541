"""Exceptions: the steps that the laws get wrong, and what they suggest for similar boards."""
