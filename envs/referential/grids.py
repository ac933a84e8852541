"""Grids of the referential game, bare and on a padded canvas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

COLOURS = 10
"""How many colours there are. 0 is the background."""
PAD = 10
"""The class of a canvas cell that lies outside its grid."""
CLASSES = 11
LARGEST_SIDE = 30

type Grid = NDArray[np.uint8]
"""A grid with no padding, (height, width)."""
type Canvases = NDArray[np.uint8]
"""Square canvases, (..., side, side), each with a grid at its top left and `PAD` around it."""
type Demonstration = tuple[Grid, Grid]


def as_grid(value: Any, what: str = "The grid") -> Grid:
    """Check that `value` is a rectangle of colours. `what` names it in the error."""
    try:
        grid = np.asarray(value)
    except ValueError:
        raise InputError(f"{what} is ragged: its rows differ in length.") from None
    if grid.ndim != 2 or grid.size == 0:
        raise InputError(f"{what} must be rows of colours, but has the shape {grid.shape}.")
    if grid.dtype.kind not in "iuf":
        raise InputError(f"{what} must hold only whole numbers from 0 to 9.")
    if stray := set(grid.ravel().tolist()).difference(range(COLOURS)):
        raise InputError(f"{what} has the colour {min(stray)}, but colours are 0 to 9.")
    return grid.astype(np.uint8, order="C")


def pad(grids: Sequence[Grid], side: int) -> Canvases:
    """Put each grid on a canvas of its own, giving (N, side, side)."""
    canvases = np.full((len(grids), side, side), PAD, np.uint8)
    for canvas, grid in zip(canvases, grids, strict=True):
        height, width = np.shape(grid)
        if max(height, width) > side:
            raise InputError(f"A {height} by {width} grid does not fit a canvas of {side}.")
        canvas[:height, :width] = grid
    return canvases


def widen(canvases: Canvases, side: int) -> Canvases:
    """Put the same grids on canvases whose side is at least `side`."""
    extra = side - canvases.shape[-1]
    if extra <= 0:
        return canvases
    margins = [(0, 0)] * (canvases.ndim - 2) + [(0, extra)] * 2
    return np.pad(canvases, margins, constant_values=PAD)


def sizes_of(canvases: Canvases) -> NDArray[np.int64]:
    """Return heights and widths, (..., 2), which end at the first padding in a column and a row."""
    edges = np.stack([canvases[..., :, 0], canvases[..., 0, :]], axis=-2)
    return np.logical_and.accumulate(edges != PAD, axis=-1).sum(axis=-1)


def tidy(canvases: Canvases) -> Canvases:
    """Make any painted canvases well formed: padding outside each size, background for holes."""
    inside = np.arange(canvases.shape[-1]) < sizes_of(canvases)[..., None]
    inside = inside[..., 0, :, None] & inside[..., 1, None, :]
    return np.where(inside, np.where(canvases == PAD, 0, canvases), PAD).astype(np.uint8)


def unpad(canvas: Canvases) -> Grid:
    """The grid on one canvas. Padding inside it becomes background. It can be 0 by 0."""
    height, width = sizes_of(canvas)
    return (canvas[:height, :width] % PAD).astype(np.uint8)


def unpad_pairs(inputs: Canvases, outputs: Canvases) -> list[Demonstration]:
    """Return the pairs on (K, side, side) canvases, leaving out those that are all padding."""
    pairs = zip(inputs, outputs, strict=True)
    return [(unpad(before), unpad(after)) for before, after in pairs if before[0, 0] != PAD]
