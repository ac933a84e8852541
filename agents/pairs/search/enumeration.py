"""Lists the programs of one length that fit some demonstrations, in compiled code."""

import numpy as np
from numpy.typing import NDArray

from ....envs.referential.grids import LARGEST_SIDE, Canvases, Grid
from ....envs.referential.operations import MOST_STEPS
from ....envs.referential.operations.compiling import compiled, inner
from ....envs.referential.operations.interpreter import STOP, Programs, Table, run, workspace
from ....envs.referential.operations.views import ONE_COLOUR, SAME_COLOURS, digest, equal, grid_on
from .repertoire import SHAPE, SIZE, TALLY, Repertoire

MOST_FOUND = 256
DEAD_ENDS = 8191


def fitting(repertoire: Repertoire, rows: int, steps: int, pairs: Canvases) -> Programs:
    """Find programs of `steps` of the first `rows` operations that fit (K, 2, side, side) pairs."""
    found = np.full((MOST_FOUND + 1, MOST_STEPS), STOP, np.int64)
    dead_ends = np.zeros(DEAD_ENDS, np.int64)
    grids, works = pairs.reshape(-1, *pairs.shape[2:]), (workspace(), workspace())
    with repertoire.machine.running() as table:
        count = _enumerate(table, repertoire.keeps[:rows], steps, grids, found, dead_ends, works)
    return found[:count]


@compiled
def _enumerate(
    table: Table,
    keeps: NDArray[np.int64],
    steps: int,
    grids: Canvases,
    found: Programs,
    dead_ends: NDArray[np.int64],
    works: tuple[Canvases, Canvases],
) -> int:
    """Try every prefix on the first pair, and only the last steps that could finish it.

    The last row of `found` is the program at hand. `dead_ends` remembers the digests of grids from
    which no step reaches the first output, since many prefixes lead to one grid.
    """
    program, count, rows = found[-1], 0, len(keeps)
    start, goal = grid_on(grids, 0), grid_on(grids, 1)
    for number in range(rows ** (steps - 1)):
        prefix = number
        for step in range(steps - 1):
            prefix, program[step] = prefix // rows, prefix % rows
        grid, _ = run(table, program[: steps - 1], start, LARGEST_SIDE, works[0])
        key = digest(grid, SAME_COLOURS)
        if grid.size == 0 or dead_ends[key % DEAD_ENDS] == key:
            continue
        dead_ends[key % DEAD_ENDS] = key
        needed = _differences(grid, goal)
        for last in range(rows):
            if keeps[last] & needed:
                continue
            program[steps - 1] = last
            if equal(run(table, program[steps - 1 :], grid, LARGEST_SIDE, works[1])[0], goal):
                dead_ends[key % DEAD_ENDS] = 0
                if _fits(table, program, grids, works[1]):
                    for step in range(steps):
                        found[count, step] = program[step]
                    count += 1
                    if count == MOST_FOUND:
                        return count
    return count


@inner
def _fits(table: Table, program: Programs, grids: Canvases, work: Canvases) -> bool:
    """Whether the program fits the pairs after the first. Inputs and outputs alternate."""
    for k in range(2, len(grids), 2):
        result, _ = run(table, program, grid_on(grids, k), LARGEST_SIDE, work)
        if not equal(result, grid_on(grids, k + 1)):
            return False
    return True


@inner
def _differences(grid: Grid, goal: Grid) -> int:
    return (
        SIZE * (grid.shape != goal.shape)
        + SHAPE * (digest(grid, ONE_COLOUR) != digest(goal, ONE_COLOUR))
        + TALLY * (_tally(grid) != _tally(goal))
    )


@inner
def _tally(grid: Grid) -> int:
    """A hash of how many cells each colour has."""
    total = 0
    for y in range(grid.shape[0]):
        for x in range(grid.shape[1]):
            total += (1 << 6 * grid[y, x]) - 1
    return total
