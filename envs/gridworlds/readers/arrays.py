"""Reads an array of whole numbers, which is a grid already."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..spaces import Grid, UnplayableError, bounds_of, read_only
from .reader import Reader


class ArrayReader(Reader):
    """Copies an array, and puts its channels last."""

    def __init__(self, space: spaces.Space[Any], channels_first: bool = False) -> None:
        self.channels_first, self.bounds = channels_first, bounds_of(space)
        self._dtype = space.dtype

    def grid(self, observation: Any) -> Grid:
        return as_grid(observation, self.channels_first)

    def observation(self, grid: Grid, others: Any = None) -> Any:
        turned = np.moveaxis(grid, -1, 0) if self.channels_first else grid
        return np.array(turned, self._dtype, order="C")


def as_grid(array: Any, channels_first: bool = False) -> Grid:
    """A read-only copy of an array of whole numbers, in a type of integers."""
    seen = np.asarray(array)
    if seen.ndim not in (2, 3) or seen.dtype.kind not in "iubf":
        raise UnplayableError(
            f"An observation of shape {seen.shape} and type {seen.dtype} is not a grid of numbers."
        )
    if seen.dtype.kind == "f" and len(broken := seen[np.isinf(seen) | (seen != seen.round())]):
        raise UnplayableError(
            f"A grid must hold whole numbers, but the environment gave {broken[0]:g}. If its "
            "values "
            "are scaled, leave out the wrapper or the option that scales them."
        )
    dtype = {"b": np.uint8, "f": np.int64}.get(seen.dtype.kind, seen.dtype)
    turned = np.moveaxis(seen, 0, -1) if channels_first else seen
    return read_only(np.array(turned, dtype, order="C"))
