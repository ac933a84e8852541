"""Speakers and executors of the referential game, and how they are found by name."""

from ...envs.referential.seats import Executor, Game, Speaker
from .loading import Pair, Partners, load_executor, load_pair, load_speaker

__all__ = [
    "Executor",
    "Game",
    "Pair",
    "Partners",
    "Speaker",
    "load_executor",
    "load_pair",
    "load_speaker",
]
