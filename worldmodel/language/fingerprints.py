"""Version 1 knew pictures by fingerprints, from which no picture can be had back.

These words keep its laws working. Each takes an argument, so learning never proposes one.
"""

from .. import table as t
from ..compiled import inner
from ..grids import EDGE
from ..table import Table, Thing
from .expressions import Type, primitive

A_FINGERPRINT = range(2**31)
_SHORT = (1 << 20) - 1
_EDGE_BIT = 1 << 16
_WIDEST_WINDOW = 32


@inner
def _mix(value: int) -> int:
    value = (value + 1) * 0x2C1B3C6D & 0xFFFFFFFF
    value = (value ^ value >> 15) * 0x297A2D39 & 0xFFFFFFFF
    return value ^ value >> 14


@inner
def _of_pixels(table: Table, thing: Thing, coloured: bool) -> int:
    total = 0
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        for x in range(run.x, run.x + run.length):
            place = _mix(run.y * 128 + x)
            total += _mix((place >> 8) + run.colour) if coloured else place
    return total & _SHORT


@primitive(Type.FLAG, 9, "a thing to version {}", range(1, 2))
def was_thing(table: Table, it: int, _version: int) -> int:
    """It is not one cell of a larger thing, nor the clicked cell. Version 1 saw neither."""
    return table.things[it].kind != t.CELL and table.things[it].kind != t.POINT


@primitive(Type.FLAG, 9, "of version 1's look {}", A_FINGERPRINT)
def had_look(table: Table, it: int, fingerprint: int) -> int:
    """Its picture has that fingerprint."""
    return _of_pixels(table, table.things[it], True) == fingerprint


@primitive(Type.FLAG, 9, "of version 1's shape {}", A_FINGERPRINT)
def had_shape(table: Table, it: int, fingerprint: int) -> int:
    """Its picture without the colours has that fingerprint."""
    return _of_pixels(table, table.things[it], False) == fingerprint


@primitive(Type.FLAG, 9, "amid version 1's view {} of margin {}", A_FINGERPRINT, range(64))
def had_context(table: Table, it: int, fingerprint: int, margin: int) -> int:
    """The pixels in its box and a margin have that fingerprint."""
    thing, total = table.things[it], 0
    if max(thing.width, thing.height) > _WIDEST_WINDOW:
        return fingerprint == 0
    for y in range(thing.y - margin, thing.y + thing.height + margin):
        for x in range(thing.x - margin, thing.x + thing.width + margin):
            colour = t.colour_at(table, table.canvas, x, y)
            total = total * 1000003 + (_EDGE_BIT if colour == EDGE else 1 << colour % 32)
            total &= 0xFFFFFFFF
    return _mix(total) & _SHORT == fingerprint


@primitive(Type.FLAG, 9, "version 1's board {} shows", A_FINGERPRINT)
def had_board(table: Table, _: int, fingerprint: int) -> int:
    """The board before this step, with its bars unspent, has that fingerprint."""
    # CRC-32, as `state.digest` has it.
    crc = 0xFFFFFFFF
    for y in range(table.height):
        for x in range(table.width):
            crc ^= t.colour_at(table, table.before, x, y)
            for _bit in range(8):
                crc = crc >> 1 ^ 0xEDB88320 * (crc & 1)
    return (crc ^ 0xFFFFFFFF) >> 1 == fingerprint


@primitive(Type.FLAG, 9, "version 1's level {} is played", A_FINGERPRINT)
def had_level(table: Table, _: int, fingerprint: int) -> int:
    """The picture with which this board began has that fingerprint."""
    return table.first_digest == fingerprint
