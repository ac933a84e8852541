"""Grids of the referential game, bare and on a padded canvas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

COLOURS = 10
"""Cells are 0, the background, to 9."""
PAD = 10
"""The class of a canvas cell that lies outside its grid."""
CLASSES = 11
LARGEST_SIDE = 30

type Grid = NDArray[np.uint8]
"""(height, width), unpadded."""
type Canvases = NDArray[np.uint8]
"""(..., side, side): each grid at the top left, and `PAD` around it."""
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
    """(N, side, side): each grid on a canvas of its own."""
    canvases = np.full((len(grids), side, side), PAD, np.uint8)
    for canvas, grid in zip(canvases, grids, strict=True):
        height, width = np.shape(grid)
        if max(height, width) > side:
            raise InputError(f"A {height} by {width} grid does not fit a canvas of {side}.")
        canvas[:height, :width] = grid
    return canvases


def widen(canvases: Canvases, side: int) -> Canvases:
    """The same grids on canvases of at least `side`."""
    extra = side - canvases.shape[-1]
    if extra <= 0:
        return canvases
    margins = [(0, 0)] * (canvases.ndim - 2) + [(0, extra)] * 2
    return np.pad(canvases, margins, constant_values=PAD)


def sizes_of(canvases: Canvases) -> NDArray[np.int64]:
    """(..., 2): heights and widths, which end at the first padding in the first column and row."""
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
    """The pairs on (K, side, side) canvases, less the absent ones, which are all padding."""
    pairs = zip(inputs, outputs, strict=True)
    return [(unpad(before), unpad(after)) for before, after in pairs if before[0, 0] != PAD]
