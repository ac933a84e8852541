"""Lets compiled code run an operation that is written in Python."""

import ctypes
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from ...errors import InputError
from ..grids import LARGEST_SIDE, Grid, as_grid
from .compiling import Result, call_back
from .views import copy

ROOM = 2 * LARGEST_SIDE
"""The side of a kernel's buffer, in which the largest grid can double."""
PENDING = 2
REMEMBERED = 8192
"""How many outputs are cached for each function, since audits and searches repeat their calls."""

_Buffer = ctypes.c_uint8 * ROOM**2
_Callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64)
_failures: list[BaseException] = []


def python_kernel(grid: Grid, out: Grid, address: int, _: int) -> Result:
    """Hand the grid to a callback in `out`, whose last row holds the size and the tie."""
    out[-1, 0], out[-1, 1], _ = copy(grid, out)
    out[-1, 2], interruptions = PENDING, 0
    # Ctrl+C can strike as the callback is entered, where ctypes swallows it.
    while out[-1, 2] == PENDING:
        call_back(address, out, interruptions)
        interruptions += 1
    return int(np.int64(out[-1, 0])), int(np.int64(out[-1, 1])), int(np.int64(out[-1, 2]))


def callback(name: str, function: Callable[[Any], Any], ties: Callable[[Any], bool] | None) -> Any:
    """Make a C function for `python_kernel`, which lives as long as the returned object."""

    @lru_cache(REMEMBERED)
    def compute(cells: bytes, height: int) -> tuple[Grid, bool]:
        grid = np.frombuffer(cells, np.uint8).reshape(height, -1)
        tie = bool(ties and ties(grid.astype(np.int64)))
        result = as_grid(function(grid.astype(np.int64)), "Its output")
        return result[: LARGEST_SIDE + 1, : LARGEST_SIDE + 1], tie

    def serve(address: int, interruptions: int) -> None:
        out = np.frombuffer(_Buffer.from_address(address), np.uint8).reshape(ROOM, ROOM)
        grid = out[: out[-1, 0], : out[-1, 1]]
        if interruptions:
            _failures.append(KeyboardInterrupt())
        if not _failures:
            try:
                result, tie = compute(grid.tobytes(), len(grid))
                out[: len(result), : result.shape[1]] = result
                out[-1, :3] = *result.shape, tie
                return
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                _failures.append(InputError(f"{name} fails on {grid.tolist()}. {cause}"))
                _failures[-1].__cause__ = error
            except BaseException as stop:
                _failures.append(stop)
        out[-1, :3] = 0

    return _Callback(serve)


def address_of(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def raise_failure() -> None:
    """Raise what a callback first raised, which could not pass through compiled code."""
    if _failures:
        failure = _failures[0]
        _failures.clear()
        raise failure
