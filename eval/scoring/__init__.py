"""Score a player, a world model, or a speaker with an executor."""
