"""Score any player: under the rules of the ARC-AGI-3 competition, or in any grid world."""

from .scoring.players.evaluation import evaluate
from .scoring.players.playing import Tally, play
from .scoring.players.settings import AgentSettings

__all__ = ["AgentSettings", "Tally", "evaluate", "play"]
