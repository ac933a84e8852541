"""Kernels that paint cells or change their colours."""

from ..grids import Grid
from .catalogue import shipped
from .compiling import Result
from .tallies import coloured_in_row, extreme_colour
from .views import copy, turned


@shipped("recolor", colours=2)
def recolor(grid: Grid, out: Grid, old: int, new: int) -> Result:
    height, width = grid.shape
    for y in range(height):
        for x in range(width):
            out[y, x] = new if grid[y, x] == old else grid[y, x]
    return height, width, 0


@shipped("swap", colours=2)
def swap(grid: Grid, out: Grid, first: int, second: int) -> Result:
    height, width = grid.shape
    for y in range(height):
        for x in range(width):
            colour = grid[y, x]
            out[y, x] = second if colour == first else first if colour == second else colour
    return height, width, 0


@shipped("majority_fill")
def majority_fill(grid: Grid, out: Grid, _a: int, _b: int) -> Result:
    """Give every coloured cell the commonest colour."""
    height, width = grid.shape
    commonest, tie = extreme_colour(grid, 1)
    for y in range(height):
        for x in range(width):
            out[y, x] = commonest if grid[y, x] else 0
    return height, width, tie


@shipped("rank_recolor", colours=2)
def rank_recolor(grid: Grid, out: Grid, for_commonest: int, for_rarest: int) -> Result:
    """Recolour the commonest colour and the rarest, in a grid of at least two colours."""
    height, width = grid.shape
    commonest, tie_above = extreme_colour(grid, 1)
    rarest, tie_below = extreme_colour(grid, -1)
    if commonest == rarest and not tie_above:
        return copy(grid, out)
    for y in range(height):
        for x in range(width):
            colour = grid[y, x]
            out[y, x] = (
                for_rarest if colour == rarest else for_commonest if colour == commonest else colour
            )
    return height, width, tie_above | tie_below


@shipped("border", colours=1)
def border(grid: Grid, out: Grid, colour: int, _: int) -> Result:
    """Overwrite the outermost ring."""
    height, width = grid.shape
    for y in range(height):
        for x in range(width):
            out[y, x] = grid[y, x] if 0 < y < height - 1 and 0 < x < width - 1 else colour
    return height, width, 0


@shipped("corners", colours=1)
def corners(grid: Grid, out: Grid, colour: int, _: int) -> Result:
    height, width, tie = copy(grid, out)
    out[0, 0] = out[0, width - 1] = out[height - 1, 0] = out[height - 1, width - 1] = colour
    return height, width, tie


@shipped("diagonal", colours=1)
def diagonal(grid: Grid, out: Grid, colour: int, _: int) -> Result:
    height, width, tie = copy(grid, out)
    for i in range(min(height, width)):
        out[i, i] = colour
    return height, width, tie


@shipped("count_row", colours=1)
def count_row(grid: Grid, out: Grid, colour: int, _: int) -> Result:
    """Clear the grid, and paint a cell of the first row for each coloured cell, at least one."""
    height, width = grid.shape
    count = 0
    for y in range(height):
        count += coloured_in_row(grid, y)
    for y in range(height):
        for x in range(width):
            out[y, x] = colour if y == 0 and x < max(count, 1) else 0
    return height, width, 0


@shipped(mark_densest_row=0, mark_densest_col=4, colours=1)
def mark_densest(grid: Grid, out: Grid, turn: int, colour: int) -> Result:
    """Paint the first of the fullest lines, unless the grid is empty."""
    copy(grid, out)
    source, target = turned(grid, turn), turned(out, turn)
    densest = most = tie = 0
    for y in range(source.shape[0]):
        count = coloured_in_row(source, y)
        if count > most:
            densest, most, tie = y, count, 0
        elif count and count == most:
            tie = 1
    if most:
        for x in range(source.shape[1]):
            target[densest, x] = colour
    return grid.shape[0], grid.shape[1], tie


@shipped(fill_rows=0, fill_cols=4, colours=1)
def fill_lines(grid: Grid, out: Grid, turn: int, colour: int) -> Result:
    """Paint the background of every line that has a coloured cell."""
    source, target = turned(grid, turn), turned(out, turn)
    for y in range(source.shape[0]):
        background = colour if coloured_in_row(source, y) else 0
        for x in range(source.shape[1]):
            target[y, x] = source[y, x] if source[y, x] else background
    return grid.shape[0], grid.shape[1], 0
