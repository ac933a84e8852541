"""Score a world model on one life."""

from ..scoring.worldmodel.scoring import score_life

__all__ = ["score_life"]
