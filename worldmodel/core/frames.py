"""Writes boards onto a tape as frames, and reads them back."""

import numpy as np

from ..compiled import inner, kernel
from .bits import highest_bit
from .kinds import Board
from .tape import (
    AFTER,
    COLUMNS,
    END,
    GROUND,
    IS,
    KEY,
    ONE,
    PLANES,
    START,
    STRIDE,
    TICK,
    WAS,
    WENT,
    ZERO,
    Tape,
    cell_at,
    frame_size,
    has_thing,
)


@inner
def lay_first_frame(tape: Tape, board: Board, key: int) -> None:
    """Begin a tape with the board on which a key is pressed."""
    rows, columns, layers = board.shape
    size, cells, frames = frame_size(rows, columns), tape.cells, tape.frames
    frames[0, START], frames[0, END], frames[0, STRIDE] = 0, size, columns + 1
    frames[0, KEY], frames[0, TICK] = key, 0
    for cell in range(size):
        for word in range(cells.shape[2]):
            for plane in range(PLANES):
                cells[cell, plane, word] = ONE if plane <= WAS and word == 0 else ZERO
    _draw(tape, 0, IS, board)
    _draw(tape, 0, WAS, board)
    summarise(tape, 0)
    for layer in range(layers):
        filled = layers > 1
        for row in range(rows):
            for column in range(columns):
                filled &= board[row, column, layer] != 0
        if filled:
            for word in range(cells.shape[2]):
                cells[0, GROUND, word] |= tape.layers[layer, word]


@inner
def begin_frame(tape: Tape, frame: int, tick: int) -> int:
    """Lay a frame after the last, with the same things in it and none of them moving."""
    start, end = tape.frames[frame - 1, START], tape.frames[frame - 1, END]
    for column in range(COLUMNS):
        tape.frames[frame, column] = tape.frames[frame - 1, column]
    size = end - start
    tape.frames[frame, START], tape.frames[frame, END] = end, end + size
    tape.frames[frame, TICK] = tick
    for cell in range(start, end):
        for word in range(tape.cells.shape[2]):
            for plane in range(PLANES):
                kept = plane <= WAS or (cell == start and plane == GROUND)
                tape.cells[cell + size, plane, word] = (
                    tape.cells[cell, plane, word] if kept else ZERO
                )
    return size


@inner
def summarise(tape: Tape, frame: int) -> None:
    """Gather all of a frame's kinds in its first cell."""
    start = tape.frames[frame, START]
    for word in range(tape.cells.shape[2]):
        for plane in range(WENT):
            found = ZERO
            for cell in range(start + 1, tape.frames[frame, END]):
                found |= tape.cells[cell, plane, word]
            tape.cells[start, plane, word] = found


@inner
def _draw(tape: Tape, start: int, plane: int, board: Board) -> None:
    rows, columns, layers = board.shape
    for row in range(rows):
        for column in range(columns):
            cell = start + cell_at(row, column, columns)
            for word in range(tape.cells.shape[2]):
                tape.cells[cell, plane, word] = ZERO
            for layer in range(layers):
                kind = np.int64(board[row, column, layer])
                if kind:
                    tape.cells[cell, plane, kind >> 6] |= ONE << np.uint64(kind & 63)
                    tape.cells[cell, plane, (layer + 1) >> 6] |= ONE << np.uint64((layer + 1) & 63)


@kernel
def read_board(tape: Tape, frame: int, plane: int, board: Board) -> None:
    """Fill a board from a plane of a frame."""
    rows, columns, layers = board.shape
    for row in range(rows):
        for column in range(columns):
            cell = tape.frames[frame, START] + cell_at(row, column, columns)
            for layer in range(layers):
                board[row, column, layer] = 0
                if not has_thing(tape, cell, plane, layer):
                    continue
                for word in range(tape.cells.shape[2]):
                    thing = tape.cells[cell, plane, word] & tape.layers[layer, word]
                    if thing:
                        board[row, column, layer] = 64 * word + highest_bit(thing)


@kernel
def write_outcome(tape: Tape, frame: int, board: Board) -> None:
    """Put what really came of a step in its last frame."""
    _draw(tape, tape.frames[frame, START], AFTER, board)
