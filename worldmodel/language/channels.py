"""Words for the channels of a world whose cells have several, so that one law holds of all the
values that agree in the channels that matter."""

from .. import table as t
from ..cells import A_READING
from ..compiled import inner
from ..grids import EDGE, MOST_CHANNELS
from ..table import WORD, Table
from . import drawing
from .expressions import Type, primitive

A_CHANNEL = range(MOST_CHANNELS)


@inner
def _is_known(table: Table, channel: int, colour: int) -> bool:
    return channel < table.channels and 0 <= colour < table.cell_count


@inner
def _reading(table: Table, channel: int, colour: int) -> int:
    reading = table.cells[colour, channel] + 0 if _is_known(table, channel, colour) else EDGE
    return t.bit(table, reading if 0 <= reading < WORD - 1 else EDGE)


@primitive(Type.READINGS, 2, "channel {}", A_CHANNEL)
def channel(table: Table, it: int, number: int) -> int:
    """What one channel of its commonest value holds."""
    return _reading(table, number, table.things[it].colour + 0 if it else EDGE)


@primitive(Type.READINGS, 0, "channel {} of {}", A_CHANNEL, Type.COLOUR)
def channel_of(table: Table, _: int, number: int, colour: int) -> int:
    """What one channel of a value holds."""
    return _reading(table, number, colour)


@primitive(Type.FLAG, 0, "like {1} in channel {0}", A_CHANNEL, Type.COLOUR)
def agrees(table: Table, it: int, number: int, colour: int) -> int:
    """Its commonest value holds the same as that one in a channel."""
    own = table.things[it].colour + 0 if it else EDGE
    known = _is_known(table, number, own) and _is_known(table, number, colour)
    return known and table.cells[own, number] == table.cells[colour, number]


@primitive(Type.PAINT, 0.3, "changes channel {} from {} to {}", A_CHANNEL, A_READING, A_READING)
def rechannel(table: Table, it: int, number: int, old: int, new: int) -> int:
    """If its value holds one number in a channel, give it the value that differs only there."""
    thing = table.things[it]
    if not (it and _is_known(table, number, thing.colour + 0)):
        return 0
    own, found = table.cells[thing.colour], EDGE
    if own[number] != old:
        return 0
    for value in range(table.cell_count):
        k = 0
        while k < table.channels and table.cells[value, k] == (new if k == number else own[k]):
            k += 1
        found = value if k == table.channels else found
    drawing.imprint(table, thing, 0, 0, found, thing.colour + 0)
    return 0
