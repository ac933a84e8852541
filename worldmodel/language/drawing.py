"""Drawing on a table's draft, which every repainting effect does."""

from typing import Any

from .. import table as t
from ..compiled import inner
from ..grids import EDGE
from ..perception.layers import ground_colour
from ..perception.sprites import CLEAR
from ..table import Table, Thing
from .values import GRID, HEIGHT, IN_CELLS, WIDTH

ANY = -2
"""In place of a colour: whichever is there."""


@inner
def put(table: Table, x: int, y: int, colour: int) -> None:
    """Set a pixel of the draft, if it is on the frame and the colour is one."""
    if colour >= 0 and t.on_frame(table, x, y):
        table.draft[y, x] = colour
        table.left, table.right = min(table.left, x), max(table.right, x + 1)
        table.top, table.bottom = min(table.top, y), max(table.bottom, y + 1)


@inner
def wipe(table: Table) -> None:
    """Forget where the draft has been touched."""
    table.left, table.top, table.right, table.bottom = table.width, table.height, 0, 0


@inner
def erase(table: Table, thing: Thing, only: int) -> None:
    """Show what lies behind a thing, wherever that is the colour `only`, or `ANY`. It does not
    undo what another effect has drawn."""
    ground = EDGE if thing.layer else ground_colour(table, table.backdrop, thing, EDGE)
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        y = thing.y + run.y
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            if t.colour_at(table, table.canvas, x, y) == run.colour == table.draft[y, x]:
                behind = table.backdrop[y, x] + 0 if thing.layer else ground
                if only < 0 or only == behind:
                    put(table, x, y, behind)


@inner
def imprint(table: Table, thing: Thing, vector: int, symmetry: int, colour: int, over: int) -> None:
    """Draw a likeness of a thing, displaced and turned, in a colour and only over a colour."""
    dx, dy = t.unpack(vector)
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        v = thing.height - 1 - run.y if symmetry & 2 else run.y + 0
        for k in range(run.x, run.x + run.length):
            u = thing.width - 1 - k if symmetry & 1 else k
            x, y = (
                thing.x + dx + (v if symmetry & 4 else u),
                thing.y + dy + (u if symmetry & 4 else v),
            )
            if over == ANY or t.colour_at(table, table.canvas, x, y) == over:
                put(table, x, y, run.colour + 0 if colour == ANY else colour)


@inner
def extent(table: Table, sprite: Any, at: int, symmetry: int) -> tuple[int, int, int]:
    """The width, height and scale with which the sprite that is stored from `at` is drawn."""
    scale = table.pitch if sprite[at + IN_CELLS] else 1
    width, height = sprite[at + WIDTH] * scale, sprite[at + HEIGHT] * scale
    return (height, width, scale) if symmetry & 4 else (width, height, scale)


@inner
def pixel(sprite: Any, at: int, symmetry: int, x: int, y: int) -> int:
    """A turned sprite's colour at one of its own, unscaled, pixels."""
    width, height = sprite[at + WIDTH], sprite[at + HEIGHT]
    u, v = (y, x) if symmetry & 4 else (x, y)
    u, v = width - 1 - u if symmetry & 1 else u, height - 1 - v if symmetry & 2 else v
    return sprite[at + GRID + v * width + u]


@inner
def stamp(table: Table, sprite: Any, at: int, symmetry: int, corner: int, colour: int) -> None:
    """Draw a turned sprite from a packed corner, in one colour or `ANY` of its own."""
    left, top = t.unpack(corner)
    width, height, scale = extent(table, sprite, at, symmetry)
    for y in range(max(-top, 0), min(height, table.height - top)):
        for x in range(max(-left, 0), min(width, table.width - left)):
            own = pixel(sprite, at, symmetry, x // scale, y // scale)
            if own != CLEAR:
                put(table, left + x, top + y, own if colour == ANY else colour)


@inner
def turn_towards(heading_x: int, heading_y: int) -> int:
    """The symmetry that turns a picture that faces up to face that way."""
    return 5 if heading_x < 0 else 6 if heading_x > 0 else 3 if heading_y > 0 else 0


@inner
def fits(table: Table, pattern: Any, at: int, symmetry: int, left: int, top: int) -> bool:
    """Whether the canvas shows a turned sprite from a corner."""
    width, height, scale = extent(table, pattern, at, symmetry)
    for y in range(0, height, scale):
        for x in range(0, width, scale):
            colour = pixel(pattern, at, symmetry, x // scale, y // scale)
            if colour == CLEAR:
                continue
            first = t.colour_at(table, table.canvas, left + x, top + y)
            last = t.colour_at(table, table.canvas, left + x + scale - 1, top + y + scale - 1)
            if not colour == first == last:
                return False
    return True
