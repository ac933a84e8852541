"""Kernels that move cells or change the grid's size.

A kernel with several directions is written for one, and works on a turned view for the others.
"""

from ..grids import Grid
from .catalogue import shipped
from .compiling import Result
from .tallies import coloured_in_row
from .views import copy, corner, turned


@shipped(flip_h=1, flip_v=2, rot180=3, transpose=4, rot270=5, rot90=6)
def turn_grid(grid: Grid, out: Grid, turn: int, _: int) -> Result:
    return copy(turned(grid, turn), out)


@shipped(gravity_left=0, gravity_right=1, gravity_up=4, gravity_down=5)
def gravity(grid: Grid, out: Grid, turn: int, _: int) -> Result:
    height, width = grid.shape
    source, target = turned(grid, turn), turned(corner(out, height, width), turn)
    for y in range(source.shape[0]):
        landed = 0
        for x in range(source.shape[1]):
            target[y, x] = 0
            if source[y, x]:
                target[y, landed] = source[y, x]
                landed += 1
    return height, width, 0


@shipped(shift_right=0, shift_left=1, shift_down=4, shift_up=5)
def shift(grid: Grid, out: Grid, turn: int, _: int) -> Result:
    height, width = grid.shape
    source, target = turned(grid, turn), turned(corner(out, height, width), turn)
    for y in range(source.shape[0]):
        for x in range(source.shape[1]):
            target[y, x] = source[y, x - 1] if x else 0
    return height, width, 0


@shipped("upscale")
def upscale(grid: Grid, out: Grid, _a: int, _b: int) -> Result:
    height, width = grid.shape
    for y in range(2 * height):
        for x in range(2 * width):
            out[y, x] = grid[y >> 1, x >> 1]
    return 2 * height, 2 * width, 0


@shipped("crop")
def crop(grid: Grid, out: Grid, _a: int, _b: int) -> Result:
    """Keep the bounding box of the coloured cells, or all of an empty grid."""
    height, width = grid.shape
    top, left, bottom, right = height, width, 0, 0
    for y in range(height):
        for x in range(width):
            if grid[y, x]:
                top, left = min(top, y), min(left, x)
                bottom, right = max(bottom, y + 1), max(right, x + 1)
    if bottom == 0:
        top, left, bottom, right = 0, 0, height, width
    for y in range(top, bottom):
        for x in range(left, right):
            out[y - top, x - left] = grid[y, x]
    return bottom - top, right - left, 0


@shipped(mirror_h=0, mirror_v=4)
def mirror(grid: Grid, out: Grid, turn: int, _: int) -> Result:
    """Append the grid's mirror image, to the right or below."""
    source, target = turned(grid, turn), turned(out, turn)
    height, width = source.shape
    for y in range(height):
        for x in range(width):
            target[y, x] = target[y, 2 * width - 1 - x] = source[y, x]
    return (2 * width, height, 0) if turn else (height, 2 * width, 0)


@shipped(symmetrize_h=1, symmetrize_v=2)
def symmetrize(grid: Grid, out: Grid, turn: int, _: int) -> Result:
    """Fill the background from the mirror image."""
    height, width = grid.shape
    image = turned(grid, turn)
    for y in range(height):
        for x in range(width):
            out[y, x] = grid[y, x] if grid[y, x] else image[y, x]
    return height, width, 0


@shipped(sort_rows=0, sort_cols=4)
def sort_lines(grid: Grid, out: Grid, turn: int, _: int) -> Result:
    """Put the fullest lines first. Equally full lines are a tie, and keep their order."""
    source, target = turned(grid, turn), turned(out, turn)
    height, width = source.shape
    placed = tie = 0
    for count in range(width, -1, -1):
        first = placed
        for y in range(height):
            if coloured_in_row(source, y) == count:
                for x in range(width):
                    target[placed, x] = source[y, x]
                tie |= placed > first
                placed += 1
    return grid.shape[0], grid.shape[1], tie
