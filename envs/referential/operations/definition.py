"""An operation: a shipped kernel, or a user's function that compiled code calls back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numba import objmode

from ...errors import InputError
from ..grids import Grid, as_grid
from .compiling import Kernel, Result, compile_kernel, compiled
from .views import TURNS


@dataclass(frozen=True)
class Operation:
    """A named, deterministic function from grid to grid.

    `function` takes and returns a 2-D array of colours. `ties`, for a function that breaks ties by
    colour or position, says whether a grid has such a tie; the audit leaves those grids out.
    """

    name: str
    function: Callable[[Grid], Any]
    ties: Callable[[Grid], bool] | None = None
    turn: int = field(default=0, kw_only=True)

    def __call__(self, grid: Any) -> Grid:
        from .machine import Machine  # Late, because a machine is made of operations.

        return Machine([self]).apply([self.name], grid)

    def row(self) -> tuple[int, int, int, int]:
        """This operation in a `Table`."""
        if isinstance(self.function, Native):
            kernel, (a, b, *_) = self.function.kernel, (*self.function.arguments, 0, 0)
        else:
            _in_python[id(self)] = self
            kernel, a, b = _python_kernel, id(self), 0
        return compile_kernel(kernel).address, a, b, self.turn

    def disguised(self, turn: int, colours: Sequence[int]) -> "Operation":
        """The operation at work on the turned grid, naming `colours[c]` wherever it named c."""
        name = f"{self.name} under {TURNS[turn]}" if turn else self.name
        if isinstance(self.function, Native):
            native = replace(self.function, named=tuple(colours[c] for c in self.function.named))
            return Operation(name.replace(self.name, native.name), native, turn=turn)
        moved = "".join(f" {old}>{new}" for old, new in enumerate(colours) if old != new)
        function = _Recoloured(self.function, tuple(colours)) if moved else self.function
        return Operation(name + moved, function, self.ties, turn=turn)


@dataclass(frozen=True)
class Native:
    """The function of a shipped operation: a kernel, its setting, and the colours that it names."""

    stem: str
    kernel: Kernel
    setting: tuple[int, ...]
    named: tuple[int, ...]

    @property
    def name(self) -> str:
        return "_".join([self.stem, *map(str, self.named)])

    @property
    def arguments(self) -> tuple[int, ...]:
        return self.setting + self.named

    def __call__(self, grid: Grid) -> Grid:
        return Operation(self.name, self)(grid)


@dataclass(frozen=True)
class _Recoloured:
    function: Callable[[Grid], Any]
    colours: tuple[int, ...]

    def __call__(self, grid: Grid) -> Any:
        return np.take(self.colours, as_grid(self.function(np.argsort(self.colours)[grid])))


_in_python: WeakValueDictionary[int, Operation] = WeakValueDictionary()
_failures: list[BaseException] = []


def raise_failure() -> None:
    """Raise what a user's function last raised, which could not pass through compiled code."""
    if _failures:
        raise _failures.pop()


def _call_python(key: int, grid: Grid, out: Grid) -> Result:
    if _failures:
        return 0, 0, 0
    operation = _in_python[key]
    try:
        result = as_grid(operation.function(grid.astype(np.int64)), "Its output")
        result = result[: len(out), : len(out)]
        out[: len(result), : result.shape[1]] = result
        return len(result), result.shape[1], int(bool(operation.ties and operation.ties(grid)))
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        failure = InputError(f"The operation {operation.name!r} fails on {grid.tolist()}. {cause}")
        failure.__cause__ = error
        _failures.append(failure)
    except KeyboardInterrupt as interrupt:
        _failures.append(interrupt)
    return 0, 0, 0


@compiled
def _enter_python(key: int, grid: Grid, out: Grid) -> Result:
    with objmode(height="int64", width="int64", tie="int64"):
        height, width, tie = _call_python(key, grid, out)
    return height, width, tie


def _python_kernel(grid: Grid, out: Grid, key: int, _: int) -> Result:
    return _enter_python(key, grid, out)
