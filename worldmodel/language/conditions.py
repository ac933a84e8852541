"""A condition compares one term with one value."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..frames import EDGE, Ints, Mask, members
from ..table import Table
from .expressions import NODE_BITS, Expression, Type, number_bits, type_of, unpack
from .terms import MEMORISED, colours


class Relation(IntEnum):
    """How a term's value stands to a condition's. The last three are for sets."""

    IS = 0
    IS_NOT = 1
    ABOVE = 2
    BELOW = 3
    HAS = 4
    LACKS = 5
    WITHIN = 6


SYMBOLS = ("==", "!=", ">", "<", "has", "lacks", "within")


@kernel
def relates(value: int, relation: int, other: int) -> bool:
    """The meaning of each relation."""
    if relation <= Relation.IS_NOT.value:
        return (value == other) == (relation == Relation.IS.value)
    if relation <= Relation.BELOW.value:
        return value > other if relation == Relation.ABOVE.value else value < other
    if relation == Relation.WITHIN.value:
        return value & ~other == 0
    return (value & other != 0) == (relation == Relation.HAS.value)


@kernel
def _keep(rows: Ints, values: Ints, relation: int, other: int) -> Ints:
    kept, count = np.empty(len(rows), np.int64), 0
    for k in range(len(rows)):
        kept[count] = rows[k]
        count += relates(values[k], relation, other)
    return kept[:count]


def values_of(term: Expression, table: Table, rows: Ints) -> Ints:
    """A comparable term's values, as int32."""
    values: Ints | Mask = term.evaluate(table, rows)
    return np.ascontiguousarray(values, np.int32)


def _show(value: int, kind: Type) -> str:
    if kind in (Type.COLOURS, Type.ACTIONS):
        names = ["edge" if member == EDGE else str(member) for member in members(value)]
        return names[0] if len(names) == 1 else "{" + ", ".join(names) + "}"
    if kind == Type.PLACE:
        return str(unpack(value))
    return f"#{value:05x}" if kind == Type.TOKEN and value > EDGE else str(value)


class Condition(NamedTuple):
    """`term relation value`."""

    term: Expression
    relation: int
    value: int

    def filter(self, table: Table, rows: Ints) -> Ints:
        """The rows for which it holds."""
        return _keep(rows, values_of(self.term, table, rows), self.relation, self.value)

    @property
    def memorised(self) -> bool:
        """Whether it recognises a stored picture rather than describing anything."""
        return self.term.name in MEMORISED and self.relation == Relation.IS

    @property
    def on_sets(self) -> bool:
        """Whether its value is a bit mask."""
        return type_of(self.term) in (Type.COLOURS, Type.ACTIONS)

    @property
    def bits(self) -> int:
        """Its description length."""
        if self.on_sets:
            numbers = members(self.value)
        else:
            numbers = unpack(self.value) if type_of(self.term) == Type.PLACE else [self.value]
        return NODE_BITS + self.term.bits + sum(map(number_bits, numbers))

    def __str__(self) -> str:
        kind = type_of(self.term)
        if self == (colours(), Relation.IS, 0):
            return "the board"
        if kind == Type.FLAG:
            return ("" if relates(1, self.relation, self.value) else "not ") + str(self.term)
        return f"{self.term} {SYMBOLS[self.relation]} {_show(self.value, kind)}"
