"""A small world model whose laws are composed from a few views, aspects and effects.

It is not yet the default, and its names may change.
"""

from .model import CoreModel
from .theory import Theory

__all__ = ["CoreModel", "Theory"]
