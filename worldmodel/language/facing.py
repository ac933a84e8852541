"""Words for a thing that faces a way, and for the cell ahead of the player."""

from .. import table as t
from ..grids import EDGE
from ..table import Table
from . import drawing
from .expressions import Type, primitive
from .vectors import A_TURN

_LAST_ARROW = (t.FACING_X, t.FACING_Y)


@primitive(Type.VECTOR, 0.3, "{} ahead", Type.LENGTH, reads=_LAST_ARROW)
def ahead(table: Table, it: int, length: int) -> int:
    """A length in the direction that it faces."""
    return t.facing(table, table.things[it]) * length


@primitive(Type.FLAG, 1, "the cell ahead", reads=_LAST_ARROW)
def is_ahead(table: Table, it: int) -> int:
    """The cell that the player faces after this step's moves, whatever it belongs to."""
    return table.things[it].kind == t.POINT and table.click_x < 0


@primitive(Type.COLOUR, 6, "the colour ahead", reads=_LAST_ARROW)
def colour_ahead(table: Table, _: int) -> int:
    """The colour of the cell that the player faces."""
    avatar = table.things[table.avatar]
    dx, dy = t.unpack(t.facing(table, avatar))
    x, y = avatar.x + dx * avatar.width, avatar.y + dy * avatar.height
    return t.colour_at(table, table.canvas, x, y) if dx or dy else EDGE


@primitive(Type.PAINT, 0, "turns to its {}", A_TURN)
def veer(table: Table, it: int, turn: int) -> int:
    """Give it the value that faces that way, and that has most channels in common with its own."""
    thing = table.things[it]
    dx, dy = t.unpack(table.facings[thing.colour] * (it > 0))
    for _ in range(turn + 1):
        dx, dy = dy, -dx
    best, most = EDGE, -1
    for value in range(table.facing_count if dx or dy else 0):
        if table.facings[value] == t.pack(dx, dy):
            shared = 0
            for k in range(table.channels):
                shared += table.cells[value, k] == table.cells[thing.colour, k]
            if shared > most:
                best, most = value, shared
    drawing.imprint(table, thing, 0, 0, best, thing.colour + 0)
    return 0
