"""Abduction for moves: every small expression that may compute an observed displacement."""

from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from .. import table as t
from ..frames import EDGE, members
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
    yield v.arrow(distance)
    mirror = (-1, 1) if (distance < 0) == bool(heading[0]) else (1, -1)
    yield v.scaled(v.arrow(abs(distance)), *mirror)
    yield v.stride()


def _slides(table: Table, row: int, vector: Vector, steered: bool) -> Iterator[Expression]:
    """Sliding by pixels or by whole cells, over the colours that this move has crossed."""
    distance, rows = abs(vector[0]) + abs(vector[1]), np.array([row])
    size = int(table.entities[row, c.WIDTH if vector[0] else c.HEIGHT])
    for cell in (1, *(n for n in range(size, 2 * size) if distance % n == 0 and n < distance)):
        dx, dy = (part * cell // distance for part in vector)
        stops = (v.by(dx * n, dy * n) for n in range(1, distance // cell + 1))
        crossed = reduce(or_, (int(terms.at(stop).evaluate(table, rows)[0]) for stop in stops))
        if 0 < crossed < 1 << EDGE:
            unit = v.arrow(cell) if steered else v.by(dx, dy)
            yield v.slide(unit, v.colour_set(members(crossed)))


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
            yield from _slides(table, row, vector, along == distance)
    if step[t.CLICK_X] >= 0:
        for target in (v.to_click(), v.onto(terms.the_clicked())):
            yield from (target, v.scaled(target, int(dx != 0), int(dy != 0)))
        yield v.chase(terms.the_clicked(), distance)
    yield v.onto(terms.the_selection())
