"""Score any player under the rules of the ARC-AGI-3 competition."""

from .evaluation import AgentSettings, evaluate

__all__ = ["AgentSettings", "evaluate"]
