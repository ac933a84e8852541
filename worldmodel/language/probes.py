"""Compiled loops behind the words that look at pixels and at other things."""

from typing import Any

from .. import table as t
from ..compiled import inner
from ..grids import EDGE
from ..table import Image, Table, Thing, bit

FIGURES = 1 << t.BLOB | 1 << t.CELL | 1 << t.MOVER
LONGEST_SWEEP = 16
"""A longer move that is not along an axis is a jump, which crosses nothing."""


@inner
def _colours_under(table: Table, thing: Thing, image: Image, dx: int, dy: int) -> int:
    """The colours that a displaced thing would lie on, apart from marked pixels."""
    found, last = 0, EDGE
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        y, left = thing.y + run.y + dy, thing.x + run.x + dx
        if not (0 <= y < table.height and 0 <= left <= table.width - run.length):
            found |= bit(table, EDGE)
        if 0 <= y < table.height:
            for x in range(max(left, 0), min(left + run.length, table.width)):
                if image[y, x] != last and not table.marks[y, x]:
                    last = image[y, x] + 0
                    found |= bit(table, last)
    return found


@inner
def footprint(table: Table, thing: Thing, image: Image) -> int:
    """The colours that an image has where a figure stands."""
    return _colours_under(table, thing, image, 0, 0) if thing.area <= table.largest else 0


@inner
def entered(table: Table, thing: Thing, vector: int, swept: bool) -> int:
    """The colours that a figure would newly cover if displaced, or with `swept` also cross."""
    dx, dy = t.unpack(vector)
    if thing.area > table.largest or not vector:
        return 0
    length, found = max(abs(dx), abs(dy)), 0
    swept = swept and length <= (LONGEST_SWEEP if dx and dy else max(table.width, table.height))
    overlaps = swept or (abs(dx) < thing.width and abs(dy) < thing.height)
    solid = thing.area == thing.width * thing.height
    stride = min(thing.width, thing.height) if solid else 1
    if overlaps:
        t.mark(table, thing, 1)
    for part in range(length, 0 if swept else length - 1, -stride):
        across, down = dx * part // length, dy * part // length
        found |= _colours_under(table, thing, table.canvas, across, down)
    if overlaps:
        t.mark(table, thing, 0)
    return found


@inner
def enters_only(table: Table, thing: Thing, vector: int, allowed: Any) -> bool:
    """Whether a displaced figure would newly cover nothing but the colours of a stored set."""
    word, free = table.word, 0 < thing.area <= table.largest
    for each in range(table.words):
        table.word = each
        free = free and not entered(table, thing, vector, False) & ~allowed[each]
    table.word = word
    return free


@inner
def box_colours(table: Table, thing: Thing, left: int, top: int, right: int, bottom: int) -> int:
    """The colours in a figure's box grown by the given margins, outside the box itself."""
    if not 0 < thing.area <= table.largest:
        return 0
    found, x0, y0 = 0, thing.x, thing.y
    x1, y1 = x0 + thing.width, y0 + thing.height
    for y in range(max(y0 - top, -1), min(y1 + bottom, table.height + 1)):
        beside, end = y0 <= y < y1, min(x1 + right, table.width + 1)
        for x in range(max(x0 - left, -1), x0 if beside else end):
            found |= bit(table, t.colour_at(table, table.canvas, x, y))
        for x in range(x1, end if beside else x1):
            found |= bit(table, t.colour_at(table, table.canvas, x, y))
    return found


@inner
def own_colours(table: Table, thing: Thing) -> int:
    """A thing's colours."""
    if table.words == 1 or not thing.colours:
        return thing.colours * (table.word == 0)
    found = 0
    for i in range(thing.first, thing.first + thing.count):
        found |= bit(table, table.runs[i].colour)
    return found


@inner
def is_figure(table: Table, thing: Thing) -> bool:
    """Whether a thing is small, and is neither a guess at a group nor a part of a mover."""
    return thing.area <= table.largest and FIGURES >> thing.kind & 1 != 0


@inner
def nearest(table: Table, it: int, wx: int, wy: int, twins: bool) -> int:
    """The nearest figure whose box lies wholly that way and in line with the thing's, or in any
    direction for (0, 0). With `twins`, only things of its own shape count."""
    own, best, least = table.things[it], 0, 1 << 15
    for row in range(1, table.count):
        other = table.things[row]
        if not (other.shape == own.shape if twins else is_figure(table, other)):
            continue
        right, left = other.x - own.x - own.width, own.x - other.x - other.width
        below, above = other.y - own.y - own.height, own.y - other.y - other.height
        across, down = max(left, right), max(above, below)
        if wx:
            gap = (right if wx > 0 else left) if down < 0 else -1
        elif wy:
            gap = (below if wy > 0 else above) if across < 0 else -1
        else:
            gap = max(across, down)
        if 0 <= gap < least:
            best, least = row, gap
    return best


@inner
def between(a: Thing, b: Thing) -> tuple[int, int]:
    """From one thing's centre to another's."""
    return b.x - a.x + b.width // 2 - a.width // 2, b.y - a.y + b.height // 2 - a.height // 2


@inner
def are_one(a: Thing, b: Thing) -> bool:
    """Whether two rows are views of the same pixels, such as a mover and its part."""
    if a.layer != b.layer:
        return False
    inside = t.holds(a, b.x, b.y) and t.holds(a, b.x + b.width - 1, b.y + b.height - 1)
    around = t.holds(b, a.x, a.y) and t.holds(b, a.x + a.width - 1, a.y + a.height - 1)
    return a.layer > 0 or ((inside or around) and a.colours & b.colours != 0)


@inner
def runs_into(table: Table, mover: Thing, thing: Thing) -> bool:
    """Whether a thing's move takes any of its pixels into the box of another, from outside."""
    left, top = mover.x + mover.dx - thing.x, mover.y + mover.dy - thing.y
    if not (-mover.width < left < thing.width and -mover.height < top < thing.height):
        return False
    dx, dy = between(mover, thing)
    for i in range(mover.first, mover.first + mover.count * (dx * mover.dx + dy * mover.dy > 0)):
        run = table.runs[i]
        if 0 <= top + run.y < thing.height and -run.length < left + run.x < thing.width:
            return True
    return False


@inner
def step_towards(dx: int, dy: int, order: int) -> int:
    """A packed unit step along one axis of a vector, chosen as `vectors.AN_ORDER` says."""
    across = (
        abs(dx) > abs(dy) - (order == 0) if order % 3 == 0 else dx != 0 if order == 1 else dy == 0
    )
    return t.pack(t.sign(dx), 0) if across else t.pack(0, t.sign(dy))
