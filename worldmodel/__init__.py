"""A symbolic world model that learns an unknown game's laws online, with no gradients."""

from .core.entities import Entity
from .core.language.contents import Controls
from .core.language.laws import Law
from .core.migration import KeptLinesWarning
from .core.model import SymbolicWorldModel
from .core.outcome import Outcome
from .core.simulator import Simulator
from .core.state import State
from .core.theory import Theory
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
