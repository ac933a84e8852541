"""Speakers and executors that are neural networks, and their training. Needs the `neural` extra."""
