"""ARC-AGI-3: the environment, its games and recordings, and the fixed perception."""
