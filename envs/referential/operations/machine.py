"""Runs programs of grid operations in compiled code.

An operation is a kernel with one signature, and a row of a table that holds the kernel's address
and arguments. So one compiled loop serves every library, and a new kernel needs no entry elsewhere.
"""

from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError, unknown_name
from ..grids import LARGEST_SIDE, PAD, Canvases, Grid, as_grid, pad, unpad
from .callbacks import ROOM, address_of, callback, python_kernel, raise_failure
from .compiling import call, compile_kernel, compiled, inner
from .definition import Native, Operation
from .views import copy, corner, grid_on, layer, turned

type Rule = tuple[str, ...]
"""A program as the names of its operations, or a real rule as its one name."""
type Table = NDArray[np.int64]
"""(operations, 4): a kernel's address, its two arguments, and the turn in which it works."""
type Programs = NDArray[np.int64]
"""(..., steps): rows of a table, applied left to right, and then `STOP`."""

STOP = -1
MOST_STEPS = 3


class Machine:
    """A set of operations that runs programs made of them."""

    def __init__(self, operations: Iterable[Operation]) -> None:
        self.operations = tuple(operations)
        self.index = {operation.name: row for row, operation in enumerate(self.operations)}
        self._table: Table | None = None
        self._callbacks: list[Any] = []

    def __reduce__(self) -> tuple[Any, ...]:
        # The table holds addresses, which mean nothing in another process.
        return Machine, (self.operations,)

    @contextmanager
    def running(self) -> Generator[Table]:
        """The table, for a call of compiled code. Raises what a user's operation raised in it."""
        if self._table is None:
            self._table = np.array(
                [self._row(operation) for operation in self.operations], np.int64
            )
        try:
            yield self._table
        finally:
            raise_failure()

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
        """Outputs (P, G, side, side) and ties (P, G) of P programs on G well-formed canvases.

        An output is all padding where a step outgrows `side`.
        """
        outputs = np.full((len(programs), len(inputs), side, side), PAD, np.uint8)
        tied = np.zeros(outputs.shape[:2], np.bool_)
        inputs = np.ascontiguousarray(inputs, np.uint8)
        with self.running() as table:
            _run_each(table, programs, inputs, outputs.reshape(-1, side, side), tied, workspace())
        return outputs, tied

    def apply(self, rule: Sequence[str], grid: Any) -> Grid:
        """The output of one rule on one unpadded grid."""
        outputs, _ = self.run(self.encode([rule]), pad([as_grid(grid)], LARGEST_SIDE), LARGEST_SIDE)
        if outputs[0, 0, 0, 0] == PAD:
            raise InputError(f"{', '.join(rule)} makes this grid outgrow {LARGEST_SIDE} a side.")
        return unpad(outputs[0, 0])

    def _row(self, operation: Operation) -> tuple[int, int, int, int]:
        function = operation.function
        if isinstance(function, Native):
            kernel, (a, b, *_) = function.kernel, (*function.arguments, 0, 0)
        else:
            name = f"The operation {operation.name!r}"
            self._callbacks.append(callback(name, function, operation.ties))
            kernel, a, b = python_kernel, address_of(self._callbacks[-1]), 0
        return compile_kernel(kernel).address, a, b, operation.turn


def workspace() -> Canvases:
    """Three buffers for `run`, and one for its caller."""
    return np.zeros((4, ROOM, ROOM), np.uint8)


@inner
def run(
    table: Table, program: Programs, grid: Grid, limit: int, work: Canvases
) -> tuple[Grid, bool]:
    """The program's output, as a view of `work`, and whether a step broke a tie.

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
