"""`rulegym train`: train an agent in a run folder, and score the result."""
