"""Score a world model online, on recordings or on live games. docs/scoring.md has the rules."""

from .evaluation import WorldModelSettings, evaluate

__all__ = ["WorldModelSettings", "evaluate"]
