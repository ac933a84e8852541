"""Words for other things, and for how a thing stands to them. The board's row stands for none."""

from .. import table as t
from ..grids import LONGEST_SIDE
from ..table import Table
from . import probes
from .expressions import A_COLOUR, Type, primitive

FAR = 2 * LONGEST_SIDE - 1
"""The distance to a thing that is not there."""
AN_AXIS = ("across", "down")


@primitive(Type.THING, 0, "the clicked thing")
def the_clicked(table: Table, _: int) -> int:
    """The smallest thing under the click."""
    return table.clicked


@primitive(Type.THING, 0.5, "the clicked figure")
def the_clicked_figure(table: Table, _: int) -> int:
    """The largest figure under the click, which may have several colours."""
    return table.clicked_whole


@primitive(Type.THING, 3, "the selection", reads=(t.SELECTION_X, t.SELECTION_Y))
def the_selection(table: Table, _: int) -> int:
    """The thing under the last click that changed the board."""
    return table.selected


@primitive(Type.THING, 3.5, "the picked thing", reads=(t.PICK_X, t.PICK_Y))
def the_picked(table: Table, _: int) -> int:
    """The figure under the last click on one that changed nothing."""
    return table.picked


@primitive(Type.THING, 2, "the player")
def the_avatar(table: Table, _: int) -> int:
    """The mover that follows the arrow keys."""
    return table.avatar


@primitive(Type.THING, 5, "the neighbour towards ({}, {})", int, int)
def the_neighbour(table: Table, it: int, wx: int, wy: int) -> int:
    """The nearest figure in line that way, or anywhere for (0, 0)."""
    return probes.nearest(table, it, wx, wy, False)


@primitive(Type.THING, 1.5, "the twin towards ({}, {})", int, int)
def the_twin(table: Table, it: int, wx: int, wy: int) -> int:
    """The nearest thing of the same shape in line that way, or anywhere for (0, 0)."""
    return probes.nearest(table, it, wx, wy, True)


@primitive(Type.THING, 2, "the nearest {} thing", A_COLOUR)
def the_nearest(table: Table, it: int, colour: int) -> int:
    """The nearest other figure that has a colour."""
    own, best, least = table.things[it], 0, FAR
    for row in range(1, table.count):
        other = table.things[row]
        if other.colours & t.folded(colour) and probes.is_figure(table, other):
            dx, dy = probes.between(own, other)
            if abs(dx) + abs(dy) < least and not probes.are_one(own, other):
                best, least = row, abs(dx) + abs(dy)
    return best


@primitive(Type.THING, 1, "the thing met in moving {}", Type.VECTOR)
def the_met(table: Table, it: int, vector: int) -> int:
    """The smallest other figure whose box would hold its centre if it were displaced so."""
    own, best = table.things[it], 0
    dx, dy = t.unpack(vector)
    for row in range(1, table.count):
        other = table.things[row]
        there = t.holds(other, own.x + own.width // 2 + dx, own.y + own.height // 2 + dy)
        smaller = not best or other.area < table.things[best].area
        if there and smaller and probes.is_figure(table, other) and not probes.are_one(own, other):
            best = row
    return best


@primitive(Type.THING, 1, "partner")
def partner(table: Table, it: int) -> int:
    """The first other thing that looks the same."""
    own = table.things[it]
    for row in range(1, table.count if it else 0):
        if table.things[row].look == own.look and not probes.are_one(own, table.things[row]):
            return row
    return 0


@primitive(None, 0, "{}'s {}", Type.THING, None)
def of(table: Table, _: int, thing: int, value: int) -> int:
    """A term read off another thing."""
    return value


@primitive(Type.FLAG, 2, "{}", Type.THING)
def same_as(table: Table, it: int, thing: int) -> int:
    """It is that thing."""
    return it == thing


@primitive(Type.FLAG, 4, "sharing a colour with {}", Type.THING)
def shares_colour(table: Table, it: int, thing: int) -> int:
    """It has a colour in common with that thing."""
    return table.things[it].colours & table.things[thing].colours != 0


@primitive(Type.FLAG, 3, "touching {}", Type.THING)
def touching(table: Table, it: int, thing: int) -> int:
    """Its box overlaps that thing's, or shares a side with it."""
    a, b = table.things[it], table.things[thing]
    across = max(a.x - b.x - b.width, b.x - a.x - a.width)
    down = max(a.y - b.y - b.height, b.y - a.y - a.height)
    return thing > 0 and it != thing and max(across, down) <= 0 and min(across, down) < 0


@primitive(Type.FLAG, 3, "overlapping {}", Type.THING)
def overlapping(table: Table, it: int, thing: int) -> int:
    """Its box overlaps that thing's."""
    return thing > 0 and it != thing and t.gap(table.things[it], table.things[thing]) < 0


@primitive(Type.FLAG, 4, "in line with {}", Type.THING)
def in_line(table: Table, it: int, thing: int) -> int:
    """Its centre shares a row or a column with that thing's."""
    dx, dy = probes.between(table.things[it], table.things[thing])
    return thing > 0 and (dx == 0 or dy == 0)


@primitive(Type.NUMBER, 4, "offset {1} to {0}", Type.THING, AN_AXIS)
def offset(table: Table, it: int, thing: int, axis: int) -> int:
    """Pixels from its centre to that thing's, along one axis."""
    dx, dy = probes.between(table.things[it], table.things[thing])
    return (dy if axis else dx) if thing else FAR


@primitive(Type.PLACE, 5.5, "bearing to {}", Type.THING)
def bearing(table: Table, it: int, thing: int) -> int:
    """Pixels from its centre to that thing's."""
    dx, dy = probes.between(table.things[it], table.things[thing])
    return t.pack(dx, dy) if thing else t.pack(FAR, FAR)


@primitive(Type.NUMBER, 3.5, "distance to {}", Type.THING)
def distance(table: Table, it: int, thing: int) -> int:
    """Pixels across and down, added up, from its centre to that thing's."""
    dx, dy = probes.between(table.things[it], table.things[thing])
    return abs(dx) + abs(dy) if thing else FAR


@primitive(Type.NUMBER, 4.5, "gap to {}", Type.THING)
def gap(table: Table, it: int, thing: int) -> int:
    """Pixels between its box and that thing's."""
    return max(t.gap(table.things[it], table.things[thing]), 0) if thing else FAR


@primitive(Type.FLAG, 2.5, "passed over by {}", Type.THING)
def passed(table: Table, it: int, thing: int) -> int:
    """That thing has come over its box, or onto it, in this step's move."""
    own, other = table.things[it], table.things[thing]
    if not (table.stage and (other.dx or other.dy)) or probes.are_one(own, other):
        return 0
    left, top = other.x - max(other.dx, 0), other.y - max(other.dy, 0)
    across = left < own.x + own.width and own.x < left + other.width + abs(other.dx)
    return across and top < own.y + own.height and own.y < top + other.height + abs(other.dy)
