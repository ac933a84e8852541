"""A symbolic world model that learns an unknown game's laws online, with no gradients."""

from .grids import Ending, GridSpec
from .language.controls import Controls
from .language.laws import Law
from .model import Outcome, SymbolicWorldModel
from .simulator import Simulator
from .state import Entity, State
from .theory import Theory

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
