"""Kernels that keep some cells and clear the rest."""

from ..grids import Grid
from .catalogue import shipped
from .compiling import Result
from .tallies import coloured_neighbours, extreme_colour


@shipped("outline")
def outline(grid: Grid, out: Grid, _a: int, _b: int) -> Result:
    """Keep the cells that touch the edge or, through a side, the background."""
    height, width = grid.shape
    for y in range(height):
        for x in range(width):
            out[y, x] = grid[y, x] if grid[y, x] and coloured_neighbours(grid, y, x) < 4 else 0
    return height, width, 0


@shipped(keep_lonely=0, keep_touching=1)
def keep_by_contact(grid: Grid, out: Grid, touching: int, _: int) -> Result:
    """Keep the cells that share a side with a coloured cell, or those that do not."""
    height, width = grid.shape
    for y in range(height):
        for x in range(width):
            out[y, x] = grid[y, x] if min(coloured_neighbours(grid, y, x), 1) == touching else 0
    return height, width, 0


@shipped("erase", colours=1)
def erase(grid: Grid, out: Grid, colour: int, _: int) -> Result:
    height, width = grid.shape
    for y in range(height):
        for x in range(width):
            out[y, x] = 0 if grid[y, x] == colour else grid[y, x]
    return height, width, 0


@shipped(keep_most_common=1, keep_rarest=-1)
def keep_by_count(grid: Grid, out: Grid, sign: int, _: int) -> Result:
    height, width = grid.shape
    kept, tie = extreme_colour(grid, sign)
    for y in range(height):
        for x in range(width):
            out[y, x] = kept if grid[y, x] == kept else 0
    return height, width, tie


@shipped("keep_symmetric")
def keep_symmetric(grid: Grid, out: Grid, _a: int, _b: int) -> Result:
    """Keep the cells that a left-right flip leaves as they are."""
    height, width = grid.shape
    for y in range(height):
        for x in range(width):
            out[y, x] = grid[y, x] if grid[y, x] == grid[y, width - 1 - x] else 0
    return height, width, 0
