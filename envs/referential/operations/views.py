"""Views of grids and small loops over them, for compiled code."""

import numpy as np
from numpy.typing import NDArray

from ..grids import COLOURS, PAD, Canvases, Grid
from .compiling import Result, inner, strided

TURNS = (
    "identity", "flip_h", "flip_v", "rot180", "transpose", "rot270", "rot90", "antitranspose"
)  # fmt: skip
"""The eight dihedral transforms, by number: 4 transposes, then 1 and 2 reverse the two axes."""

SAME_COLOURS = np.arange(COLOURS, dtype=np.uint8)
ONE_COLOUR = np.minimum(SAME_COLOURS, 1)


@inner
def corner(grid: Grid, height: int, width: int) -> Grid:
    """Return the view `grid[:height, :width]`."""
    return strided(grid, 0, (height, width), (grid.strides[0], grid.strides[1]))


@inner
def layer(canvases: Canvases, index: int) -> Grid:
    """Return the view `canvases[index]` of a contiguous (N, side, side) array."""
    side = canvases.shape[-1]
    return strided(canvases, index * side * side, (side, side), (side, 1))


@inner
def grid_on(canvases: Canvases, index: int) -> Grid:
    """The grid on one of (N, side, side) well-formed canvases."""
    canvas = layer(canvases, index)
    height = width = 0
    while height < canvas.shape[0] and canvas[height, 0] != PAD:
        height += 1
    while width < canvas.shape[1] and canvas[0, width] != PAD:
        width += 1
    return corner(canvas, height, width)


@inner
def turned(grid: Grid, turn: int) -> Grid:
    """The grid under one of `TURNS`."""
    height, width = grid.shape
    down, across, offset = grid.strides[0], grid.strides[1], 0
    if turn & 4:
        height, width, down, across = width, height, across, down
    if turn & 1:
        offset, across = (width - 1) * across, -across
    if turn & 2:
        offset, down = offset + (height - 1) * down, -down
    return strided(grid, offset, (height, width), (down, across))


@inner
def inverse(turn: int) -> int:
    """Return the turn that undoes a turn. Only the two quarter turns are not their own inverses."""
    return 11 - turn if 5 <= turn <= 6 else turn


@inner
def copy(grid: Grid, out: Grid) -> Result:
    """Copy a grid to the top left of `out`."""
    height, width = grid.shape
    for y in range(height):
        for x in range(width):
            out[y, x] = grid[y, x]
    return height, width, 0


@inner
def disguise(grid: Grid, turn: int, colours: NDArray[np.uint8], out: Grid) -> Grid:
    """Write the grid to `out`, turned and with colour c as `colours[c]`, and return that view."""
    view = turned(grid, turn)
    height, width = view.shape
    for y in range(height):
        for x in range(width):
            out[y, x] = colours[view[y, x]]
    return corner(out, height, width)


@inner
def equal(first: Grid, second: Grid) -> bool:
    if first.shape[0] != second.shape[0] or first.shape[1] != second.shape[1]:
        return False
    for y in range(first.shape[0]):
        for x in range(first.shape[1]):
            if first[y, x] != second[y, x]:
                return False
    return True


@inner
def digest(grid: Grid, colours: NDArray[np.uint8]) -> int:
    """An odd hash of the grid's size and cells, with colour c read as `colours[c]`."""
    hashed = grid.shape[0] * 1009 + grid.shape[1]
    for y in range(grid.shape[0]):
        for x in range(grid.shape[1]):
            hashed = hashed * 1_000_003 + colours[grid[y, x]]
    return hashed << 1 | 1
