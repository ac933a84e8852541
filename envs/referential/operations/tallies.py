"""Counts that several kernels need."""

from ..grids import COLOURS, Grid
from .compiling import inner


@inner
def extreme_colour(grid: Grid, sign: int) -> tuple[int, int]:
    """Return the commonest colour (sign 1) or the rarest (-1), and 1 if that was a tie.

    Of equal colours, it is the lowest.

    The colour is 0 for an empty grid.
    """
    best = best_count = tie = 0
    for colour in range(1, COLOURS):
        count = 0
        for y in range(grid.shape[0]):
            for x in range(grid.shape[1]):
                count += grid[y, x] == colour
        if count and (best == 0 or sign * count > sign * best_count):
            best, best_count, tie = colour, count, 0
        elif count and count == best_count:
            tie = 1
    return best, tie


@inner
def coloured_in_row(grid: Grid, y: int) -> int:
    count = 0
    for x in range(grid.shape[1]):
        count += grid[y, x] != 0
    return count


@inner
def coloured_neighbours(grid: Grid, y: int, x: int) -> int:
    """How many of the four cells that share a side with (y, x) are coloured."""
    height, width = grid.shape
    return (
        int(y > 0 and grid[y - 1, x] != 0)
        + int(x > 0 and grid[y, x - 1] != 0)
        + int(y + 1 < height and grid[y + 1, x] != 0)
        + int(x + 1 < width and grid[y, x + 1] != 0)
    )
