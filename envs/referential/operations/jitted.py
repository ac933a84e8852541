"""Runs a user's operation that numba has compiled, with no call back into Python."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numba import cfunc
from numba.core.errors import NumbaError
from numba.extending import is_jitted

from ..grids import COLOURS, LARGEST_SIDE, Grid
from .callbacks import python_kernel
from .compiling import KERNEL, Result, compiled, inner

_ask_python = compiled(python_kernel)


def packed(colours: Sequence[int]) -> int:
    """Pack a permutation of the colours into one argument of a kernel, in four bits each."""
    return sum(int(image) << 4 * colour for colour, image in enumerate(colours))


def jitted_kernel(function: Callable[[Any], Any], ties: Callable[[Any], bool] | None) -> Any:
    """Compile a user's operation to a C function, or return None if it needs Python.

    Its arguments are the address of the operation's callback, and a `packed` recolouring. A grid
    on which the function fails goes to the callback, which fails too and can say why.
    """
    if not (is_jitted(function) and (ties is None or is_jitted(ties))):
        return None
    return _compile(function, ties or _never)


@cache
def _compile(function: Callable[[Any], Any], tied: Callable[[Any], bool]) -> Any:
    def kernel(grid: Grid, out: Grid, address: int, colours: int) -> Result:
        try:
            tie = 1 if tied(_read(grid, _SAME)) else 0
            height, width = _write(function(_read(grid, colours)), colours, out)
        except Exception:
            height = width = tie = 0
        return (height, width, tie) if height else _ask_python(grid, out, address, 0)

    try:
        return cfunc(KERNEL, error_model="numpy")(kernel)
    except NumbaError:
        return None


_SAME = packed(range(COLOURS))


@inner
def _never(grid: Any) -> bool:
    return False


@compiled
def _read(grid: Grid, colours: int) -> Any:
    """Copy a grid as int64, with the recolouring undone."""
    inverse = 0
    for colour in range(COLOURS):
        inverse |= colour << 4 * (colours >> 4 * colour & 15)
    given = np.empty(grid.shape, np.int64)
    for y in range(grid.shape[0]):
        for x in range(grid.shape[1]):
            given[y, x] = inverse >> 4 * np.int64(grid[y, x]) & 15
    return given


@compiled
def _write(result: Any, colours: int, out: Grid) -> tuple[int, int]:
    """Write the recoloured result, and return its size.

    That is 0 by 0 unless it is a grid that fits.
    """
    height, width = result.shape
    if not (0 < height <= LARGEST_SIDE and 0 < width <= LARGEST_SIDE):
        return 0, 0
    for y in range(height):
        for x in range(width):
            colour = np.int64(result[y, x])
            if not (0 <= colour < COLOURS and colour == result[y, x]):
                return 0, 0
            out[y, x] = colours >> 4 * colour & 15
    return height, width
