"""Readers turn observations into grids: arrays, pictures of tiles, `Dict`s of those, and text.

The reader is chosen from the world's space, from what it declares, and from its first observation.
"""

from .choosing import check_observations, reader_for, reader_of_space
from .reader import Reader

__all__ = ["Reader", "check_observations", "reader_for", "reader_of_space"]
