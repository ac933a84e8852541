"""A symbolic world model that learns an unknown game's laws online, with no gradients."""

from .grids import Ending, GridSpec
from .language.contents import Controls
from .language.laws import Law
from .migration import KeptLinesWarning
from .modelling.model import SymbolicWorldModel
from .modelling.outcome import Outcome
from .simulating.simulator import Simulator
from .theories.theory import Theory
from .worlds.entities import Entity
from .worlds.state import State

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
