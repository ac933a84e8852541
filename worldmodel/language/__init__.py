"""The typed language in which laws are written. Importing it defines every primitive."""

from . import distances, terms, transforms, vectors

__all__ = ["distances", "terms", "transforms", "vectors"]
