"""Runs programs of grid operations in compiled code.

An operation is a kernel with one signature, and a row of a table that holds the kernel's address
and arguments. So one compiled loop serves every library, and a new kernel needs no entry elsewhere.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import cfunc, njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..grids import PAD, Canvases, Grid

type Result = tuple[int, int, int]
"""The output's height and width, and 1 if the operation had to break a tie."""
type Kernel = Callable[[Grid, Grid, int, int], Result]
"""Reads a grid, and writes its output at the top left of a roomy buffer. Takes two arguments."""
type Table = NDArray[np.int64]
"""(operations, 4): a kernel's address, its two arguments, and the turn in which it works."""
type Programs = NDArray[np.int64]
"""(..., steps): rows of a table, applied left to right, and then `STOP`."""

STOP = -1
ROOM = 64
"""The side of a working buffer, in which the largest grid can double."""

TURNS = (
    "identity", "flip_h", "flip_v", "rot180", "transpose", "rot270", "rot90", "antitranspose"
)  # fmt: skip
"""The eight dihedral transforms, by number: 4 transposes, then 1 and 2 reverse the two axes."""

_VIEW = types.Array(types.uint8, 2, "A")
_RESULT = types.UniTuple(types.int64, 3)
_ARGUMENTS = (_VIEW, _VIEW, types.int64, types.int64)


def compiled[F: Callable[..., Any]](function: F) -> F:
    """Compile with numba on first use, and keep the result on disk."""
    return njit(cache=True, error_model="numpy")(function)  # pyright: ignore[reportReturnType]


@cache
def compile_kernel(kernel: Kernel) -> Any:
    """The kernel as a C function, whose `address` stays valid for the life of the process."""
    return cfunc(_RESULT(*_ARGUMENTS), cache=True, error_model="numpy")(kernel)


def _call_address(_typing: Any, address: Any, grid: Any, out: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        shape = ir.FunctionType(context.get_value_type(_RESULT), [v.type for v in values[1:]])
        return builder.call(builder.inttoptr(values[0], shape.as_pointer()), values[1:])

    return _RESULT(types.int64, *_ARGUMENTS), generate


_call: Any = intrinsic(_call_address)


@compiled
def turned(grid: Grid, turn: int) -> Grid:
    """A view of the grid under one of `TURNS`."""
    view = grid.T if turn & 4 else grid
    return view[:: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]


@compiled
def copy(grid: Grid, out: Grid) -> Result:
    """Copy a grid to the top left of `out`. numba's slice assignment is many times slower."""
    height, width = grid.shape
    for y in range(height):
        for x in range(width):
            out[y, x] = grid[y, x]
    return height, width, 0


@compiled
def equal(first: Grid, second: Grid) -> bool:
    if first.shape != second.shape:
        return False
    for y in range(first.shape[0]):
        for x in range(first.shape[1]):
            if first[y, x] != second[y, x]:
                return False
    return True


@compiled
def grid_on(canvas: Grid) -> Grid:
    """A view of the grid on a well-formed canvas."""
    height = width = 0
    while height < canvas.shape[0] and canvas[height, 0] != PAD:
        height += 1
    while width < canvas.shape[1] and canvas[0, width] != PAD:
        width += 1
    return canvas[:height, :width]


@compiled
def disguise(grid: Grid, turn: int, colours: NDArray[np.uint8], out: Grid) -> Grid:
    """Write the grid to `out`, turned and with colour c as `colours[c]`, and return that view."""
    view = turned(grid, turn)
    height, width = view.shape
    for y in range(height):
        for x in range(width):
            out[y, x] = colours[view[y, x]]
    return out[:height, :width]


def workspace() -> NDArray[np.uint8]:
    """(4, ROOM, ROOM): three buffers for `run`, and one for its caller."""
    return np.zeros((4, ROOM, ROOM), np.uint8)


@compiled
def run(
    table: Table, program: Programs, grid: Grid, limit: int, work: NDArray[np.uint8]
) -> tuple[Grid, bool]:
    """The program's output, as a view of `work`, and whether a step broke a tie.

    The output is 0 by 0 if any step outgrows `limit`.
    """
    tied = False
    for step in range(len(program)):
        row = program[step]
        if row == STOP or grid.size == 0:
            break
        address, a, b, turn = table[row, 0], table[row, 1], table[row, 2], table[row, 3]
        out = work[step & 1]
        if turn:
            height, width, tie = _call(address, turned(grid, turn), work[2], a, b)
            result = work[2, :height, :width]
            if turn & 4:
                height, width = width, height
            copy(result, turned(out[:height, :width], turn))
        else:
            height, width, tie = _call(address, grid, out, a, b)
        if max(height, width) > limit:
            height = width = 0
        grid = out[:height, :width]
        tied |= tie != 0
    return grid, tied


@compiled
def run_each(
    table: Table,
    programs: Programs,
    inputs: Canvases,
    outputs: Canvases,
    tied: NDArray[np.bool_],
    work: NDArray[np.uint8],
) -> None:
    """Fill `outputs` (P, G, side, side) and `tied` (P, G) for P programs on G canvases."""
    for g in range(len(inputs)):
        grid = grid_on(inputs[g])
        for p in range(len(programs)):
            result, tied[p, g] = run(table, programs[p], grid, outputs.shape[-1], work)
            copy(result, outputs[p, g])
