"""A symbolic world model that learns an unknown game's laws online, with no gradients."""

from .language.laws import Law
from .model import Outcome, SymbolicWorldModel
from .state import Entity, State
from .theory import Theory

__all__ = ["Entity", "Law", "Outcome", "State", "SymbolicWorldModel", "Theory"]
