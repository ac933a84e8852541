"""`rulegym train sb3`: train a player or a speaker, and score it beside a control."""

from .settings import Sb3Settings
from .training import train

__all__ = ["Sb3Settings", "train"]
