"""What every repainting transform comes to: erase an entity or not, then draw some cells."""

from typing import NamedTuple

import numpy as np

from .. import table as t
from ..compiled import inner, kernel
from ..frames import COLOUR_COUNT, SIDE, Frame, Ints
from ..perception import columns as c
from ..perception.layers import ground_colour
from ..table import Table

X, Y, WIDTH, HEIGHT, COUNT, START, TURN, COLOUR, ERASE, OVER = range(10)
"""The columns of a stroke. It draws the `COUNT` cells from `START`, which fill a box of `WIDTH` by
`HEIGHT`, under the symmetry `TURN`, at (X, Y), in `COLOUR` unless that is negative, and only on
pixels whose colour is in the mask `OVER`. First it erases the row's entity wherever the colour
beneath is in the mask `ERASE`."""

ANY_COLOUR = (1 << COLOUR_COUNT) - 1
WRONG = -1


class Brush(NamedTuple):
    """One stroke for each row, (rows, 10), and the pool of cells that they point into."""

    strokes: Ints
    cells: Ints


@inner
def _dab(stroke: Ints, cells: Ints, i: int, canvas: Frame) -> tuple[int, int, int]:
    """The x, y and colour of one cell of a stroke; the colour is -1 if it leaves no mark."""
    dx, dy, turn = cells[i, 0] + 0, cells[i, 1] + 0, stroke[TURN]
    dx = stroke[WIDTH] - 1 - dx if turn & 1 else dx
    dy = stroke[HEIGHT] - 1 - dy if turn & 2 else dy
    x, y = (stroke[X] + dy, stroke[Y] + dx) if turn & 4 else (stroke[X] + dx, stroke[Y] + dy)
    if not (0 <= x < SIDE and 0 <= y < SIDE and stroke[OVER] >> canvas[y, x] & 1):
        return 0, 0, -1
    return x, y, cells[i, 2] if stroke[COLOUR] < 0 else stroke[COLOUR]


@inner
def _erase(table: Table, index: int, mask: int, out: Ints) -> None:
    row = table.entities[index]
    canvas, backdrop = table.images[row[c.STEP], t.CANVAS], table.images[row[c.STEP], t.BACKDROP]
    ground = ground_colour(
        backdrop, row[c.X], row[c.Y], row[c.WIDTH], row[c.HEIGHT], row[c.COLOURS], 0
    )
    for i in range(row[c.START], row[c.START] + row[c.AREA]):
        x, y = row[c.X] + table.cells[i, 0], row[c.Y] + table.cells[i, 1]
        if 0 <= x < SIDE and 0 <= y < SIDE and canvas[y, x] == table.cells[i, 2]:
            beneath = backdrop[y, x] if row[c.LAYER] else ground
            if mask >> beneath & 1:
                out[y, x] = beneath


@kernel
def paint(table: Table, rows: Ints, brush: Brush, erasing: bool, out: Frame) -> None:
    """Carry out either the erasing or the drawing of each stroke, onto `out`."""
    for k in range(len(rows)):
        stroke = brush.strokes[k]
        if erasing:
            if stroke[ERASE]:
                _erase(table, rows[k], stroke[ERASE], out)
            continue
        canvas = table.images[table.entities[rows[k], c.STEP], t.CANVAS]
        for i in range(stroke[START], stroke[START] + stroke[COUNT]):
            x, y, colour = _dab(stroke, brush.cells, i, canvas)
            if colour >= 0:
                out[y, x] = colour


@inner
def _judge_erasing(table: Table, index: int, stroke: Ints, cells: Ints, truth: Frame) -> int:
    row = table.entities[index]
    canvas = table.images[row[c.STEP], t.CANVAS]
    erased = np.full((SIDE, SIDE), COLOUR_COUNT, np.uint8)
    _erase(table, index, stroke[ERASE], erased)
    for i in range(stroke[START], stroke[START] + stroke[COUNT]):
        x, y, colour = _dab(stroke, cells, i, canvas)
        if colour >= 0:
            erased[y, x] = COLOUR_COUNT
    gain = 0
    for y in range(max(row[c.Y], 0), min(row[c.Y] + row[c.HEIGHT], SIDE)):
        for x in range(max(row[c.X], 0), min(row[c.X] + row[c.WIDTH], SIDE)):
            if erased[y, x] != COLOUR_COUNT:
                if erased[y, x] != truth[y, x]:
                    return WRONG
                gain += truth[y, x] != canvas[y, x]
    return gain


@kernel
def judge(table: Table, rows: Ints, brush: Brush, truths: Frame) -> Ints:
    """For each stroke: `WRONG` if any pixel contradicts its step's truth, else those it mends."""
    gains = np.zeros(len(rows), np.int32)
    for k in range(len(rows)):
        stroke, step = brush.strokes[k], table.entities[rows[k], c.STEP]
        canvas, truth = table.images[step, t.CANVAS], truths[step]
        for i in range(stroke[START], stroke[START] + stroke[COUNT]):
            x, y, colour = _dab(stroke, brush.cells, i, canvas)
            if colour >= 0 and colour != truth[y, x]:
                gains[k] = WRONG
                break
            gains[k] += colour >= 0 and colour != canvas[y, x]
        if stroke[ERASE] and gains[k] != WRONG:
            erased = _judge_erasing(table, rows[k], stroke, brush.cells, truth)
            gains[k] = WRONG if erased == WRONG else gains[k] + erased
    return gains
