"""Score any player: under the rules of the ARC-AGI-3 competition, or in any grid world."""

from .evaluation import evaluate
from .playing import Tally, play
from .settings import AgentSettings

__all__ = ["AgentSettings", "Tally", "evaluate", "play"]
