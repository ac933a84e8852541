"""What a condition can ask of the step as a whole, and of the hidden state."""

from .. import table as t
from ..grids import EDGE, NO_KEY
from ..table import Table
from . import probes
from .expressions import Type, primitive

A_PERIOD = range(1, 13)
MOST_LEFT = 3


@primitive(Type.ACTIONS, 0.5, "the action")
def action(table: Table, _: int) -> int:
    """The action taken."""
    return t.bit(table, table.key)


@primitive(Type.FLAG, 0.3, "an arrow is pressed")
def arrow_key(table: Table, _: int) -> int:
    """The action is a key that is known to point one way."""
    return table.role == t.ARROW


@primitive(Type.ACTIONS, 7, "the last action", reads=(t.LAST_ACTION,))
def last_action(table: Table, _: int) -> int:
    """The action before this one."""
    return t.bit(table, table.hidden[t.LAST_ACTION])


@primitive(Type.ACTIONS, 6, "the last action that changed the board", reads=(t.LAST_CHANGE,))
def last_change(table: Table, _: int) -> int:
    """The last action that changed the board."""
    return t.bit(table, table.hidden[t.LAST_CHANGE])


@primitive(Type.ACTIONS, 7, "the last arrow", reads=(t.FACING,))
def facing(table: Table, _: int) -> int:
    """The last arrow key before this action."""
    return t.bit(table, table.hidden[t.FACING])


@primitive(Type.FLAG, 7, "the same arrow is pressed again", reads=(t.FACING,))
def same_way(table: Table, _: int) -> int:
    """This key is the last arrow key again."""
    return table.key == table.hidden[t.FACING] != NO_KEY


@primitive(Type.NUMBER, 5.5, "the count of idle keys", reads=(t.IDLE_KEYS,))
def idle_keys(table: Table, _: int) -> int:
    """The keys that have done nothing since the last change, less those that undo took back."""
    return table.hidden[t.IDLE_KEYS]


@primitive(Type.NUMBER, 6.5, "the count of idle clicks", reads=(t.IDLE_CLICKS,))
def idle_clicks(table: Table, _: int) -> int:
    """The clicks that have changed nothing since the last change or undo."""
    return table.hidden[t.IDLE_CLICKS]


@primitive(Type.TOKEN, 8, "the count of actions modulo {}", A_PERIOD, reads=(t.CLOCK,))
def clock_phase(table: Table, _: int, period: int) -> int:
    """A cycle driven by every action since the board began."""
    return table.hidden[t.CLOCK] % period


@primitive(Type.TOKEN, 8.5, "the count of changes modulo {}", A_PERIOD, reads=(t.CHANGES,))
def change_phase(table: Table, _: int, period: int) -> int:
    """A cycle driven by the actions that change the board."""
    return table.hidden[t.CHANGES] % period


@primitive(Type.TOKEN, 7.5, "the count of presses modulo {}", A_PERIOD, reads=(t.PRESSES,))
def mode(table: Table, _: int, period: int) -> int:
    """A cycle driven by the keys that are neither arrows nor undo."""
    return table.hidden[t.PRESSES] % period


@primitive(Type.COLOUR, 5.5, "the held colour", reads=(t.HELD,))
def held(table: Table, _: int) -> int:
    """The colour of the last thing that was taken off the board, until that colour is put back."""
    return table.hidden[t.HELD]


@primitive(Type.COLOURS, 6, "the colours walked on", reads=tuple(range(t.WALKED, t.WALKED + 4)))
def walked(table: Table, _: int) -> int:
    """The colours up to 60 that the player has stepped on since the board began: the keys that it
    has fetched and the switches that it has pressed."""
    found = 0
    for k in range(4 * (table.word == 0)):
        found |= (table.hidden[t.WALKED + k] & 0xFFFF) << 16 * k
    return found


@primitive(Type.COLOURS, 4, "the moving colours")
def moving_colours(table: Table, _: int) -> int:
    """The colours of everything that has moved in this step."""
    found = 0
    for row in range(1, table.count * (table.stage > 0)):
        if table.things[row].dx or table.things[row].dy:
            found |= probes.own_colours(table, table.things[row])
    return found


@primitive(Type.FLAG, 4, "something is moving")
def any_moving(table: Table, _: int) -> int:
    """Something has moved in this step."""
    found = False
    for row in range(1, table.count * (table.stage > 0)):
        found |= table.things[row].dx != 0 or table.things[row].dy != 0
    return found


@primitive(Type.COLOURS, 5, "the colours of all things")
def board_colours(table: Table, _: int) -> int:
    """The colours of every thing on the board, covered or not."""
    found = 0
    for row in range(1, table.count):
        found |= probes.own_colours(table, table.things[row])
    return found


@primitive(Type.COLOURS, 6.5, "the colours on show")
def shown_colours(table: Table, _: int) -> int:
    """The colours of the things that are not wholly covered."""
    found = 0
    for row in range(1, table.count):
        thing = table.things[row]
        own = probes.own_colours(table, thing)
        if own & ~found:
            large = thing.area > table.largest
            found |= own if large else own & probes.footprint(table, thing, table.canvas)
    return found


@primitive(Type.COLOURS, 4, "the colours that have become {}", ("rarer", "commoner"))
def shifted_colours(table: Table, _: int, commoner: int) -> int:
    """The colours of which this step has left less to be seen, or more."""
    found, tally = 0, table.tally
    for counting in (True, False):
        for v in range(table.height):
            if not t.row_differs(table, table.before, table.canvas, v):
                continue
            for u in range(table.width):
                for colour, change in ((table.before[v, u], -1), (table.canvas[v, u], 1)):
                    if not counting and t.sign(tally[colour]) == 2 * commoner - 1:
                        found |= t.bit(table, colour + 0)
                    tally[colour] = (tally[colour] + change) * counting
    return found


@primitive(Type.COLOURS, 4, "the ground that other things have {}", ("left", "come onto"))
def trodden(table: Table, _: int, onto: int) -> int:
    """The backdrop's colours at the centres of all that has moved in this step, but the player."""
    found = 0
    for row in range(1, table.count * (table.stage > 0)):
        thing = table.things[row]
        if (thing.dx or thing.dy) and not thing.avatar:
            x = thing.x + thing.width // 2 - thing.dx * (1 - onto)
            y = thing.y + thing.height // 2 - thing.dy * (1 - onto)
            found |= t.bit(table, t.colour_at(table, table.backdrop, x, y))
    return found


@primitive(Type.COLOUR, 7, "the colour that the player made for")
def made_for(table: Table, _: int) -> int:
    """The colour that lay along the arrow, or ahead, before the player's move in this step."""
    avatar = table.things[table.avatar]
    dx, dy = t.unpack(t.pack(table.heading_x, table.heading_y) or table.facings[avatar.colour] + 0)
    x = avatar.x + avatar.width // 2 + dx * avatar.width - avatar.dx * (table.stage > 0)
    y = avatar.y + avatar.height // 2 + dy * avatar.height - avatar.dy * (table.stage > 0)
    return t.colour_at(table, table.before, x, y) if table.avatar and (dx or dy) else EDGE


@primitive(Type.COLOUR, 7, "the colour underfoot")
def underfoot(table: Table, _: int) -> int:
    """The colour that was to be seen at the player's centre, before this step's moves."""
    avatar = table.things[table.avatar]
    x, y = avatar.x + avatar.width // 2, avatar.y + avatar.height // 2
    return t.colour_at(table, table.before, x, y) if table.avatar else EDGE


@primitive(Type.FLAG, 5, "the bar is spent")
def bar_spent(table: Table, _: int) -> int:
    """A budget bar had run out before this action."""
    return table.bar_spent


@primitive(Type.TOKEN, 5.5, "the count of actions left")
def actions_left(table: Table, _: int) -> int:
    """What the tightest budget had left before this action, or 3 if that is more."""
    return min(table.actions_left, MOST_LEFT)


@primitive(Type.NUMBER, 6, "the level")
def level(table: Table, _: int) -> int:
    """The board's number. Boards count from 1, in the order in which they first appear."""
    return table.level
