"""A small world model whose laws are composed from a few views, aspects and effects."""

from .entities import Entity
from .language.contents import Controls
from .language.laws import Law
from .model import SymbolicWorldModel
from .outcome import Outcome
from .simulator import Simulator
from .state import State
from .theory import Theory

__all__ = [
    "Controls",
    "Entity",
    "Law",
    "Outcome",
    "Simulator",
    "State",
    "SymbolicWorldModel",
    "Theory",
]
