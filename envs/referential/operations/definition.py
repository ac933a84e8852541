"""An operation, shipped or a user's own, and a set of them ready to run."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numba import objmode
from numpy.typing import NDArray

from ...errors import InputError, unknown_name
from ..grids import LARGEST_SIDE, PAD, Canvases, Grid, as_grid, pad, unpad
from .machine import (
    ROOM,
    STOP,
    TURNS,
    Kernel,
    Programs,
    Result,
    Table,
    compile_kernel,
    compiled,
    run_each,
    workspace,
)

type Rule = tuple[str, ...]
"""A program as the names of its operations, or a real rule as its one name."""

MOST_STEPS = 3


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


def _call_python(key: int, grid: Grid, out: Grid) -> Result:
    # Nothing can be raised through compiled code, so `Machine.running` raises it afterwards.
    if _failures:
        return 0, 0, 0
    operation = _in_python[key]
    try:
        result = as_grid(operation.function(grid.astype(np.int64)), "Its output")[:ROOM, :ROOM]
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


class Machine:
    """A set of operations that runs programs made of them."""

    def __init__(self, operations: Iterable[Operation]) -> None:
        self.operations = tuple(operations)
        self.index = {operation.name: row for row, operation in enumerate(self.operations)}
        self._table: Table | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # The table holds addresses, which mean nothing in another process.
        return Machine, (self.operations,)

    @contextmanager
    def running(self) -> Generator[Table]:
        """The table, for a call of compiled code. Raises what a user's operation raised in it."""
        if self._table is None:
            self._table = np.array([operation.row() for operation in self.operations], np.int64)
        try:
            yield self._table
        finally:
            if _failures:
                raise _failures.pop()

    def encode(self, rules: Sequence[Sequence[str]]) -> Programs:
        """(N, steps): the rules as rows of the table."""
        programs = np.full((len(rules), max([MOST_STEPS, *map(len, rules)])), STOP, np.int64)
        for program, rule in zip(programs, rules, strict=True):
            for step, name in enumerate(rule):
                if name not in self.index:
                    raise unknown_name("operation", name, self.index)
                program[step] = self.index[name]
        return programs

    def decode(self, program: Iterable[int]) -> Rule:
        return tuple(self.operations[row].name for row in program if row != STOP)

    def run(
        self, programs: Programs, inputs: Canvases, side: int
    ) -> tuple[Canvases, NDArray[np.bool_]]:
        """Outputs (P, G, side, side) and ties (P, G) of P programs on G canvases.

        An output is all padding where a step outgrows `side`.
        """
        outputs = np.full((len(programs), len(inputs), side, side), PAD, np.uint8)
        tied = np.zeros(outputs.shape[:2], np.bool_)
        with self.running() as table:
            run_each(table, programs, inputs, outputs, tied, workspace())
        return outputs, tied

    def apply(self, rule: Sequence[str], grid: Any) -> Grid:
        """The output of one rule on one unpadded grid."""
        outputs, _ = self.run(self.encode([rule]), pad([as_grid(grid)], LARGEST_SIDE), LARGEST_SIDE)
        if outputs[0, 0, 0, 0] == PAD:
            raise InputError(f"{', '.join(rule)} makes this grid outgrow {LARGEST_SIDE} a side.")
        return unpad(outputs[0, 0])
