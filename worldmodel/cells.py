"""A world's own grids and their cells."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .grids import LONGEST_SIDE, MOST_CHANNELS, Ints

type Cell = int | tuple[int, ...]
"""What a world's grid holds at one place: a number, or a number for each channel."""

A_READING = range(-(2**31), 2**31)


def as_grid(grid: ArrayLike, shape: tuple[int, ...] | None = None) -> Ints:
    """A checked grid that came from outside, of the given height and width if there are any."""
    if isinstance(grid, tuple) and len(grid) in (2, 5) and isinstance(grid[-1], dict):
        raise ValueError(
            "A frame is the observation alone, and this is all that the environment returned. "
            "Unpack it first, as in `frame, info = env.reset()`."
        )
    if isinstance(grid, dict):
        raise ValueError(f"A frame is one grid, and this is a dict with the keys {[*grid]}.")
    array = np.asarray(grid)
    limits = zip(array.shape, (LONGEST_SIDE, LONGEST_SIDE, MOST_CHANNELS), strict=False)
    if array.ndim not in (2, 3) or not all(0 < side <= most for side, most in limits):
        raise ValueError(
            f"A frame has the shape (height, width), each from 1 to {LONGEST_SIDE}, and may have "
            f"up to {MOST_CHANNELS} channels after those. This one has the shape {array.shape}."
        )
    if shape is not None and array.shape[:2] != shape:
        raise ValueError(
            f"This board has the shape {shape}, not {array.shape[:2]}. "
            "For a new board, call reset(frame)."
        )
    if array.dtype.kind not in "iub":
        raise ValueError(f"A frame holds integers, not {array.dtype}.")
    if array.itemsize > 2 and not all(int(n) in A_READING for n in (array.min(), array.max())):
        raise ValueError(f"A frame holds 32-bit integers; found {array.min()} to {array.max()}.")
    return array


def _counted(channels: int) -> str:
    return "1 channel" if channels == 1 else f"{channels or 'no'} channels"


def check_channels(grid: Ints, known: int) -> None:
    """Raise a `ValueError` unless a grid has as many channels as its world is known to."""
    if (channels := grid.shape[2] if grid.ndim == 3 else 0) != known:
        raise ValueError(
            f"What the model knows is of a world with {_counted(known)}, and this grid, of the "
            f"shape {grid.shape}, has {_counted(channels)}."
        )


def narrowed(grid: Ints, dtype: DTypeLike) -> Ints:
    """A copy of a grid in a type, unless that cannot hold its numbers."""
    narrow = grid.astype(dtype)
    return narrow if np.array_equal(narrow, grid) else grid.copy()
