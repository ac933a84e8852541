"""A world's own grids as frames: each distinct cell is numbered when it is first seen."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .grids import LONGEST_SIDE, VALUES, Frame, Ints

type Cell = int | tuple[int, ...]
"""What a world's grid holds at one place: a number, or a number for each channel."""
type Cells = tuple[Cell, ...]
"""What the values from 0 up stand for. It is empty while each stands for itself."""

MOST_CHANNELS = 32
A_READING = range(-(2**31), 2**31)


def channels_of(cells: Cells) -> int:
    """How many channels the cells have: 0 if they are plain numbers."""
    return len(cells[0]) if cells and isinstance(cells[0], tuple) else 0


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


@lru_cache(maxsize=16)
def _numbers(cells: Cells) -> dict[Cell, int]:
    return {cell: value for value, cell in enumerate(cells)}


def is_frame(grid: Ints, cells: Cells) -> bool:
    """Whether a grid holds the model's values already. Where cells are other plain numbers, only
    its type tells a frame from the world's grid."""
    if grid.ndim == 3 or grid.dtype == np.uint8:
        return grid.ndim == 2
    return bool((channels_of(cells) or not cells) and grid.min() >= 0 and grid.max() < VALUES)


def read(grid: Ints, cells: Cells) -> tuple[Frame, Cells]:
    """A world's grid as a frame, and the cells with any new ones after them."""
    channels = grid.shape[2] if grid.ndim == 3 else 0
    if cells and channels != channels_of(cells):
        raise ValueError(f"This world has {channels_of(cells) or 'no'} channels, not {channels}.")
    flat = grid.astype(np.int64).reshape(-1, *grid.shape[2:]).tolist()
    seen: list[Cell] = [*map(tuple, flat)] if channels else flat
    numbers = _numbers(cells)
    if new := [cell for cell in dict.fromkeys(seen) if cell not in numbers]:
        if len(cells := (*cells, *new)) > VALUES:
            raise ValueError(f"A world has at most {VALUES} distinct cells, and this has more.")
        numbers = _numbers(cells)
    return np.array([numbers[cell] for cell in seen], np.uint8).reshape(grid.shape[:2]), cells


def write(frame: Frame, cells: Cells, dtype: DTypeLike) -> Ints:
    """The inverse of `read`."""
    return np.array(cells).astype(dtype)[frame] if cells else frame.copy()
