"""A set of named operations, whose rules the interpreter runs."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import unknown_name
from ..grids import Canvases, Grid
from .callbacks import raise_failure
from .definition import Operation
from .interpreter import STOP, Programs, Table, run_all, run_one

type Rule = tuple[str, ...]
"""A program as the names of its operations, or a real rule as its one name."""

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
        """Yield the table for compiled code, and then raise what a user's operation raised."""
        if self._table is None:
            rows = [operation.table_row(self._callbacks) for operation in self.operations]
            self._table = np.array(rows, np.int64)
        try:
            yield self._table
        finally:
            raise_failure()

    def encode(self, rules: Sequence[Sequence[str]]) -> Programs:
        """Encode rules as rows of the table, (N, steps)."""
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
        """The outputs and ties of each program on each canvas, as `run_all` gives them."""
        with self.running() as table:
            return run_all(table, programs, inputs, side)

    def apply(self, rule: Sequence[str], grid: Any) -> Grid:
        """The output of one rule on one unpadded grid."""
        with self.running() as table:
            return run_one(table, self.encode([rule])[0], grid, ", ".join(rule))
