"""Score a speaker and an executor in the referential game, or keep the record of their play."""

from .evaluation import ReferentialSettings, SeatedPair, evaluate, score_pair, set_up, split_rng
from .interactions import Interactions, game_of, interact

__all__ = [
    "Interactions",
    "ReferentialSettings",
    "SeatedPair",
    "evaluate",
    "game_of",
    "interact",
    "score_pair",
    "set_up",
    "split_rng",
]
