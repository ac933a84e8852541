"""Frames laid end to end in one array, which is what compiled code reads.

A frame is a board at one tick, ringed by cells of edge. Each cell has a few planes, and each plane
is a set of kinds. A frame's first cell is its summary, which holds all the others' kinds.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import inner
from .kinds import Words

type Numbers = NDArray[np.int64]

IS, WAS, GOING, CAME, WENT, PLANES = 0, 1, 2, 6, 10, 14
"""`GOING`, `CAME` and `WENT` have a plane for each way. `WENT` are the moves that happen."""
AFTER = WENT
"""In the frame after the moves: what the cell holds once the changes have been made."""
GROUND = WENT + 1
"""In a summary: the kinds that only cover the floor."""

START, END, STRIDE, KEY, TICK, COLUMNS = range(6)
"""What is stored of each frame. The frame after the moves has the tick 0."""

ZERO, ONE = np.uint64(0), np.uint64(1)


class Tape(NamedTuple):
    """Some frames, with what is needed to read them."""

    cells: Words
    """(cells, planes, words)"""
    frames: Numbers
    """(frames, columns)"""
    layers: Words
    """(layers, words): the kinds of each layer."""
    arrows: Numbers
    """(keys,): the way that each key points."""
    places: Numbers
    """Scratch, for the cells of a view."""
    fired: Numbers
    """Scratch, for the cases of one frame in which a law fires."""


@inner
def frame_size(rows: int, columns: int) -> int:
    """The cells of a frame. One column of edge serves both sides."""
    return 2 + (rows + 2) * (columns + 1)


@inner
def cell_at(row: int, column: int, columns: int) -> int:
    """How far a cell of the board lies from the start of its frame."""
    return 2 + (row + 1) * (columns + 1) + column


@inner
def offset(way: int, stride: int) -> int:
    """How far along the tape the next cell in some way lies."""
    step = 1 if way & 1 else stride
    return step if way & 2 else -step


@inner
def is_edge(tape: Tape, cell: int) -> bool:
    return tape.cells[cell, IS, 0] & ONE != ZERO


@inner
def has_thing(tape: Tape, cell: int, plane: int, layer: int) -> bool:
    """Whether a plane of a cell holds a thing of a layer."""
    anything = layer + 1
    return tape.cells[cell, plane, anything >> 6] >> np.uint64(anything & 63) & ONE != ZERO


@inner
def has_thing_in_some_way(tape: Tape, cell: int, first_plane: int, layer: int) -> bool:
    """`has_thing`, for any of four planes."""
    found = False
    for way in range(4):
        found |= has_thing(tape, cell, first_plane + way, layer)
    return found


@inner
def note_thing(tape: Tape, frame: int, cell: int, plane: int, layer: int) -> None:
    """Add a cell's thing of one layer to another of its planes, and to the summary's."""
    for word in range(tape.cells.shape[2]):
        thing = tape.cells[cell, IS, word] & tape.layers[layer, word]
        tape.cells[cell, plane, word] |= thing
        if plane < WENT:
            tape.cells[tape.frames[frame, START], plane, word] |= thing
