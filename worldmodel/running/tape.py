"""Frames laid end to end in a few arrays, which is what compiled code reads.

A frame is a board at one tick. A step has a frame for each tick, one in which things change, and a
final one. Frames share the rows and the rasters that do not differ between them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..boards.catalogue import LookRow
from ..boards.records import Rows, dtype_of
from ..compiled import inner
from .dice import Dice

type Numbers = NDArray[np.int64]
type Small = NDArray[np.int32]

EDGE_ROW, BOARD_ROW = 0, 1
MOST_TICKS = 40
MOST_SEEN, LARGEST_GROUP = 2048, 24
"""More like things than a group has, joined together, are scenery."""
WORK = MOST_SEEN + LARGEST_GROUP


class Thing:
    """A thing or a patch in one frame. The first five fields are a board's columns."""

    look: int
    y: int
    x: int
    heading: int
    home: int
    origin: int
    """Its number among the things of the step's first frame, or -1."""
    going: int
    """The way in which it sets out in this tick, or -1."""
    passes: int
    went: int
    came: int
    moved: int
    """The ways in which it has come during the step, as bits."""
    is_gone: int
    is_event: int
    """In a real step: it has been lost in the changes or, in the final frame, made by them."""
    run: int
    """How many rows, from this one on, have its look."""
    below: int
    """The next row in its place, if the frame has an index."""


class Frame:
    """Where a frame's parts lie, and the facts of its moment."""

    height: int
    width: int
    pitch: int
    """The side of the backdrop's cells, or 0."""
    stride: int
    """The length of a move, or 0 if each thing moves by its own size."""
    floor: int
    is_layered: int
    """Whether a place holds at most one thing of each layer."""
    key: int
    pointed: int
    click_y: int
    click_x: int
    actions_left: int
    pick_y: int
    pick_x: int
    last_key: int
    clock: int
    level: int
    held: int
    """A look, or 0. Once the frame is laid, it is that look's row."""
    patches: int
    patches_end: int
    owners: int
    things: int
    things_end: int
    index: int
    """Where a raster of the top row in each place begins, or -1 if the things are few or large."""
    places_end: int
    ground: int
    """The layers that fill the board, as bits."""
    counts: int
    """A bit for each of the program's counts, which is set if it holds."""
    memory: int
    """In a real step: the number of its memory."""
    stage: int
    tick: int
    first: int
    """The step's first frame."""
    paints: int
    """In a real step's final frame: where the raster of its backdrop's events begins, or -1."""
    events: int
    """In a real step: whether anything has happened in this frame."""
    stirring: int
    stirring_end: int
    """A range of rows that holds every thing that sets out, or has moved in this step."""
    ending: int
    reward: int


THING, FRAME = dtype_of(Thing), dtype_of(Frame, np.int64)


class Tape(NamedTuple):
    """Some frames, with what is needed to read them."""

    things: Rows[Thing]
    frames: Rows[Frame]
    places: Small
    """Rasters, end to end."""
    looks: Rows[LookRow]
    pixels: Small
    seen: Small
    """Scratch: the rows in a view, the members of a group, and a count of the `WORK` done."""
    dice: Rows[Dice]


@inner
def way_y(way: int) -> int:
    return 0 if way & 1 else (way & 2) - 1


@inner
def way_x(way: int) -> int:
    return (way & 2) - 1 if way & 1 else 0


@inner
def is_on_board(frame: Frame, y: int, x: int) -> bool:
    return 0 <= y < frame.height and 0 <= x < frame.width


@inner
def reach(frame: Frame, look: LookRow, way: int) -> int:
    """The length of one step for a look."""
    return frame.stride if frame.stride else look.width if way & 1 else look.height


@inner
def note_stirring(frame: Frame, row: int) -> None:
    frame.stirring = min(frame.stirring, row) if frame.stirring_end else row
    frame.stirring_end = max(frame.stirring_end, row + 1)


@inner
def patch_at(places: Small, frame: Frame, y: int, x: int) -> int:
    return frame.patches + places[frame.owners + y * frame.width + x]
