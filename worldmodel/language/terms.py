"""What a condition can ask about an entity, its neighbours, the click and the hidden state.

A new kind of condition is one definition here. If it takes no arguments, selector search uses it
at once; otherwise `VOCABULARY` says with which arguments to try it.
"""

import numpy as np

from .. import table as t
from ..frames import HEADINGS, SIDE, Ints, Mask
from ..perception import columns as c
from ..state import CYCLE
from ..table import Table
from . import probes
from .expressions import PRIMITIVES, Expression, Primitive, Type, pack, primitive

COMPARABLE = (Type.FLAG, Type.NUMBER, Type.TOKEN, Type.PLACE, Type.COLOURS, Type.ACTIONS)

FAR = 2 * SIDE - 1


def _attribute(name: str, gives: Type, surprise: float, column: int) -> Primitive:
    def read(table: Table, rows: Ints) -> Ints:
        return table.entities[rows, column]

    read.__name__ = name
    return primitive(gives, surprise)(read)


def _holds_point(table: Table, rows: Ints, column: int) -> Mask:
    box = table.entities[rows]
    step = table.steps[box[:, c.STEP]]
    dx, dy = step[:, column] - box[:, c.X], step[:, column + 1] - box[:, c.Y]
    return (dx >= 0) & (dx < box[:, c.WIDTH]) & (dy >= 0) & (dy < box[:, c.HEIGHT])


# The entity itself

colours = _attribute("colours", Type.COLOURS, 1, c.COLOURS)
look = _attribute("look", Type.TOKEN, 3, c.LOOK)
shape = _attribute("shape", Type.TOKEN, 3.5, c.SHAPE)
width = _attribute("width", Type.NUMBER, 4.5, c.WIDTH)
height = _attribute("height", Type.NUMBER, 4.5, c.HEIGHT)
area = _attribute("area", Type.NUMBER, 3.2, c.AREA)
x = _attribute("x", Type.NUMBER, 5.5, c.X)
y = _attribute("y", Type.NUMBER, 5.5, c.Y)


@primitive(Type.PLACE, 6)
def place(table: Table, rows: Ints) -> Ints:
    """The top left corner."""
    return pack(table.own(c.X, rows), table.own(c.Y, rows))


@primitive(Type.NUMBER, 6)
def right(table: Table, rows: Ints) -> Ints:
    """One past the last column."""
    return table.own(c.X, rows) + table.own(c.WIDTH, rows)


@primitive(Type.NUMBER, 6)
def bottom(table: Table, rows: Ints) -> Ints:
    """One past the last row."""
    return table.own(c.Y, rows) + table.own(c.HEIGHT, rows)


@primitive(Type.FLAG, 4)
def is_part(table: Table, rows: Ints) -> Mask:
    """One colour of a mover that has several."""
    return table.own(c.KIND, rows) == c.PART


@primitive(Type.FLAG, 5)
def has_moved(table: Table, rows: Ints) -> Mask:
    """Since this board began."""
    return table.own(c.LAYER, rows) > 0


@primitive(Type.FLAG, 1.5)
def moving(table: Table, rows: Ints) -> Mask:
    """In this very step; only repainting laws can see it."""
    return table.own(c.MOVED_AT, rows) > table.step(t.CLOCK, rows)


@primitive(Type.PLACE, 5)
def velocity(table: Table, rows: Ints) -> Ints:
    """The last displacement."""
    return pack(table.own(c.VELOCITY_X, rows), table.own(c.VELOCITY_Y, rows))


@primitive(Type.NUMBER, 4)
def home_x(table: Table, rows: Ints) -> Ints:
    """The column in which it first stood, which tells twins apart wherever they go."""
    return table.own(c.X, rows) + table.own(c.HOME_X, rows)


@primitive(Type.NUMBER, 4.2)
def home_y(table: Table, rows: Ints) -> Ints:
    """The row in which it first stood."""
    return table.own(c.Y, rows) + table.own(c.HOME_Y, rows)


@primitive(Type.FLAG, 4)
def leaving_home(table: Table, rows: Ints) -> Mask:
    """Whether its last move began where it first stood."""
    box = table.entities[rows]
    away = box[:, c.HOME_X : c.HOME_Y + 1] + box[:, c.VELOCITY_X : c.VELOCITY_Y + 1]
    return (box[:, c.LAYER] > 0) & ~away.any(axis=1)


@primitive(Type.FLAG, 5)
def just_changed(table: Table, rows: Ints) -> Ints:
    """Whether it took part in the board's last change."""
    return probes.differs(table, rows)


@primitive(Type.NUMBER, 5, "twins_towards({}, {})", (int, int))
def twins_towards(table: Table, rows: Ints, wx: int, wy: int) -> Ints:
    """How many entities that look the same lie further that way: 0 for the last of a row."""
    return probes.twins_before(table, rows, wx, wy)


# The click and the selection


@primitive(Type.FLAG, 0.5)
def clicked(table: Table, rows: Ints) -> Mask:
    """Whether the click falls in its box."""
    return _holds_point(table, rows, t.CLICK_X)


@primitive(Type.FLAG, 3)
def selected(table: Table, rows: Ints) -> Mask:
    """Whether the last click that changed the board fell in its box."""
    return _holds_point(table, rows, t.SELECTION_X)


@primitive(Type.FLAG, 5)
def clicked_last(table: Table, rows: Ints) -> Mask:
    """Whether the click before this action fell in its box."""
    return _holds_point(table, rows, t.LAST_CLICK_X)


# Pixels nearby


@primitive(Type.COLOURS, 4.5)
def around(table: Table, rows: Ints) -> Ints:
    """The colours just outside its box."""
    return probes.box_colours(table, rows, 1, 1, 1, 1)


@primitive(Type.COLOURS, 5.5, "towards({}, {})", (int, int))
def towards(table: Table, rows: Ints, dx: int, dy: int) -> Ints:
    """The colours in line with its box, out to that distance."""
    return probes.box_colours(table, rows, max(-dx, 0), max(-dy, 0), max(dx, 0), max(dy, 0))


@primitive(Type.COLOURS, 4)
def beneath(table: Table, rows: Ints) -> Ints:
    """The backdrop's colours where it stands."""
    return probes.footprint_colours(table, rows, t.BACKDROP)


@primitive(Type.COLOURS, 3)
def shown(table: Table, rows: Ints) -> Ints:
    """The colours to be seen where it stands: its own, and those of whatever covers it."""
    return probes.footprint_colours(table, rows, t.CANVAS)


@primitive(Type.COLOURS, 4)
def shown_before(table: Table, rows: Ints) -> Ints:
    """The colours that were to be seen there before this step's moves."""
    return probes.footprint_colours(table, rows, t.BEFORE)


@primitive(Type.COLOURS, 0, "at({})", (Type.VECTOR,))
def at(table: Table, rows: Ints, vector: Expression) -> Ints:
    """The colours that it would newly cover if it were displaced so."""
    return probes.entered_colours(table, rows, vector.evaluate(table, rows), False)


@primitive(Type.COLOURS, 0.5, "along({})", (Type.VECTOR,))
def along(table: Table, rows: Ints, vector: Expression) -> Ints:
    """The colours that it would cross or cover on that way."""
    return probes.entered_colours(table, rows, vector.evaluate(table, rows), True)


@primitive(Type.TOKEN, 8, "context({})", (range(SIDE),))
def context(table: Table, rows: Ints, margin: int) -> Ints:
    """A memorised window: its box and a margin."""
    return probes.window_digest(table, rows, margin)


# The step and the hidden state


@primitive(Type.ACTIONS, 0.5)
def action(table: Table, rows: Ints) -> Ints:
    """The action taken."""
    return 1 << table.step(t.ACTION, rows)


@primitive(Type.ACTIONS, 7)
def last_action(table: Table, rows: Ints) -> Ints:
    """The action before it."""
    return 1 << table.step(t.LAST_ACTION, rows)


@primitive(Type.ACTIONS, 7)
def last_change(table: Table, rows: Ints) -> Ints:
    """The last action that changed the board."""
    return 1 << table.step(t.LAST_CHANGE, rows)


@primitive(Type.ACTIONS, 7)
def facing(table: Table, rows: Ints) -> Ints:
    """The last arrow key."""
    return 1 << table.step(t.FACING, rows)


@primitive(Type.ACTIONS, 6)
def idle_actions(table: Table, rows: Ints) -> Ints:
    """The actions that have changed nothing since the last change that undo can take back."""
    return table.step(t.IDLE_ACTIONS, rows)


@primitive(Type.TOKEN, 8, "clock % {}", (range(1, CYCLE + 1),))
def clock_phase(table: Table, rows: Ints, period: int) -> Ints:
    """A cycle driven by every action since the board began."""
    return table.step(t.CLOCK, rows) % period


@primitive(Type.TOKEN, 7.5, "interactions % {}", (range(1, CYCLE + 1),))
def mode(table: Table, rows: Ints, period: int) -> Ints:
    """A cycle driven by ACTION5."""
    return table.step(t.INTERACTIONS, rows) % period


@primitive(Type.COLOURS, 4)
def moving_colours(table: Table, rows: Ints) -> Ints:
    """The colours of everything that moves in this step."""
    return probes.colour_census(table, rows, True)


@primitive(Type.COLOURS, 7)
def board_colours(table: Table, rows: Ints) -> Ints:
    """Every colour on the board."""
    return probes.colour_census(table, rows, False)


@primitive(Type.FLAG, 5)
def bar_spent(table: Table, rows: Ints) -> Ints:
    """Whether a budget bar has run out."""
    return table.step(t.BAR_SPENT, rows)


@primitive(Type.TOKEN, 6)
def level(table: Table, rows: Ints) -> Ints:
    """A fingerprint of the picture with which this board began."""
    return table.step(t.LEVEL, rows)


@primitive(Type.TOKEN, 9)
def board(table: Table, rows: Ints) -> Ints:
    """The whole board memorised, without its bars."""
    return table.step(t.BOARD, rows)


# Other entities


@primitive(Type.ENTITY, 0, "clicked")
def the_clicked(table: Table, rows: Ints) -> Ints:
    """The blob under the click: the law's focus."""
    return table.step(t.FIRST, rows) + table.step(t.CLICKED, rows)


@primitive(Type.ENTITY, 3, "selection")
def the_selection(table: Table, rows: Ints) -> Ints:
    """The blob under the last click that changed the board."""
    return table.step(t.FIRST, rows) + table.step(t.SELECTED, rows)


@primitive(Type.ENTITY, 3.5, "picked")
def the_picked(table: Table, rows: Ints) -> Ints:
    """The blob under the last click that changed nothing."""
    return table.step(t.FIRST, rows) + table.step(t.PICKED, rows)


@primitive(Type.ENTITY, 2, "pilot")
def the_pilot(table: Table, rows: Ints) -> Ints:
    """The mover that last followed an arrow key."""
    return table.step(t.FIRST, rows) + table.step(t.PILOT, rows)


@primitive(Type.ENTITY, 5, "neighbour({}, {})", (int, int))
def the_neighbour(table: Table, rows: Ints, wx: int, wy: int) -> Ints:
    """The nearest figure in line that way, or anywhere for (0, 0)."""
    return probes.neighbours(table, rows, wx, wy, False)


@primitive(Type.ENTITY, 1.5, "twin({}, {})", (int, int))
def the_twin(table: Table, rows: Ints, wx: int, wy: int) -> Ints:
    """The nearest figure of the same shape in line that way."""
    return probes.neighbours(table, rows, wx, wy, True)


@primitive(None, 0, "{}.{}", (Type.ENTITY, None))
def of(table: Table, rows: Ints, entity: Expression, term: Expression) -> Ints:
    """A term read off another entity."""
    return term.evaluate(table, entity.evaluate(table, rows).astype(np.int64))


@primitive(Type.FLAG, 2, "is({})", (Type.ENTITY,))
def same_as(table: Table, rows: Ints, entity: Expression) -> Mask:
    """Whether it is that entity."""
    return entity.evaluate(table, rows) == rows


def _gaps(table: Table, rows: Ints, entity: Expression) -> Ints:
    """(rows, 2): from centre to centre, or `FAR` where there is no such entity."""
    own, other = table.entities[rows], table.entities[entity.evaluate(table, rows)]
    gaps = other[:, : c.AREA] - own[:, : c.AREA]
    return np.where(other[:, c.AREA, None] > 0, gaps[:, :2] + gaps[:, 2:] // 2, FAR)


@primitive(Type.NUMBER, 4, "offset({}, {})", (Type.ENTITY, range(2)))
def offset(table: Table, rows: Ints, entity: Expression, axis: int) -> Ints:
    """From its centre to the other's, along x (0) or y (1)."""
    return _gaps(table, rows, entity)[:, axis]


@primitive(Type.PLACE, 4.5, "bearing({})", (Type.ENTITY,))
def bearing(table: Table, rows: Ints, entity: Expression) -> Ints:
    """From its centre to the other's."""
    return pack(*_gaps(table, rows, entity).T)


@primitive(Type.NUMBER, 3.5, "distance({})", (Type.ENTITY,))
def distance(table: Table, rows: Ints, entity: Expression) -> Ints:
    """The Manhattan distance from its centre to the other's."""
    return np.abs(_gaps(table, rows, entity)).sum(axis=1)


@primitive(Type.FLAG, 4, "in_line({})", (Type.ENTITY,))
def in_line(table: Table, rows: Ints, entity: Expression) -> Mask:
    """Whether its centre shares a row or a column with the other's."""
    return (_gaps(table, rows, entity) == 0).any(axis=1)


@primitive(Type.FLAG, 4, "shares_colour({})", (Type.ENTITY,))
def shares_colour(table: Table, rows: Ints, entity: Expression) -> Mask:
    """Whether it has a colour in common with the other."""
    return table.own(c.COLOURS, rows) & table.own(c.COLOURS, entity.evaluate(table, rows)) != 0


MEMORISED = {context.name, board.name}
"""Terms that recognise a picture and say nothing general. They are off without memory."""

_WAYS = tuple(HEADINGS.values())
_OTHERS = (the_clicked(), the_selection(), the_pilot())

VOCABULARY: tuple[Expression, ...] = (
    *(word() for word in PRIMITIVES.values() if word.gives in COMPARABLE and not word.takes),
    *(twins_towards(*way) for way in _WAYS),
    *(towards(wx * reach, wy * reach) for wx, wy in _WAYS for reach in (1, 6, SIDE)),
    *(word(period) for word in (clock_phase, mode) for period in (2, 3, 4)),
    *(context(margin) for margin in (2, 7)),
    *(
        word(other)
        for word in (same_as, shares_colour, bearing, distance, in_line)
        for other in _OTHERS
    ),
    *(offset(other, axis) for other in _OTHERS for axis in (0, 1)),
    *(of(other, word()) for other in _OTHERS for word in (colours, look, place)),
    *(of(the_clicked(), word()) for word in (area, x, y, around)),
    of(the_picked(), colours()),
    same_as(the_picked()),
    *(of(the_pilot(), word()) for word in (beneath, around, moving, x, y)),
    *(of(the_neighbour(*way), colours()) for way in ((0, 0), *_WAYS)),
)
"""The terms that selector search always tries. Each transform adds probes of its own."""
