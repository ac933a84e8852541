"""Kernels that select, paint, move and fill objects.

An object is the cells of one colour that are joined through their sides. Equally large objects
are all the largest, so only `fill_boxes` and `crop_largest` break ties.
"""

import numpy as np
from numpy.typing import NDArray

from ..grids import Grid
from .catalogue import shipped
from .compiling import Result, inner
from .views import copy, turned

type Regions = NDArray[np.int64]
"""Facts about the region of each cell in reading order, (cells, 6)."""

FIRST, SIZE, TOP, LEFT, BOTTOM, RIGHT = range(6)
LARGEST, SMALLEST, SPECKS, AT_EDGE = range(4)


@inner
def _first_cell(found: Regions, cell: int) -> int:
    while found[cell, FIRST] != cell:
        cell = found[cell, FIRST]
    return cell


@inner
def regions(grid: Grid) -> Regions:
    """Find the objects and the regions of background, by union-find."""
    height, width = grid.shape
    found = np.empty((height * width, 6), np.int64)
    for cell in range(len(found)):
        y, x = cell // width, cell % width
        found[cell, FIRST], found[cell, SIZE] = cell, 0
        found[cell, TOP] = found[cell, BOTTOM] = y
        found[cell, LEFT] = found[cell, RIGHT] = x
        if x and grid[y, x - 1] == grid[y, x]:
            found[cell, FIRST] = _first_cell(found, cell - 1)
        if y and grid[y - 1, x] == grid[y, x]:
            own, above = found[cell, FIRST], _first_cell(found, cell - width)
            found[max(own, above), FIRST] = min(own, above)
    for cell in range(len(found)):
        found[cell, FIRST] = first = _first_cell(found, cell)
        found[first, SIZE] += 1
        found[first, BOTTOM] = cell // width
        found[first, LEFT] = min(found[first, LEFT], cell % width)
        found[first, RIGHT] = max(found[first, RIGHT], cell % width)
    for cell in range(len(found)):
        for fact in range(SIZE, 6):
            found[cell, fact] = found[found[cell, FIRST], fact]
    return found


@inner
def _at_edge(grid: Grid, found: Regions, cell: int) -> bool:
    height, width = grid.shape
    near = min(found[cell, TOP], found[cell, LEFT]) == 0
    return near or found[cell, BOTTOM] == height - 1 or found[cell, RIGHT] == width - 1


@inner
def _select(grid: Grid, kind: int, out: Grid) -> None:
    """Write 1 at the cells of the objects of this kind, and 0 elsewhere."""
    found, width = regions(grid), grid.shape[1]
    size = 0 if kind == LARGEST else len(found) if kind == SMALLEST else 1
    for cell in range(len(found)):
        if grid[cell // width, cell % width]:
            own = found[cell, SIZE]
            size = max(size, own) if kind == LARGEST else min(size, own)
    for cell in range(len(found)):
        fits = _at_edge(grid, found, cell) if kind == AT_EDGE else found[cell, SIZE] == size
        out[cell // width, cell % width] = fits and grid[cell // width, cell % width] != 0


@shipped(keep_largest=LARGEST, keep_smallest=SMALLEST, keep_at_edge=AT_EDGE)
def keep_objects(grid: Grid, out: Grid, kind: int, _: int) -> Result:
    _select(grid, kind, out)
    for y in range(grid.shape[0]):
        for x in range(grid.shape[1]):
            out[y, x] = grid[y, x] if out[y, x] else 0
    return grid.shape[0], grid.shape[1], 0


@shipped(erase_largest=LARGEST, erase_specks=SPECKS)
@shipped(paint_largest=LARGEST, paint_smallest=SMALLEST, paint_at_edge=AT_EDGE, colours=1)
def paint_objects(grid: Grid, out: Grid, kind: int, colour: int) -> Result:
    """Paint the objects of one kind.

    Painting with the background erases them, and a speck is an object of one cell.
    """
    _select(grid, kind, out)
    for y in range(grid.shape[0]):
        for x in range(grid.shape[1]):
            out[y, x] = colour if out[y, x] else grid[y, x]
    return grid.shape[0], grid.shape[1], 0


@shipped(move_largest_right=0, move_largest_down=4)
def move_largest(grid: Grid, out: Grid, turn: int, _: int) -> Result:
    """Move the largest objects by one cell, over any others and off the edge."""
    source, target = turned(grid, turn), turned(out, turn)
    _select(source, LARGEST, target)
    for y in range(source.shape[0]):
        for x in range(source.shape[1] - 1, -1, -1):
            arrives = x > 0 and target[y, x - 1] != 0
            target[y, x] = source[y, x - 1] if arrives else 0 if target[y, x] else source[y, x]
    return grid.shape[0], grid.shape[1], 0


@shipped("crop_largest")
def crop_largest(grid: Grid, out: Grid, _a: int, _b: int) -> Result:
    """Keep the bounding box of the first of the largest objects, or all of an empty grid."""
    found, width = regions(grid), grid.shape[1]
    best = size = tie = 0
    for cell in range(len(found)):
        if found[cell, FIRST] == cell and grid[cell // width, cell % width]:
            if found[cell, SIZE] > size:
                best, size, tie = cell, found[cell, SIZE], 0
            elif found[cell, SIZE] == size:
                tie = 1
    top, left = found[best, TOP], found[best, LEFT]
    height, width = found[best, BOTTOM] + 1 - top, found[best, RIGHT] + 1 - left
    for y in range(height):
        for x in range(width):
            out[y, x] = grid[top + y, left + x]
    return height, width, tie


@shipped("fill_boxes")
def fill_boxes(grid: Grid, out: Grid, _a: int, _b: int) -> Result:
    """Paint the background in each object's bounding box. Where boxes meet, the first wins."""
    height, width, tie = copy(grid, out)
    found = regions(grid)
    for cell in range(len(found)):
        colour = grid[cell // width, cell % width]
        if colour and found[cell, FIRST] == cell:
            for y in range(found[cell, TOP], found[cell, BOTTOM] + 1):
                for x in range(found[cell, LEFT], found[cell, RIGHT] + 1):
                    out[y, x] = out[y, x] if out[y, x] else colour
                    tie |= grid[y, x] == 0 and out[y, x] != colour
    return height, width, tie


@shipped("fill_holes", colours=1)
def fill_holes(grid: Grid, out: Grid, colour: int, _: int) -> Result:
    """Paint the regions of background that do not reach the edge."""
    height, width, tie = copy(grid, out)
    found = regions(grid)
    for cell in range(len(found)):
        if not (grid[cell // width, cell % width] or _at_edge(grid, found, cell)):
            out[cell // width, cell % width] = colour
    return height, width, tie
