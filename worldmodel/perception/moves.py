"""Giving a row of the table its true move, and noting the pixels that the move explains."""

from .. import table as t
from ..compiled import inner, kernel
from ..table import Table, Thing
from ..workspace import Space

SETTLED, PENDING, SEARCHED = range(3)
"""What `law` says of a row while it is tracked."""


@inner
def explain_pixels(space: Space, thing: Thing, dx: int, dy: int, known: int) -> None:
    table = space.table
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        y, left = thing.y + run.y + dy, thing.x + run.x + dx
        for x in range(left, left + run.length):
            if t.on_frame(table, x, y):
                space.loose[y, x] = max(space.loose[y, x], known)


@inner
def _shares_pixels(table: Table, thing: Thing) -> bool:
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            if t.colour_at(table, table.marks, x, thing.y + run.y) > 0:
                return True
    return False


@inner
def settle(table: Table, row: int, dx: int, dy: int) -> None:
    """Give a row its move. Smaller rows with pixels of it ride along, and larger ones stay."""
    thing = table.things[row]
    t.mark(table, thing, 1)
    for other_row in range(1, table.count):
        other = table.things[other_row]
        near = other.layer == thing.layer and t.gap(thing, other) < 0 and other.kind != t.POINT
        if near and other.area <= table.largest and _shares_pixels(table, other):
            riding = other.area < thing.area
            other.law, other.riding, other.dx, other.dy = SETTLED, riding, dx * riding, dy * riding
    t.mark(table, thing, 0)
    thing.law, thing.riding, thing.dx, thing.dy = SETTLED, 0, dx, dy


@kernel
def settle_guesses(table: Table) -> None:
    """Take the theory's moves as true, the largest thing's first."""
    while True:
        best = 0
        for row in range(1, table.count):
            thing = table.things[row]
            if thing.law and (not best or thing.area > table.things[best].area):
                best = row
        if not best:
            return
        settle(table, best, table.things[best].dx + 0, table.things[best].dy + 0)
