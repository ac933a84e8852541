"""A symbolic world model that learns an unknown game's laws online, with no gradients."""

from .core import Controls, Entity, Law, Outcome, Simulator, State, SymbolicWorldModel, Theory
from .grids import Ending, GridSpec

__all__ = [
    "Controls",
    "Ending",
    "Entity",
    "GridSpec",
    "Law",
    "Outcome",
    "Simulator",
    "State",
    "SymbolicWorldModel",
    "Theory",
]
