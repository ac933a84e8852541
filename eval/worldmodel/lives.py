"""Random play of a game, as the steps that a world model is scored on."""

from ..scoring.worldmodel.lives import LevelEnd, events, random_life

__all__ = ["LevelEnd", "events", "random_life"]
