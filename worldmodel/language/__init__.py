"""The typed language in which laws are written. Importing it defines every primitive."""

from . import terms, transforms, vectors

__all__ = ["terms", "transforms", "vectors"]
