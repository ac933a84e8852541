"""Operations from grid to grid. Importing the modules of kernels enters them in the catalogue."""

from . import colouring, moving, selecting
from .catalogue import operation
from .definition import Operation
from .machine import MOST_STEPS, Machine, Rule

__all__ = [
    "MOST_STEPS",
    "Machine",
    "Operation",
    "Rule",
    "colouring",
    "moving",
    "operation",
    "selecting",
]
