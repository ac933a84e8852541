"""Score a speaker and an executor on the splits of a source."""

from ..scoring.referential.evaluation import score_pair

__all__ = ["score_pair"]
