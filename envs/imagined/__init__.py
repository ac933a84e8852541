"""A theory as a Gymnasium environment, in which a policy can train with no real step."""

from .single import ImaginedEnv
from .vector import ImaginedVectorEnv

__all__ = ["ImaginedEnv", "ImaginedVectorEnv"]
