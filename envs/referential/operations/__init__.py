"""Operations from grid to grid. Importing the modules of kernels enters them in the catalogue."""

from . import colouring, growing, moving, objects, selecting
from .catalogue import operation
from .definition import Operation
from .machine import MOST_STEPS, Machine, Rule

__all__ = [
    "MOST_STEPS",
    "Machine",
    "Operation",
    "Rule",
    "colouring",
    "growing",
    "moving",
    "objects",
    "operation",
    "selecting",
]
