"""Kernels that grow, surround and connect what is coloured, over the background only."""

from ..grids import Grid
from .catalogue import shipped
from .compiling import Result, inner
from .tallies import coloured_neighbours
from .views import copy, corner, turned


@inner
def _spread(grid: Grid, out: Grid, turn: int, far: bool) -> Result:
    height, width = grid.shape
    source, target = turned(grid, turn), turned(corner(out, height, width), turn)
    behind = target if far else source
    for y in range(source.shape[0]):
        for x in range(source.shape[1]):
            target[y, x] = source[y, x] if source[y, x] or not x else behind[y, x - 1]
    return height, width, 0


@shipped(grow_right=0, grow_up=5)
def grow(grid: Grid, out: Grid, turn: int, _: int) -> Result:
    """Each coloured cell spreads by one cell."""
    return _spread(grid, out, turn, far=False)


@shipped(extend_left=1, extend_down=4)
def extend(grid: Grid, out: Grid, turn: int, _: int) -> Result:
    """Each coloured cell spreads until it meets another, or the edge."""
    return _spread(grid, out, turn, far=True)


@shipped("halo", colours=1)
def halo(grid: Grid, out: Grid, colour: int, _: int) -> Result:
    """Paint the background that shares a side with a coloured cell."""
    height, width, tie = copy(grid, out)
    for y in range(height):
        for x in range(width):
            if not grid[y, x] and coloured_neighbours(grid, y, x):
                out[y, x] = colour
    return height, width, tie


@shipped(connect_rows=0, connect_cols=4)
def connect(grid: Grid, out: Grid, turn: int, _: int) -> Result:
    """Join two cells of one colour that have only background between them."""
    copy(grid, out)
    source, target = turned(grid, turn), turned(out, turn)
    for y in range(source.shape[0]):
        last = 0
        for x in range(source.shape[1]):
            if source[y, x]:
                if source[y, x] == source[y, last]:
                    for between in range(last, x):
                        target[y, between] = source[y, x]
                last = x
    return grid.shape[0], grid.shape[1], 0
