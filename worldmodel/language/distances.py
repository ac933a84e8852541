"""The terms in which goals are stated. Each is 0 where it is met, and grows with the way to go.

They count in tenths, so that a search can tell a small step nearer from none. Laws do not use them.
"""

import numpy as np

from .. import table as t
from ..compiled import inner, kernel
from ..frames import SIDE, Frame, Ints
from ..perception import columns as c
from ..table import Table
from .expressions import A_COLOUR, Expression, Type, primitive

TENTHS = 10
FAR = TENTHS * SIDE
MOST_POINTS = 48
"""How many pixels of the selected entities a gap is measured from."""
LARGEST_THING = 64


@primitive(Type.COLOUR, 1, "colour")
def own_colour(table: Table, rows: Ints) -> Ints:
    """Its most common colour."""
    return table.own(c.COLOUR, rows)


@primitive(Type.NUMBER, 5, "gap({})", (Type.COLOUR,))
def gap(table: Table, rows: Ints, colour: Expression) -> Ints:
    """The mean distance from its pixels to the nearest mover of a colour, or `FAR`."""
    return _gaps(table, rows, colour.evaluate(table, rows))


@primitive(Type.NUMBER, 5, "fixed_area({})", (Type.COLOUR,))
def fixed_area(table: Table, rows: Ints, colour: Expression) -> Ints:
    """How many whole pixels of the backdrop have a colour."""
    backdrops = table.images[table.own(c.STEP, rows), t.BACKDROP]
    return (backdrops == colour.evaluate(table, rows)[:, None, None]).sum(axis=(1, 2))


@primitive(Type.NUMBER, 5, "count({})", (A_COLOUR,))
def count(table: Table, rows: Ints, colour: int) -> Ints:
    """How much of a colour shows, in things of its usual size."""
    return _counts(table, rows, colour)


@primitive(Type.NUMBER, 5, "way({}, {})", (A_COLOUR, A_COLOUR))
def way(table: Table, rows: Ints, mover: int, target: int) -> Ints:
    """The steps from a mover of one colour to the nearest thing of another."""
    return _ways(table, rows, mover, target)


@primitive(Type.NUMBER, 5, "scatter({})", (A_COLOUR,))
def scatter(table: Table, rows: Ints, colour: int) -> Ints:
    """How far the movers of a colour are from being one."""
    return _scatters(table, rows, colour)


@primitive(Type.ENTITY, 5, "model")
def the_model(table: Table, rows: Ints) -> Ints:
    """The largest entity of the same proportions that has not moved."""
    return _models(table, rows)


@primitive(Type.NUMBER, 5, "unlike({})", (Type.ENTITY,))
def unlike(table: Table, rows: Ints, entity: Expression) -> Ints:
    """The percentage of its box that differs from the other's, at the same size."""
    return _differences(table, rows, entity.evaluate(table, rows))


@inner
def _extent(table: Table, step: int, colour: int, moved: bool) -> tuple[int, int]:
    """The number and the area of a step's entities of a colour, or only of those that moved."""
    first, number, area = table.steps[step, t.FIRST], 0, 0
    for j in range(first + 1, first + table.steps[step, t.COUNT]):
        if table.entities[j, c.COLOUR] == colour and table.entities[j, c.LAYER] >= moved:
            number, area = number + 1, area + table.entities[j, c.AREA]
    return number, area


@inner
def _pixels(table: Table, step: int, colour: int, moving: bool) -> Ints:
    """(k, 2): the x and y of a colour's pixels, or of those that the backdrop lacks.

    Lone pixels are left out, unless there are no others.
    """
    canvas, backdrop = table.images[step, t.CANVAS], table.images[step, t.BACKDROP]
    found = np.empty((SIDE * SIDE, 2), np.int32)
    joined, lone = 0, len(found)
    for y in range(SIDE):
        for x in range(SIDE):
            if canvas[y, x] == colour and not (moving and backdrop[y, x] == colour):
                if _is_joined(canvas, x, y):
                    found[joined, 0], found[joined, 1], joined = x, y, joined + 1
                else:
                    found[lone - 1, 0], found[lone - 1, 1], lone = x, y, lone - 1
    return found[:joined] if joined else found[lone:]


@inner
def _is_joined(canvas: Frame, x: int, y: int) -> bool:
    for v in range(max(y - 1, 0), min(y + 2, SIDE)):
        for u in range(max(x - 1, 0), min(x + 2, SIDE)):
            if canvas[v, u] == canvas[y, x] and (u != x or v != y):
                return True
    return False


@inner
def _showing(canvas: Frame, colour: int) -> int:
    total = 0
    for y in range(SIDE):
        for x in range(SIDE):
            total += canvas[y, x] == colour
    return total


@kernel
def _gaps(table: Table, rows: Ints, colours: Ints) -> Ints:
    found = np.full(len(rows), FAR, np.int32)
    movers, listed, moved_area = np.empty((0, 2), np.int32), (-1, -1), 0
    for k in np.argsort(colours):
        row, colour = table.entities[rows[k]], int(colours[k])
        step, own = int(row[c.STEP]), row[c.COLOUR] == colour
        if listed != (step, colour):
            listed, moved_area = (step, colour), _extent(table, step, colour, True)[1]
            # Until something of another colour has moved, any of it may be the mover.
            movers = _pixels(table, step, colour, own or moved_area > 0)
        if len(movers):
            found[k] = _mean_gap(table, row, movers, max(MOST_POINTS // len(rows), 2))
        elif own and 0 < _showing(table.images[step, t.CANVAS], colour) <= moved_area:
            # A mover that lies on fixtures of its own colour shows only as missing pixels.
            found[k] = 0
    return found


@inner
def _mean_gap(table: Table, row: Ints, movers: Ints, most: int) -> int:
    total, points = 0.0, min(row[c.AREA], most)
    for point in range(points):
        cell = row[c.START] + point * (row[c.AREA] - 1) // max(points - 1, 1)
        x, y, nearest = row[c.X] + table.cells[cell, 0], row[c.Y] + table.cells[cell, 1], FAR**2
        for i in range(len(movers)):
            nearest = min(nearest, (movers[i, 0] - x) ** 2 + (movers[i, 1] - y) ** 2)
        total += np.sqrt(nearest)
    return round(TENTHS * total / max(points, 1))


@kernel
def _counts(table: Table, rows: Ints, colour: int) -> Ints:
    found = np.zeros(len(rows), np.int32)
    for k in range(len(rows)):
        step = table.entities[rows[k], c.STEP]
        number, area = _extent(table, step, colour, False)
        size = min(area / number, LARGEST_THING) if number else LARGEST_THING
        found[k] = np.ceil(TENTHS * _showing(table.images[step, t.CANVAS], colour) / size)
    return found


@kernel
def _ways(table: Table, rows: Ints, mover: int, target: int) -> Ints:
    found = np.zeros(len(rows), np.int32)
    for k in range(len(rows)):
        step = table.entities[rows[k], c.STEP]
        movers = _pixels(table, step, mover, _extent(table, step, mover, True)[0] > 0)
        targets = _pixels(table, step, target, False)
        nearest = 2 * SIDE if len(targets) else 0
        for i in range(0, len(movers), 1 + len(movers) // 16):
            for j in range(0, len(targets), 1 + len(targets) // 128):
                steps = abs(movers[i, 0] - targets[j, 0]) + abs(movers[i, 1] - targets[j, 1])
                nearest = min(nearest, steps)
        found[k] = TENTHS * nearest
    return found


@kernel
def _scatters(table: Table, rows: Ints, colour: int) -> Ints:
    found = np.full(len(rows), FAR, np.int32)
    for k in range(len(rows)):
        step = table.entities[rows[k], c.STEP]
        movers = _pixels(table, step, colour, _extent(table, step, colour, True)[0] > 0)
        if len(movers):
            spans = np.ptp(movers[:, 0]) + np.ptp(movers[:, 1]) + 2
            found[k] = round(TENTHS * (spans - 2 * np.sqrt(len(movers))))
    return found


@kernel
def _models(table: Table, rows: Ints) -> Ints:
    entities = table.entities
    found = np.zeros(len(rows), np.int64)
    for k in range(len(rows)):
        row = entities[rows[k]]
        found[k] = first = table.steps[row[c.STEP], t.FIRST]
        for j in range(first + 1, first + table.steps[row[c.STEP], t.COUNT]):
            similar = entities[j, c.WIDTH] * row[c.HEIGHT] == entities[j, c.HEIGHT] * row[c.WIDTH]
            larger = entities[j, c.AREA] > entities[found[k], c.AREA]
            if similar and larger and j != rows[k] and not entities[j, c.LAYER]:
                found[k] = j
    return found


@kernel
def _differences(table: Table, rows: Ints, others: Ints) -> Ints:
    found = np.zeros(len(rows), np.int32)
    for k in range(len(rows)):
        row, other, wrong = table.entities[rows[k]], table.entities[others[k]], 0
        canvas = table.images[row[c.STEP], t.CANVAS]
        for y in range(max(-row[c.Y], 0), min(row[c.HEIGHT], SIDE - row[c.Y])):
            for x in range(max(-row[c.X], 0), min(row[c.WIDTH], SIDE - row[c.X])):
                u = other[c.X] + x * other[c.WIDTH] // row[c.WIDTH]
                v = other[c.Y] + y * other[c.HEIGHT] // row[c.HEIGHT]
                wrong += canvas[row[c.Y] + y, row[c.X] + x] != canvas[v, u]
        found[k] = np.ceil(100 * TENTHS * wrong / (row[c.WIDTH] * row[c.HEIGHT]))
    return found
