"""What laws read: one moment of a step, as a record with a row for every thing.

Prediction, search and the history all hold such records, so each word of the language has one
definition. Compiled code reads a field as an attribute, and Python as a key.
"""

from typing import Any

import numpy as np

from .compiled import inner, kernel
from .grids import EDGE, LONGEST_SIDE, MOST_CHANNELS, VALUES

type Table = Any
type Thing = Any
type Image = Any
"""(128, 128) colours, of which the frame is the top left corner."""

BOARD, BLOB, GROUP, CELL, MOVER, PART, POINT = range(7)
KIND_NAMES = ("board", "blob", "group", "cell", "mover", "part", "point")
"""The board itself; a one-colour region of the backdrop; several that may be one thing; one cell
of such a region; a thing with a layer of its own; one colour of such a thing; the clicked cell,
or after a key's moves the cell ahead of the player."""

MOST_THINGS = 640
MOST_MOVERS = 48
MOVER_RUNS = 2048
"""The movers' runs come first in a table's pool."""
MOST_RUNS = 10240
MOST_BARS = 4

CLOCK, PRESSES, CHANGES, LAST_ACTION, LAST_CHANGE, FACING, FACING_X, FACING_Y = range(8)
CLICK_X, CLICK_Y, SELECTION_X, SELECTION_Y, PICK_X, PICK_Y = range(8, 14)
IDLE_KEYS, IDLE_CLICKS, HELD, CHANGE_LEFT, CHANGE_TOP, CHANGE_RIGHT, CHANGE_BOTTOM = range(14, 21)
CAMERA_X, CAMERA_Y, FLOOR = range(21, 24)
WALKED = 24
"""The first word of the set of colours that the player has stepped on, in four registers."""
REGISTERS = 28
"""The hidden state: what the actions since the board began have left behind."""
VELOCITY, HOME = 28, 29
"""Hidden state that each mover has. A primitive names these among the registers that it reads."""
CYCLE = 120
"""The counting registers wrap around here."""

OTHER, ARROW, POINTER, UNDO = range(4)
"""What an action is known to be for."""

WORD = 62
WORDS = -(-(VALUES + 1) // WORD)
"""A set is a bit mask of up to so many words. Terms give one word at a time."""

RUN = np.dtype([(name, "i2") for name in ("x", "y", "length", "colour")])
"""Pixels of one colour in a row, placed from a thing's corner."""

THING = np.dtype(
    [
        ("colours", "i8"),  # folded into one word: see `folded`
        ("look", "i8"),  # equal for equal pictures, at any scale of the lattice
        ("shape", "i8"),  # the same without the colours
        ("under", "i8"),  # the colours that a mover passes beneath, folded
        *((name, "i2") for name in ("x", "y", "width", "height", "area")),
        ("colour", "i2"),  # the commonest
        ("first", "i2"),  # its runs, in reading order
        ("count", "i2"),
        ("kind", "i2"),
        ("layer", "i2"),  # 0 for the backdrop, and from 1 for the movers
        ("whole", "i2"),  # whether it is made of whole cells
        *((name, "i2") for name in ("velocity_x", "velocity_y", "home_x", "home_y")),
        ("has_moved", "i2"),
        ("avatar", "i2"),
        ("autonomous", "i2"),  # it has gone against an arrow key, so it is not the player's
        ("dx", "i2"),  # its move in this step
        ("dy", "i2"),
        ("riding", "i2"),  # the move is that of a larger thing which it belongs to
        ("law", "i2"),  # which law chose the move
        ("active", "i2"),  # whether it took part in what the step truly changed
        ("support", "i2"),  # how often the law that explains its move has held
        ("missed", "i2"),  # whether the laws miss its move
    ],
    align=True,
)

_IMAGE = "u2", (LONGEST_SIDE, LONGEST_SIDE)
_MASK = "u1", (LONGEST_SIDE, LONGEST_SIDE)

TABLE = np.dtype(
    [
        *((name, "i8") for name in ("width", "height", "level", "first_digest")),
        *((name, "i8") for name in ("pitch", "offset_x", "offset_y", "cellular", "margin")),
        ("largest", "i8"),  # things with more pixels are ground: they neither move nor probe
        *((name, "i8") for name in ("key", "click_x", "click_y", "heading_x", "heading_y", "role")),
        *(
            (name, "i8")
            for name in ("clicked", "clicked_whole", "aimed", "selected", "picked", "avatar")
        ),
        *((name, "i8") for name in ("bar_spent", "actions_left", "can_rewind")),
        # 0 before the step's moves, 1 after them, 2 after its repainting, and 3 after its reward
        ("stage", "i8"),
        ("outcome", "i8"),  # what the step truly earned in stage 2, and did to the level in 3
        *((name, "i8") for name in ("channels", "cell_count")),
        ("takers", "i8"),  # the keys that are known to pick things up, folded
        ("facing_count", "i8"),  # no value from this one up faces a way
        *((name, "i8") for name in ("count", "run_count", "mover_runs")),
        *((name, "i8") for name in ("word", "words")),
        *((name, "i8") for name in ("left", "top", "right", "bottom")),  # what `put` has touched
        ("hidden", "i8", REGISTERS),
        ("values", "i8", 64),  # of an expression's nodes
        ("facings", "i4", VALUES),  # the way that each value faces, packed, or 0
        ("tally", "i4", VALUES),  # scratch, and zero between uses
        ("cells", "i4", (VALUES, MOST_CHANNELS)),  # what each value stands for
        ("things", THING, MOST_THINGS),
        ("runs", RUN, MOST_RUNS),
        ("canvas", *_IMAGE),  # the layers drawn together, with budget bars unspent
        ("backdrop", *_IMAGE),  # the lowest layer
        ("before", *_IMAGE),  # the canvas before this step's moves
        ("origin", *_IMAGE),  # the board as it was first seen
        ("draft", *_IMAGE),  # the canvas as effects repaint it
        ("truth", *_IMAGE),
        ("residue", *_MASK),  # the pixels whose change the laws miss
        ("marks", *_MASK),  # scratch, and zero between uses
    ],
    align=True,
)
_HEADER = TABLE.fields["values"][1]  # pyright: ignore[reportOptionalSubscript]


@inner
def pack(x: int, y: int) -> int:
    """A vector as one number. Packed vectors can be added, and scaled."""
    return y * 65536 + x


@inner
def unpack(vector: int) -> tuple[int, int]:
    """The inverse of `pack`."""
    y = (vector + 32768) >> 16
    return vector - y * 65536, y


@inner
def sign(value: int) -> int:
    return (value > 0) - (value < 0)


@inner
def folded(colour: int) -> int:
    """A colour's bit in a mask of one word. Only colours from 61 up share their bits."""
    return 1 << (colour + 1) % WORD


@inner
def bit(table: Table, member: int) -> int:
    """A colour's or a key's bit in the word of a set that is being asked for."""
    place = member + 1 - WORD * table.word
    return 1 << place if 0 <= place < WORD else 0


@inner
def on_frame(table: Table, x: int, y: int) -> bool:
    return 0 <= x < table.width and 0 <= y < table.height


@inner
def colour_at(table: Table, image: Image, x: int, y: int) -> int:
    """A pixel's colour, or `EDGE`."""
    return image[y, x] + 0 if on_frame(table, x, y) else EDGE


@inner
def holds(thing: Thing, x: int, y: int) -> bool:
    """Whether a pixel is in a thing's box."""
    return 0 <= x - thing.x < thing.width and 0 <= y - thing.y < thing.height


@inner
def is_tiled(table: Table) -> bool:
    """Whether the board is a small grid with a pixel for each cell, as in most grid worlds."""
    return table.cellular != 0 and table.pitch == 1


@inner
def facing(table: Table, thing: Thing) -> int:
    """The packed way that a thing faces, or 0. Its value may say; on a tiled board the player
    otherwise faces the way of this arrow, or of the last."""
    way = table.facings[thing.colour] * (thing.colours != 0)
    if way or not (thing.avatar and is_tiled(table)):
        return way
    last = pack(table.hidden[FACING_X], table.hidden[FACING_Y])
    return pack(table.heading_x, table.heading_y) or last


@inner
def is_marginal(table: Table, thing: Thing) -> bool:
    """Whether a thing is small and lies wholly in the frame's margin, where readouts are."""
    right, bottom = thing.x + thing.width, thing.y + thing.height
    outer = min(right, bottom, table.width - thing.x, table.height - thing.y) <= table.margin
    return outer and min(thing.width, thing.height) < table.margin


@inner
def covers(table: Table, thing: Thing, x: int, y: int) -> bool:
    """Whether a pixel is one of a thing's."""
    if not holds(thing, x, y):
        return False
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        if run.y == y - thing.y and 0 <= x - thing.x - run.x < run.length:
            return True
    return False


@inner
def gap(a: Thing, b: Thing) -> int:
    """Pixels between two boxes: 0 where they touch, negative where they overlap."""
    across = max(a.x - b.x - b.width, b.x - a.x - a.width)
    return max(across, a.y - b.y - b.height, b.y - a.y - a.height)


@inner
def mark(table: Table, thing: Thing, value: int) -> None:
    """Write a value into `marks` at each of a thing's pixels."""
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        y, left = thing.y + run.y, thing.x + run.x
        if 0 <= y < table.height:
            for x in range(max(left, 0), min(left + run.length, table.width)):
                table.marks[y, x] = value


@inner
def span(table: Table) -> int:
    """The frame's width, rounded up so that a loop over a row works on whole vectors."""
    return (table.width + 63) // 64 * 64


@inner
def copy_image(table: Table, source: Image, target: Image) -> None:
    height, width = table.height, span(table)
    for y in range(height):
        for x in range(width):
            target[y, x] = source[y, x]


@inner
def row_differs(table: Table, a: Image, b: Image, y: int) -> bool:
    found = np.uint16(0)
    for x in range(span(table)):
        found = np.uint16(found | a[y, x] ^ b[y, x])
    return found != 0


@inner
def differ(table: Table, a: Image, b: Image) -> bool:
    """Whether two images differ. Beyond the frame's width, all images are zero."""
    y = 0
    while y < table.height and not row_differs(table, a, b, y):
        y += 1
    return y < table.height


@kernel
def _copy_contents(source: Table, target: Table) -> None:
    for i in range(source.count):
        target.things[i] = source.things[i]
    for i in range(max(source.facing_count, target.facing_count)):
        target.facings[i] = source.facings[i]
    for i in range(source.cell_count):
        for k in range(source.channels):
            target.cells[i, k] = source.cells[i, k]
    for i in range(source.mover_runs):
        target.runs[i] = source.runs[i]
    for i in range(MOVER_RUNS, source.run_count):
        target.runs[i] = source.runs[i]
    copy_image(source, source.canvas, target.canvas)
    copy_image(source, source.canvas, target.draft)
    copy_image(source, source.backdrop, target.backdrop)
    copy_image(source, source.before, target.before)
    copy_image(source, source.origin, target.origin)
    copy_image(source, source.truth, target.truth)
    copy_image(source, source.residue, target.residue)


def copy_table(source: np.ndarray, target: np.ndarray) -> None:
    """Copy between arrays of one table each. Memory that the table does not use stays untouched."""
    _copy_contents(source[0], target[0])
    target.view(np.uint8)[:_HEADER] = source.view(np.uint8)[:_HEADER]
