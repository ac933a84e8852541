"""Effects on places rather than things: rewriting a few cells, and handing pictures round."""

from typing import Any

from .. import table as t
from ..compiled import inner
from ..perception.sprites import CLEAR, TURNS, Sprite
from ..table import Table
from . import drawing
from .drawing import ANY
from .expressions import Type, primitive
from .values import Rings

A_TURNING = ("as drawn", "turned with the arrow", "turned any way")
AS_DRAWN, WITH_THE_ARROW, ANY_WAY = range(3)


@inner
def _is_tried(table: Table, turning: int, symmetry: int) -> bool:
    if turning == WITH_THE_ARROW:
        return table.role == t.ARROW and symmetry == drawing.turn_towards(
            table.heading_x, table.heading_y
        )
    return turning == ANY_WAY or symmetry == 0


@primitive(
    Type.PAINT, 3, "rewrites {} as {},? shifted {}, {}", Sprite, Sprite, Type.VECTOR, A_TURNING
)
def rewrite(table: Table, it: int, old: Any, new: Any, offset: int, turning: int) -> int:
    """If a picture shows at an offset from its corner, draw another over it. Turns are about the
    thing's centre, and the pictures are those for the up arrow."""
    thing = table.things[it]
    dx, dy = t.unpack(offset)
    width, height, _ = drawing.extent(table, old, 0, 0)
    for symmetry in TURNS:
        if _is_tried(table, turning, symmetry):
            across, down = (
                (thing.height, thing.width) if symmetry & 4 else (thing.width, thing.height)
            )
            u = across - dx - width if symmetry & 1 else dx
            v = down - dy - height if symmetry & 2 else dy
            x, y = thing.x + (v if symmetry & 4 else u), thing.y + (u if symmetry & 4 else v)
            if drawing.fits(table, old, 0, symmetry, x, y):
                drawing.stamp(table, new, 0, symmetry, t.pack(x, y), ANY)
    return 0


@inner
def _landmark(pattern: Any, symmetry: int, width: int, height: int) -> tuple[int, int]:
    """Where a turned pattern's colour first changes along a row, or else its first pixel."""
    for y in range(height):
        for x in range(1, width):
            left, right = (
                drawing.pixel(pattern, 0, symmetry, x - 1, y),
                drawing.pixel(pattern, 0, symmetry, x, y),
            )
            if left != right and min(left, right) != CLEAR:
                return x, y
    return 0, 0


@primitive(Type.PAINT, 3.5, "rewrites {} as {} wherever it shows, {}", Sprite, Sprite, A_TURNING)
def rewrite_all(table: Table, it: int, old: Any, new: Any, turning: int) -> int:
    """Draw a picture over every place where another shows. Only the board can do this."""
    for symmetry in TURNS:
        if it or not _is_tried(table, turning, symmetry):
            continue
        width, height, scale = drawing.extent(table, old, 0, symmetry)
        u, v = _landmark(old, symmetry, width // scale, height // scale)
        colour, other = (
            drawing.pixel(old, 0, symmetry, u, v),
            drawing.pixel(old, 0, symmetry, max(u - 1, 0), v),
        )
        u, v, back = u * scale, v * scale, min(u, 1)
        for top in range(table.height - height + 1):
            row = table.canvas[top + v]
            for left in range(table.width - width + 1):
                likely = colour == CLEAR or (
                    row[left + u] == colour and row[left + u - back] == other
                )
                if likely and drawing.fits(table, old, 0, symmetry, left, top):
                    drawing.stamp(table, new, 0, symmetry, t.pack(left, top), ANY)
    return 0


@primitive(
    Type.PAINT,
    -1.5,
    "conveys a box of pixels {2},? with corners at {0} and at {1}",
    *[Type.VECTOR] * 3,
)
def convey(table: Table, it: int, first: int, last: int, vector: int) -> int:
    """In a box between two offsets from its corner, each pixel takes the colour that lay one
    vector behind it before the step: belts run, levels rise, and arms grow."""
    corner = t.pack(table.things[it].x, table.things[it].y)
    (left, top), (right, bottom) = t.unpack(corner + first), t.unpack(corner + last)
    dx, dy = t.unpack(vector)
    for y in range(max(top, 0), min(bottom, table.height)):
        for x in range(max(left, 0), min(right, table.width)):
            drawing.put(table, x, y, t.colour_at(table, table.before, x - dx, y - dy))
    return 0


@primitive(Type.PAINT, 1, "passes the pictures round {}", Rings)
def shuffle(table: Table, it: int, rings: Any) -> int:
    """Move the pictures at some places, each to the next. Only the board can do this."""
    for k in range(3, 3 + 4 * rings[2] * (it == 0), 4):
        for y in range(rings[1]):
            for x in range(rings[0]):
                colour = t.colour_at(table, table.canvas, rings[k] + x, rings[k + 1] + y)
                drawing.put(table, rings[k + 2] + x, rings[k + 3] + y, colour)
    return 0
