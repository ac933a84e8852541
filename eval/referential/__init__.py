"""Score a speaker and an executor, or keep the record of their play."""

from ..scoring.referential.evaluation import ReferentialSettings, score_pair
from ..scoring.referential.interactions import Interactions, interact

__all__ = ["Interactions", "ReferentialSettings", "interact", "score_pair"]
