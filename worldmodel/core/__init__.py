"""A small world model whose laws are composed from a few views, aspects and effects.

It reads layered grids, and is not yet the default: it has no pictures, clicks, endings or files.
"""

from .model import CoreModel

__all__ = ["CoreModel"]
