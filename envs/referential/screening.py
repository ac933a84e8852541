"""The audit's cheap first pass, which rules out most programs before any colour map is tried."""

import numpy as np
from numpy.typing import NDArray

from .grids import COLOURS, LARGEST_SIDE, Canvases, Grid
from .operations import Machine
from .operations.compiling import compiled, inner
from .operations.interpreter import Programs, Table, run, workspace
from .operations.views import (
    ONE_COLOUR,
    digest,
    grid_on,
    inverse,
    turned,
)


def fingerprints(
    machine: Machine, programs: Programs, grids: Canvases, turns: int, up_to_ties: bool
) -> NDArray[np.int64]:
    """Hash each output's shape and its pattern, giving (P, turns, G, 2).

    The shape is the size and the empty cells. The pattern is the grid, whatever its colours' names.
    With `up_to_ties`, both are 0 after a tie or an overflow, and then rule nothing out.
    """
    prints = np.zeros((len(programs), turns, len(grids), 2), np.int64)
    with machine.running() as table:
        labels = np.zeros(COLOURS, np.uint8)
        _take_prints(table, programs, grids, up_to_ties, prints, labels, workspace())
    return prints


@inner
def _pattern(grid: Grid, labels: NDArray[np.uint8]) -> int:
    for colour in range(COLOURS):
        labels[colour] = 0
    seen = 0
    for y in range(grid.shape[0]):
        for x in range(grid.shape[1]):
            if grid[y, x] and not labels[grid[y, x]]:
                seen += 1
                labels[grid[y, x]] = seen
    return digest(grid, labels)


@compiled
def _take_prints(
    table: Table,
    programs: Programs,
    grids: Canvases,
    up_to_ties: bool,
    prints: NDArray[np.int64],
    labels: NDArray[np.uint8],
    work: Canvases,
) -> None:
    for p in range(len(programs)):
        for turn in range(prints.shape[1]):
            for g in range(len(grids)):
                grid = turned(grid_on(grids, g), inverse(turn))
                result, tied = run(table, programs[p], grid, LARGEST_SIDE, work)
                if not up_to_ties or (result.size and not tied):
                    prints[p, turn, g, 0] = digest(turned(result, turn), ONE_COLOUR)
                    prints[p, turn, g, 1] = _pattern(turned(result, turn), labels)


@compiled
def rule_out(
    own: NDArray[np.int64],
    prints: NDArray[np.int64],
    grid_colours: NDArray[np.int64],
    moving_colours: NDArray[np.int64],
    blind: NDArray[np.bool_],
    possible: NDArray[np.bool_],
) -> None:
    """Rule out each (program, turn) that differs from `own` under every colour map in question.

    Patterns must agree on a grid that no map changes. Shapes must agree on every grid, if the
    program is blind to colour.
    """
    for p in range(len(prints)):
        for turn in range(prints.shape[1]):
            for g in range(len(own)):
                kind = 0 if grid_colours[g] & moving_colours[p] else 1
                ours, theirs = own[g, kind], prints[p, turn, g, kind]
                if ours != theirs and ours and theirs and (kind or blind[p]):
                    possible[p, turn] = False
                    break
