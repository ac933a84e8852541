"""Partial views: how an observation is cut from a larger board, and the map of what is seen."""
