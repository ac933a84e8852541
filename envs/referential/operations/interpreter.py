"""Runs programs of grid operations in compiled code.

An operation is a kernel with one signature, and a row of a table that holds the kernel's address
and arguments. So one compiled loop serves every library, and a new kernel needs no entry elsewhere.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..grids import LARGEST_SIDE, PAD, Canvases, Grid, as_grid, pad, unpad
from .callbacks import ROOM, raise_failure
from .compiling import call, compiled, inner
from .views import copy, corner, grid_on, layer, turned

type Table = NDArray[np.int64]
"""A row for each operation: its kernel's address, its two arguments, and the turn it works in."""
type Programs = NDArray[np.int64]
"""Programs, (..., steps), as rows of a table that apply from left to right, and then `STOP`."""

STOP = -1


def run_all(
    table: Table, programs: Programs, inputs: Canvases, side: int
) -> tuple[Canvases, NDArray[np.bool_]]:
    """Run P programs on G canvases, and return outputs (P, G, side, side) and ties (P, G).

    An output is all padding where a step outgrows `side`.
    """
    outputs = np.full((len(programs), len(inputs), side, side), PAD, np.uint8)
    tied = np.zeros(outputs.shape[:2], np.bool_)
    inputs = np.ascontiguousarray(inputs, np.uint8)
    _run_each(table, programs, inputs, outputs.reshape(-1, side, side), tied, workspace())
    raise_failure()
    return outputs, tied


def run_one(table: Table, program: Programs, grid: Any, name: str) -> Grid:
    """The output of the program called `name` on one unpadded grid."""
    outputs, _ = run_all(table, program[None], pad([as_grid(grid)], LARGEST_SIDE), LARGEST_SIDE)
    if outputs[0, 0, 0, 0] == PAD:
        raise InputError(f"{name} makes this grid outgrow {LARGEST_SIDE} a side.")
    return unpad(outputs[0, 0])


def workspace() -> Canvases:
    """Make three buffers for `run`, and one for its caller."""
    return np.zeros((4, ROOM, ROOM), np.uint8)


@inner
def run(
    table: Table, program: Programs, grid: Grid, limit: int, work: Canvases
) -> tuple[Grid, bool]:
    """Run a program, and return its output, as a view of `work`, and whether a step broke a tie.

    The output is 0 by 0 if any step outgrows `limit`.
    """
    tied = False
    for step in range(len(program)):
        row = program[step]
        if row == STOP or grid.size == 0:
            break
        turn, out = table[row, 3], layer(work, step & 1)
        written = layer(work, 2) if turn else out
        height, width, tie = call(
            table[row, 0], turned(grid, turn), written, table[row, 1], table[row, 2]
        )
        if turn:
            written = corner(written, height, width)
            if turn & 4:
                height, width = width, height
            copy(written, turned(corner(out, height, width), turn))
        if height > limit or width > limit:
            height = width = 0
        grid = corner(out, height, width)
        tied |= tie != 0
    return grid, tied


@compiled
def _run_each(
    table: Table,
    programs: Programs,
    inputs: Canvases,
    outputs: Canvases,
    tied: NDArray[np.bool_],
    work: Canvases,
) -> None:
    for g in range(len(inputs)):
        grid = grid_on(inputs, g)
        for p in range(len(programs)):
            result, tied[p, g] = run(table, programs[p], grid, outputs.shape[-1], work)
            copy(result, layer(outputs, p * len(inputs) + g))
