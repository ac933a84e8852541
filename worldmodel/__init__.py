"""A symbolic world model that learns an unknown game's laws online, with no gradients."""

from .core import Controls, Entity, Law, Outcome, Simulator, State, SymbolicWorldModel, Theory
from .core.migration import KeptLinesWarning
from .grids import Ending, GridSpec

__all__ = [
    "Controls",
    "Ending",
    "Entity",
    "GridSpec",
    "KeptLinesWarning",
    "Law",
    "Outcome",
    "Simulator",
    "State",
    "SymbolicWorldModel",
    "Theory",
]
