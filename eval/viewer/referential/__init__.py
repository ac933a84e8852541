"""Screens for the two seats of the referential game."""
