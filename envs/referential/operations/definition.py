"""An operation: a shipped kernel, or a user's function that compiled code calls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..grids import COLOURS, Grid, as_grid
from .callbacks import address_of, callback, python_kernel
from .compiling import Kernel, compile_kernel
from .interpreter import run_one
from .jitted import jitted_kernel, packed
from .views import TURNS


@dataclass(frozen=True)
class Operation:
    """A named, deterministic function from grid to grid.

    `function` takes and returns a 2-D array of colours. `ties`, for a function that breaks ties by
    colour or position, says whether a grid has such a tie; the audit then matches up to ties too.
    """

    name: str
    function: Callable[[Any], Any]
    ties: Callable[[Any], bool] | None = None
    turn: int = field(default=0, kw_only=True)

    def __call__(self, grid: Any) -> Grid:
        callbacks: list[Any] = []
        table = np.array([self.table_row(callbacks)], np.int64)
        return run_one(table, np.zeros(1, np.int64), grid, self.name)

    def table_row(self, callbacks: list[Any]) -> tuple[int, int, int, int]:
        """The operation's row in a `Table`, valid for as long as `callbacks` is kept."""
        if isinstance(self.function, Native):
            a, b, *_ = *self.function.arguments, 0, 0
            return compile_kernel(self.function.kernel).address, a, b, self.turn
        callbacks.append(callback(f"The operation {self.name!r}", self.function, self.ties))
        function, colours = self.function, range(COLOURS)
        if isinstance(function, _Recoloured):
            function, colours = function.function, function.colours
        kernel = jitted_kernel(function, self.ties) or compile_kernel(python_kernel)
        return kernel.address, address_of(callbacks[-1]), packed(colours), self.turn

    def disguised(self, turn: int, colours: Sequence[int]) -> "Operation":
        """Return the operation as it works on a turned grid, with `colours[c]` for each c."""
        name = f"{self.name} under {TURNS[turn]}" if turn else self.name
        if isinstance(self.function, Native):
            native = replace(self.function, named=tuple(colours[c] for c in self.function.named))
            return Operation(name.replace(self.name, native.name), native, turn=turn)
        moved = "".join(f" {old}>{new}" for old, new in enumerate(colours) if old != new)
        function = _Recoloured(self.function, tuple(colours)) if moved else self.function
        return Operation(name + moved, function, self.ties, turn=turn)


@dataclass(frozen=True)
class Native:
    """The compiled code of a shipped operation: a kernel, its setting, and the colours it names."""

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
    function: Callable[[Any], Any]
    colours: tuple[int, ...]

    def __call__(self, grid: Grid) -> Any:
        return np.take(self.colours, as_grid(self.function(np.argsort(self.colours)[grid])))
