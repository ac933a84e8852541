"""A world's own grids as frames: each distinct cell is numbered when it is first seen."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .grids import BYTE, LONGEST_SIDE, MOST_CHANNELS, VALUES, Frame, Ints

type Cell = int | tuple[int, ...]
"""What a world's grid holds at one place: a number, or a number for each channel."""
type Cells = tuple[Cell, ...]
"""What the values from 0 up stand for. It is empty while each stands for itself."""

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


def _counted(channels: int) -> str:
    return "1 channel" if channels == 1 else f"{channels or 'no'} channels"


def read(grid: Ints, cells: Cells, plain: int) -> tuple[Frame, Cells]:
    """A world's grid as a frame, and the cells with any new ones after them. While there are no
    cells, the first `plain` values are in use, and go on standing for themselves."""
    channels = grid.shape[2] if grid.ndim == 3 else 0
    if (cells or plain) and channels != channels_of(cells):
        raise ValueError(
            f"What the model knows is of a world with {_counted(channels_of(cells))}, and this "
            f"grid, of the shape {grid.shape}, has {_counted(channels)}."
        )
    if not (cells or channels) and grid.min() >= 0 and grid.max() < BYTE:
        return np.array(grid, np.uint16, order="C"), cells
    cells = cells or tuple(range(plain))
    flat = grid.astype(np.int64).reshape(-1, *grid.shape[2:]).tolist()
    seen: list[Cell] = [*map(tuple, flat)] if channels else flat
    numbers = _numbers(cells)
    if new := [cell for cell in dict.fromkeys(seen) if cell not in numbers]:
        if len(cells := (*cells, *new)) > VALUES:
            raise ValueError(
                f"A world has at most {VALUES:,} distinct cells, and this grid brings them to "
                f"{len(cells):,}. Leave out any channel that counts or measures something."
            )
        numbers = _numbers(cells)
    return np.array([numbers[cell] for cell in seen], np.uint16).reshape(grid.shape[:2]), cells


@lru_cache(maxsize=16)
def _readings(cells: Cells) -> Ints:
    return np.array(cells)


def write(frame: Frame, cells: Cells, dtype: DTypeLike) -> Ints:
    """The inverse of `read`. The grid has this type, unless that cannot hold its numbers."""
    grid = _readings(cells)[frame] if cells else frame
    narrow = grid.astype(dtype)
    return narrow if np.array_equal(narrow, grid) else grid.astype(np.int64)
