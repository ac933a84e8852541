"""What a condition can ask of a thing, and of the pixels near it.

A new kind of condition is one definition here, or in `step_terms`. If it takes no arguments,
selector search uses it at once; otherwise `learning.vocabulary` says with which arguments to try.
"""

from .. import table as t
from ..grids import LONGEST_SIDE
from ..table import Table
from . import probes
from .expressions import A_COLOUR, Type, primitive

A_REACH = range(-LONGEST_SIDE, LONGEST_SIDE + 1)

# The thing itself


@primitive(Type.COLOURS, 1, "colours")
def colours(table: Table, it: int) -> int:
    """Every colour of the thing."""
    return probes.own_colours(table, table.things[it])


@primitive(Type.LOOK, 3, "look")
def look(table: Table, it: int) -> int:
    """Its picture, at any scale of the lattice."""
    return table.things[it].look


@primitive(Type.SHAPE, 3.5, "shape")
def shape(table: Table, it: int) -> int:
    """Its picture without the colours."""
    return table.things[it].shape


@primitive(Type.NUMBER, 4.5, "width")
def width(table: Table, it: int) -> int:
    """In pixels."""
    return table.things[it].width


@primitive(Type.NUMBER, 4.5, "height")
def height(table: Table, it: int) -> int:
    """In pixels."""
    return table.things[it].height


@primitive(Type.NUMBER, 4.5, "area")
def area(table: Table, it: int) -> int:
    """How many pixels it has."""
    return table.things[it].area


@primitive(Type.NUMBER, 3.2, "count of cells")
def size(table: Table, it: int) -> int:
    """How many whole cells its pixels come to."""
    return table.things[it].area // table.pitch**2


@primitive(Type.NUMBER, -0.1, "{} in cells", Type.NUMBER)
def in_cells(table: Table, _: int, pixels: int) -> int:
    """A number of pixels as the nearest number of cells."""
    return t.sign(pixels) * ((2 * abs(pixels) + table.pitch) // (2 * table.pitch))


@primitive(Type.NUMBER, 6, "left edge")
def x(table: Table, it: int) -> int:
    """Its first column."""
    return table.things[it].x


@primitive(Type.NUMBER, 6, "top edge")
def y(table: Table, it: int) -> int:
    """Its first row."""
    return table.things[it].y


@primitive(Type.NUMBER, 6, "right edge")
def right(table: Table, it: int) -> int:
    """One past its last column."""
    return table.things[it].x + table.things[it].width


@primitive(Type.NUMBER, 6, "bottom edge")
def bottom(table: Table, it: int) -> int:
    """One past its last row."""
    return table.things[it].y + table.things[it].height


@primitive(Type.PLACE, 6, "place")
def place(table: Table, it: int) -> int:
    """Its top left pixel."""
    return t.pack(table.things[it].x, table.things[it].y)


@primitive(Type.FLAG, 1, "the board")
def is_board(table: Table, it: int) -> int:
    """The board as a whole, which scrolls, rewinds, wins and loses."""
    return table.things[it].kind == t.BOARD


@primitive(Type.FLAG, 1, "the clicked cell")
def is_point(table: Table, it: int) -> int:
    """The cell under the click, whatever it belongs to."""
    return table.things[it].kind == t.POINT and table.click_x >= 0


@primitive(Type.FLAG, 4, "a part of a mover")
def is_part(table: Table, it: int) -> int:
    """One colour of a mover that has several."""
    return table.things[it].kind == t.PART


@primitive(Type.FLAG, 5, "a mover")
def has_moved(table: Table, it: int) -> int:
    """It has moved on this board, or looks like something that moves."""
    return table.things[it].layer > 0


@primitive(Type.FLAG, 1.5, "moving")
def moving(table: Table, it: int) -> int:
    """It has moved in this very step. Laws of motion cannot see this."""
    return table.stage > 0 and (table.things[it].dx != 0 or table.things[it].dy != 0)


@primitive(Type.PLACE, 5.5, "last move", reads=(t.VELOCITY,))
def velocity(table: Table, it: int) -> int:
    """Its last move, in pixels."""
    return t.pack(table.things[it].velocity_x, table.things[it].velocity_y)


@primitive(Type.NUMBER, 5, "starting column", reads=(t.HOME,))
def home_x(table: Table, it: int) -> int:
    """The column in which it first stood, which tells twins apart wherever they go."""
    return table.things[it].home_x


@primitive(Type.NUMBER, 5.1, "starting row", reads=(t.HOME,))
def home_y(table: Table, it: int) -> int:
    """The row in which it first stood."""
    return table.things[it].home_y


@primitive(Type.FLAG, 5.5, "leaving home", reads=(t.HOME, t.VELOCITY))
def leaving_home(table: Table, it: int) -> int:
    """Its last move began where it first stood."""
    thing = table.things[it]
    back = thing.x - thing.velocity_x == thing.home_x and thing.y - thing.velocity_y == thing.home_y
    return back and thing.has_moved != 0


@primitive(Type.FLAG, 5, "lately changed", reads=tuple(range(t.CHANGE_LEFT, t.CHANGE_BOTTOM + 1)))
def just_changed(table: Table, it: int) -> int:
    """It lies where the board last changed."""
    thing, hidden = table.things[it], table.hidden
    across = hidden[t.CHANGE_LEFT] < thing.x + thing.width and thing.x < hidden[t.CHANGE_RIGHT]
    down = hidden[t.CHANGE_TOP] < thing.y + thing.height and thing.y < hidden[t.CHANGE_BOTTOM]
    return across and down


@primitive(Type.NUMBER, 6, "count of twins towards ({}, {})", int, int)
def twins_towards(table: Table, it: int, wx: int, wy: int) -> int:
    """How many things that look the same lie further that way: 0 for the last of a row."""
    own, count = table.things[it], 0
    for row in range(1, table.count):
        other = table.things[row]
        count += other.look == own.look and wx * (other.x - own.x) + wy * (other.y - own.y) > 0
    return count


@primitive(Type.FLAG, 0.5, "clicked")
def clicked(table: Table, it: int) -> int:
    """The click falls in its box, or on the ground up to two pixels away."""
    return t.holds(table.things[it], table.click_x, table.click_y) or it == table.aimed > 0


@primitive(Type.FLAG, 3.8, "selected", reads=(t.SELECTION_X, t.SELECTION_Y))
def selected(table: Table, it: int) -> int:
    """The last click that changed the board fell in its box."""
    return t.holds(table.things[it], table.hidden[t.SELECTION_X], table.hidden[t.SELECTION_Y])


@primitive(Type.FLAG, 5, "under the last click", reads=(t.CLICK_X, t.CLICK_Y))
def clicked_last(table: Table, it: int) -> int:
    """The click before this action fell in its box."""
    return t.holds(table.things[it], table.hidden[t.CLICK_X], table.hidden[t.CLICK_Y])


# Pixels nearby


@primitive(Type.COLOURS, 3.8, "surrounding colours")
def around(table: Table, it: int) -> int:
    """The colours just outside its box."""
    return probes.box_colours(table, table.things[it], 1, 1, 1, 1)


@primitive(Type.COLOURS, 6, "the colours within ({}, {}) pixels", A_REACH, A_REACH)
def towards(table: Table, it: int, dx: int, dy: int) -> int:
    """The colours in line with its box, out to that distance."""
    thing = table.things[it]
    return probes.box_colours(table, thing, max(-dx, 0), max(-dy, 0), max(dx, 0), max(dy, 0))


@primitive(Type.COLOURS, 4, "ground colours")
def beneath(table: Table, it: int) -> int:
    """The backdrop's colours where it stands."""
    return probes.footprint(table, table.things[it], table.backdrop)


@primitive(Type.COLOURS, 3, "visible colours")
def shown(table: Table, it: int) -> int:
    """The colours to be seen where it stands: its own, and those of whatever covers it."""
    return probes.footprint(table, table.things[it], table.canvas)


@primitive(Type.COLOURS, 4, "the colours stepped on")
def shown_before(table: Table, it: int) -> int:
    """The colours that were to be seen where it stands, before this step's moves."""
    return probes.footprint(table, table.things[it], table.before)


@primitive(Type.COLOURS, 6, "the colours of the movers in its place")
def company(table: Table, it: int) -> int:
    """The colours of the other movers whose boxes overlap its own, above it or beneath."""
    own, found = table.things[it], 0
    for row in range(1, table.count if it else 0):
        other = table.things[row]
        if other.kind == t.MOVER and other.layer != own.layer and t.gap(own, other) < 0:
            found |= probes.own_colours(table, other)
    return found


@primitive(Type.COLOURS, 0, "the colours met in moving {}", Type.VECTOR)
def at(table: Table, it: int, vector: int) -> int:
    """The colours that it would newly cover if it were displaced so."""
    return probes.entered(table, table.things[it], vector, False)


@primitive(Type.COLOURS, 0.5, "the colours crossed in moving {}", Type.VECTOR)
def along(table: Table, it: int, vector: int) -> int:
    """The colours that it would cross or cover if it were displaced so."""
    return probes.entered(table, table.things[it], vector, True)


@primitive(Type.COLOURS, 1, "the colours past any {} in moving {}", A_COLOUR, Type.VECTOR)
def past(table: Table, it: int, load: int, vector: int) -> int:
    """The colours at the first step that is free of a colour: what a row of loads would meet."""
    thing, word, reach = table.things[it], table.word, vector
    table.word = (load + 1) // t.WORD
    while probes.entered(table, thing, reach, False) & t.bit(table, load):
        reach += vector
    table.word = word
    return probes.entered(table, thing, reach, False)


@primitive(Type.COLOURS, 1, "the colours past one {} in moving {}", A_COLOUR, Type.VECTOR)
def past_one(table: Table, it: int, load: int, vector: int) -> int:
    """The colours at the first step, or at the second if the first has a colour."""
    thing, word = table.things[it], table.word
    table.word = (load + 1) // t.WORD
    loaded = probes.entered(table, thing, vector, False) & t.bit(table, load) != 0
    table.word = word
    return probes.entered(table, thing, vector * (1 + loaded), False)
