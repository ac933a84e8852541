"""Words that give a displacement in pixels, and those that give a length or a colour."""

from typing import Any

from .. import table as t
from ..grids import LONGEST_SIDE
from ..table import Table
from . import probes
from .expressions import A_COLOUR, Type, primitive
from .values import Colours, Currents

A_LENGTH = range(-2 * LONGEST_SIDE, 2 * LONGEST_SIDE + 1)
A_FACTOR = range(-8, 9)
AN_ORDER = (
    "the longer way first",
    "across first",
    "down first",
    "the longer way first, or else down",
)
A_REACH = ("all the way", "stopping short")
A_TURN = ("left", "back", "right")
A_SIDE = ("left", "right")


@primitive(Type.LENGTH, 0, "{} cell(s)", A_LENGTH)
def cells(table: Table, _: int, count: int) -> int:
    """A length that keeps to the board's scale."""
    return count * table.pitch


@primitive(Type.LENGTH, 0.4, "{} pixel(s)", A_LENGTH)
def pixels(table: Table, _: int, count: int) -> int:
    """A length at any scale."""
    return count


@primitive(Type.VECTOR, 1.5, "({}, {}) cells", A_LENGTH, A_LENGTH)
def by_cells(table: Table, _: int, dx: int, dy: int) -> int:
    """A constant, across and down, that keeps to the board's scale."""
    return t.pack(dx, dy) * table.pitch


@primitive(Type.VECTOR, 1.6, "({}, {}) pixels", A_LENGTH, A_LENGTH)
def by(table: Table, _: int, dx: int, dy: int) -> int:
    """A constant, across and down."""
    return t.pack(dx, dy)


@primitive(Type.VECTOR, 0.5, "{} along the arrow", Type.LENGTH)
def arrow(table: Table, _: int, length: int) -> int:
    """A length in the arrow key's direction."""
    return t.pack(table.heading_x, table.heading_y) * length


@primitive(Type.VECTOR, 1.2, "its own size along the arrow")
def stride(table: Table, it: int) -> int:
    """Its width or height, in the arrow key's direction."""
    thing = table.things[it]
    return t.pack(table.heading_x * thing.width, table.heading_y * thing.height)


@primitive(Type.VECTOR, 3, "{} along the last arrow", Type.LENGTH, reads=(t.FACING_X, t.FACING_Y))
def onward(table: Table, _: int, length: int) -> int:
    """A length in the direction of the last arrow key before this action."""
    return t.pack(table.hidden[t.FACING_X], table.hidden[t.FACING_Y]) * length


@primitive(Type.VECTOR, 2, "as it last moved", reads=(t.VELOCITY,))
def momentum(table: Table, it: int) -> int:
    """The heading that it has kept since its last move."""
    return t.pack(table.things[it].velocity_x, table.things[it].velocity_y)


@primitive(Type.VECTOR, 0.2, "as it is pushed")
def push(table: Table, it: int) -> int:
    """The move of another thing that runs into it in this step."""
    own = table.things[it]
    for row in range(1, table.count if 0 < own.area <= table.largest else 0):
        other = table.things[row]
        pushes = (other.dx or other.dy) and not other.riding and not probes.are_one(own, other)
        if pushes and probes.runs_into(table, other, own):
            return t.pack(other.dx, other.dy)
    return 0


@primitive(Type.VECTOR, -0.5, "along with {}", Type.THING)
def motion_of(table: Table, it: int, thing: int) -> int:
    """Another thing's move in this step, as when it carries this one."""
    other = table.things[thing]
    same = not thing or (it and probes.are_one(table.things[it], other))
    return 0 if same else t.pack(other.dx, other.dy)


@primitive(Type.VECTOR, 1, "back to where it started", reads=(t.HOME,))
def to_home(table: Table, it: int) -> int:
    """Back to where it first stood."""
    thing = table.things[it]
    return t.pack(thing.home_x - thing.x, thing.home_y - thing.y)


@primitive(Type.VECTOR, 2.5, "to the pixel ({}, {})", A_LENGTH, A_LENGTH)
def to(table: Table, it: int, x: int, y: int) -> int:
    """Its corner to a fixed place."""
    return t.pack(x - table.things[it].x, y - table.things[it].y)


@primitive(Type.VECTOR, 0.5, "to the click")
def to_click(table: Table, it: int) -> int:
    """Its centre to the clicked pixel."""
    thing = table.things[it]
    dx, dy = table.click_x - thing.x - thing.width // 2, table.click_y - thing.y - thing.height // 2
    return t.pack(dx, dy) if table.click_x >= 0 else 0


@primitive(Type.VECTOR, 0.7, "onto {}", Type.THING)
def onto(table: Table, it: int, thing: int) -> int:
    """Its centre to another thing's."""
    dx, dy = probes.between(table.things[it], table.things[thing])
    return t.pack(dx, dy) if thing else 0


@primitive(Type.VECTOR, 0, "to keep its centre")
def centred(table: Table, it: int) -> int:
    """The shift that keeps its centre in place when it is turned by a quarter."""
    excess = table.things[it].width - table.things[it].height
    half = t.sign(excess) * (abs(excess) // 2)
    return t.pack(half, -half)


@primitive(Type.VECTOR, 2, "{1} towards {0}, {2}", Type.THING, Type.LENGTH, AN_ORDER)
def chase(table: Table, it: int, thing: int, length: int, order: int) -> int:
    """A step towards another thing, along one axis."""
    dx, dy = probes.between(table.things[it], table.things[thing])
    return probes.step_towards(dx, dy, order) * length * (thing > 0)


@primitive(Type.VECTOR, 2, "{1} after {0}, {2}, {3}", Type.THING, Type.LENGTH, AN_ORDER, A_REACH)
def pursue(table: Table, it: int, thing: int, length: int, order: int, short: int) -> int:
    """A step, along one axis, towards where another thing goes in this step."""
    other = table.things[thing]
    dx, dy = probes.between(table.things[it], other)
    dx, dy = dx + other.dx, dy + other.dy
    stops = not thing or thing == it or (short and abs(dx) + abs(dy) <= length)
    return 0 if stops else probes.step_towards(dx, dy, order) * length


@primitive(Type.VECTOR, 1.5, "{},? times {}", Type.VECTOR, A_FACTOR)
def times(table: Table, _: int, vector: int, factor: int) -> int:
    """A multiple of a vector."""
    return vector * factor


@primitive(Type.VECTOR, 1.5, "{},? divided by {}", Type.VECTOR, range(1, 9))
def fraction(table: Table, _: int, vector: int, parts: int) -> int:
    """A share of a vector, rounded down."""
    dx, dy = t.unpack(vector)
    return t.pack(dx // parts, dy // parts)


@primitive(Type.VECTOR, 1, "{} and then {}", Type.VECTOR, Type.VECTOR)
def plus(table: Table, _: int, first: int, second: int) -> int:
    """One displacement after another."""
    return first + second


@primitive(Type.VECTOR, 1, "{},? times {} across and {} down", Type.VECTOR, A_FACTOR, A_FACTOR)
def scaled(table: Table, _: int, vector: int, across: int, down: int) -> int:
    """A vector with each axis scaled apart: mirrored, or kept to one axis."""
    dx, dy = t.unpack(vector)
    return t.pack(dx * across, dy * down)


@primitive(Type.VECTOR, 2, "{},? veering {}", Type.VECTOR, A_SIDE)
def turned(table: Table, _: int, vector: int, side: int) -> int:
    """A vector turned by a quarter."""
    dx, dy = t.unpack(vector)
    return t.pack(-dy, dx) if side else t.pack(dy, -dx)


@primitive(Type.VECTOR, 0.5, "{},? wrapping round the frame", Type.VECTOR)
def wrapped(table: Table, it: int, vector: int) -> int:
    """A vector that comes in at one side of the frame if it leaves by the other."""
    thing = table.things[it]
    dx, dy = t.unpack(vector)
    return t.pack((thing.x + dx) % table.width - thing.x, (thing.y + dy) % table.height - thing.y)


@primitive(Type.VECTOR, 1, "{} again and again over {}", Type.VECTOR, Colours)
def slide(table: Table, it: int, step: int, floor: Any) -> int:
    """As many steps as lead over nothing but those colours."""
    total = 0
    for _ in range(LONGEST_SIDE if step else 0):
        if not probes.enters_only(table, table.things[it], total + step, floor):
            break
        total += step
    return total


@primitive(
    Type.VECTOR,
    -0.7,
    "on patrol,? at first {0},? turning {2} at {1}",
    *(Type.VECTOR, Colours, A_TURN),
    reads=(t.VELOCITY,),
)
def patrol(table: Table, it: int, first: int, walls: Any, turn: int) -> int:
    """Its last move again, or a first one, turned until it meets none of those colours. For a first
    move of 0 cells it sets out only if just one way is open."""
    thing, found, count, word = table.things[it], 0, 0, table.word
    step = t.pack(thing.velocity_x, thing.velocity_y) or first
    dx, dy = t.unpack(step or t.pack(thing.width + 0, 0))
    for _ in range(4):
        met = 0
        for each in range(table.words):
            table.word = each
            met |= probes.entered(table, thing, t.pack(dx, dy), False) & walls[each]
        if not met:
            found, count = found or t.pack(dx, dy), count + 1
        for _ in range(turn + 1 if step else 1):
            dx, dy = dy, -dx
    table.word = word
    return found if step or count == 1 else 0


@primitive(
    Type.VECTOR,
    0.7,
    "{0} over {1},? and is then carried {3} {2}",
    *(Type.VECTOR, Colours, Currents, ("one step", "on and on")),
)
def carried(table: Table, it: int, step: int, floor: Any, currents: Any, far: int) -> int:
    """A step, and then as long a step each time that the ground carries it, as belts and ice do.
    No step is taken that leads over other colours than those."""
    thing = table.things[it]
    dx, dy = t.unpack(step)
    length = abs(dx + dy) or thing.width + 0
    total = last = step if probes.enters_only(table, thing, step, floor) else 0
    for _ in range(LONGEST_SIDE if far else 1):
        x, y = t.unpack(t.pack(thing.x + thing.width // 2, thing.y + thing.height // 2) + total)
        ground, way = t.colour_at(table, table.backdrop, x, y), 0
        for k in range(1, 1 + 2 * currents[0], 2):
            way = (currents[k + 1] * length or last) if currents[k] == ground else way
        if not (way and probes.enters_only(table, thing, total + way, floor)):
            break
        total, last = total + way, way
    return total


@primitive(Type.COLOUR, 0, "{}", A_COLOUR)
def colour(table: Table, _: int, value: int) -> int:
    """A constant."""
    return value


@primitive(Type.COLOUR, 1, "the main colour of {}", Type.THING)
def colour_of(table: Table, _: int, thing: int) -> int:
    """Another thing's commonest colour."""
    return table.things[thing].colour if thing else -1


@primitive(Type.COLOUR, 0.8, "the colour that it has stepped on")
def colour_under(table: Table, it: int) -> int:
    """The colour that was at its centre before this step's moves."""
    thing = table.things[it]
    return t.colour_at(table, table.before, thing.x + thing.width // 2, thing.y + thing.height // 2)


@primitive(Type.COLOUR, 1, "the colour met in moving {}", Type.VECTOR)
def colour_met(table: Table, it: int, vector: int) -> int:
    """The colour that its centre would come onto if it were displaced so."""
    thing = table.things[it]
    x, y = t.unpack(t.pack(thing.x + thing.width // 2, thing.y + thing.height // 2) + vector)
    return t.colour_at(table, table.canvas, x, y)
