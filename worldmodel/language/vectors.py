"""Expressions that give a displacement, (rows, 2), and those that give colours."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from .. import table as t
from ..frames import HEADINGS, SIDE, Ints
from ..perception import columns as c
from ..table import Table
from . import probes
from .expressions import A_COLOUR, Expression, Type, primitive

_DIRECTIONS = np.array([HEADINGS.get(number, (0, 0)) for number in range(8)], np.int32)


def _own(table: Table, rows: Ints, column: int) -> Ints:
    return np.ascontiguousarray(table.entities[rows, column : column + 2])


def _step(table: Table, rows: Ints, column: int) -> Ints:
    return np.ascontiguousarray(table.steps[table.entities[rows, c.STEP], column : column + 2])


def _centre(table: Table, rows: Ints) -> Ints:
    return _own(table, rows, c.X) + _own(table, rows, c.WIDTH) // 2


@primitive(Type.VECTOR, 1.5, "({}, {})", (int, int))
def by(table: Table, rows: Ints, dx: int, dy: int) -> Ints:
    """A constant."""
    return np.array([(dx, dy)], np.int32).repeat(len(rows), axis=0)


@primitive(Type.VECTOR, 0.5, "arrow×{}", (int,))
def arrow(table: Table, rows: Ints, distance: int) -> Ints:
    """A distance in the arrow key's direction."""
    return _step(table, rows, t.HEADING_X) * np.int32(distance)


@primitive(Type.VECTOR, 1.2, "arrow×size")
def stride(table: Table, rows: Ints) -> Ints:
    """The entity's own size, in the arrow key's direction."""
    return _step(table, rows, t.HEADING_X) * _own(table, rows, c.WIDTH)


@primitive(Type.VECTOR, 3, "facing×{}", (int,))
def onward(table: Table, rows: Ints, distance: int) -> Ints:
    """The direction of the last arrow key, scaled."""
    return _DIRECTIONS[table.step(t.FACING, rows)] * np.int32(distance)


@primitive(Type.VECTOR, 2.5, "velocity")
def momentum(table: Table, rows: Ints) -> Ints:
    """The entity's last displacement."""
    return _own(table, rows, c.VELOCITY_X)


@primitive(Type.VECTOR, 1, "to_home")
def to_home(table: Table, rows: Ints) -> Ints:
    """Back to where it first stood."""
    return _own(table, rows, c.HOME_X)


@primitive(Type.VECTOR, 2.5, "to({}, {})", (int, int))
def to(table: Table, rows: Ints, x: int, y: int) -> Ints:
    """Its corner to a fixed place."""
    return np.array((x, y), np.int32) - _own(table, rows, c.X)


@primitive(Type.VECTOR, 0.5, "to_click")
def to_click(table: Table, rows: Ints) -> Ints:
    """Its centre to the clicked pixel."""
    return _step(table, rows, t.CLICK_X) - _centre(table, rows)


@primitive(Type.VECTOR, 0.7, "to({})", (Type.ENTITY,))
def onto(table: Table, rows: Ints, entity: Expression) -> Ints:
    """Its centre to another entity's."""
    return _centre(table, entity.evaluate(table, rows)) - _centre(table, rows)


@primitive(Type.VECTOR, 1.5, "{1}×towards({0})", (Type.ENTITY, int))
def chase(table: Table, rows: Ints, entity: Expression, distance: int) -> Ints:
    """A step towards another entity, along the axis on which it is further away."""
    gap = onto(entity).evaluate(table, rows)
    across = np.abs(gap[:, 0]) >= np.abs(gap[:, 1])
    return np.sign(gap) * np.stack([across, ~across], axis=1) * np.int32(distance)


@primitive(Type.VECTOR, 1.5, "{0}×{1}", (Type.VECTOR, int))
def times(table: Table, rows: Ints, vector: Expression, factor: int) -> Ints:
    """A multiple of a vector."""
    return vector.evaluate(table, rows) * np.int32(factor)


@primitive(Type.VECTOR, 1, "({} + {})", (Type.VECTOR, Type.VECTOR))
def plus(table: Table, rows: Ints, left: Expression, right: Expression) -> Ints:
    """The sum of two vectors."""
    return left.evaluate(table, rows) + right.evaluate(table, rows)


@primitive(Type.VECTOR, 1, "{0}×({1}, {2})", (Type.VECTOR, int, int))
def scaled(table: Table, rows: Ints, vector: Expression, across: int, down: int) -> Ints:
    """A vector with each axis scaled apart: mirrored, or kept to one axis."""
    return vector.evaluate(table, rows) * np.array((across, down), np.int32)


@primitive(Type.VECTOR, 1, "slide({}, over {})", (Type.VECTOR, Type.COLOURS))
def slide(table: Table, rows: Ints, vector: Expression, floor: Expression) -> Ints:
    """As many steps of a vector as lead over nothing but the floor's colours."""
    step, blocking = vector.evaluate(table, rows), ~floor.evaluate(table, rows)
    total, free = np.zeros_like(step), np.flatnonzero(step.any(axis=1))
    for _ in range(SIDE):
        ahead = probes.entered_colours(table, rows[free], total[free] + step[free], False)
        if not len(free := free[(ahead != 0) & (ahead & blocking[free] == 0)]):
            break
        total[free] += step[free]
    return total


@primitive(Type.COLOURS, 0, "{}", (A_COLOUR,))
def only(table: Table, rows: Ints, value: int) -> Ints:
    """The set of one colour."""
    return np.full(len(rows), 1 << value, np.int32)


@primitive(Type.COLOURS, 0.2, "{} or {}", (A_COLOUR, Type.COLOURS))
def also(table: Table, rows: Ints, value: int, others: Expression) -> Ints:
    """A set with one more colour."""
    return others.evaluate(table, rows) | 1 << value


def colour_set(values: Iterable[int]) -> Expression:
    """The expression for some colours, the same in whatever order they come."""
    last, *others = sorted(set(values), reverse=True)
    return reduce(lambda rest, value: also(value, rest), others, only(last))


@primitive(Type.COLOUR, 0, "{}", (A_COLOUR,))
def colour(table: Table, rows: Ints, value: int) -> Ints:
    """A constant."""
    return np.full(len(rows), value, np.int32)


@primitive(Type.COLOUR, 1, "{}.colour", (Type.ENTITY,))
def colour_of(table: Table, rows: Ints, entity: Expression) -> Ints:
    """Another entity's most common colour."""
    return table.own(c.COLOUR, entity.evaluate(table, rows))
