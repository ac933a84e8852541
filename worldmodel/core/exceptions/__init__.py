"""Exceptions: the steps that the laws get wrong, and what they suggest for boards that are alike."""
