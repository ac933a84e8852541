"""Abduction for moves: every small expression that may compute an observed displacement."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .. import table as t
from ..frames import members
from ..language import terms
from ..language import vectors as v
from ..language.expressions import Expression
from ..perception import columns as c
from ..perception.layers import Vector
from ..table import Table


class Explanation(NamedTuple):
    """A transform that, applied to a row, may bring about a change."""

    row: int
    transform: Expression


def _along_the_arrow(distance: int, heading: Vector) -> Iterator[Expression]:
    yield v.arrow(distance, distance)
    yield v.arrow(distance, -distance) if heading[0] else v.arrow(-distance, distance)
    yield v.stride()


def _slides(table: Table, row: int, unit: Expression) -> Iterator[Expression]:
    ahead = terms.at(unit).evaluate(table, np.array([row]))
    for floor in members(int(ahead[0]))[:1]:
        yield v.slide(unit, floor)


def displacements(table: Table, row: int, vector: Vector) -> Iterator[Expression]:
    """Vectors that may equal `vector` for this row. The constant always does."""
    dx, dy = vector
    x, y, width, height = table.entities[row, : c.AREA].tolist()
    step = table.steps[table.entities[row, c.STEP]].tolist()
    heading, distance = (step[t.HEADING_X], step[t.HEADING_Y]), abs(dx) + abs(dy)
    along = dx * heading[0] + dy * heading[1]
    if abs(along) == distance:
        yield from _along_the_arrow(along, heading)
    yield from (v.by(dx, dy), v.to(x + dx, y + dy), v.to_home())
    yield from (v.momentum(), v.times(v.momentum(), -1))
    if not (dx and dy):
        yield from (v.onward(distance), v.chase(terms.the_pilot(), distance))
        if distance > max(width, height):
            unit = v.arrow(1, 1) if along == distance else v.by(dx // distance, dy // distance)
            yield from _slides(table, row, unit)
    if step[t.CLICK_X] >= 0:
        for target in (v.to_click(), v.onto(terms.the_clicked())):
            yield from (target, v.scaled(target, int(dx != 0), int(dy != 0)))
        yield v.chase(terms.the_clicked(), distance)
    yield v.onto(terms.the_selection())
