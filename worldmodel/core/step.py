"""One step of a world: ticks of moves until nothing moves, and then the changes.

The step is written out frame by frame, so that a prediction and a remembered step look alike.
"""

from ..compiled import inner, kernel
from .frames import begin_frame, lay_first_frame, summarise
from .kinds import Board
from .language import Effect
from .moving import resolve, set_out
from .program import EFFECT, LAYER, Program, fire
from .tape import (
    AFTER,
    CAME,
    END,
    GOING,
    IS,
    START,
    STRIDE,
    WENT,
    ZERO,
    Numbers,
    Tape,
    has_thing,
    note_thing,
    offset,
)

MOST_TICKS = 40


@inner
def _advance(tape: Tape, frame: int) -> None:
    """Lay the frame that follows from this one's moves."""
    start, end, stride = (
        tape.frames[frame, START],
        tape.frames[frame, END],
        tape.frames[frame, STRIDE],
    )
    size, cells = begin_frame(tape, frame + 1, frame + 1), tape.cells
    for cell in range(start + 1, end):
        for word in range(cells.shape[2]):
            for way in range(4):
                cells[cell + size, IS, word] &= ~cells[cell, WENT + way, word]
    for cell in range(start + 1, end):
        for way in range(4):
            ahead, goers = cell + size + offset(way, stride), ZERO
            for word in range(cells.shape[2]):
                goers |= cells[cell, WENT + way, word]
            if not goers:
                continue
            for layer in range(len(tape.layers)):
                if has_thing(tape, cell, WENT + way, layer):
                    for word in range(cells.shape[2]):
                        thing = cells[cell, WENT + way, word] & tape.layers[layer, word]
                        cells[ahead, IS, word] &= ~tape.layers[layer, word]
                        cells[ahead, IS, word] |= thing
                        cells[ahead, CAME + way, word] |= thing
    summarise(tape, frame + 1)


@inner
def _change(tape: Tape, frame: int, program: Program) -> None:
    """Lay the frame after the moves, which recalls them all, and run the laws of change in it."""
    size, cells = begin_frame(tape, frame, 0), tape.cells
    start = tape.frames[frame, START]
    for cell in range(1, size):
        for word in range(cells.shape[2]):
            cells[start + cell, AFTER, word] = cells[start + cell, IS, word]
            for tick in range(frame):
                for way in range(4):
                    cells[start + cell, GOING + way, word] |= cells[
                        tick * size + cell, WENT + way, word
                    ]
                    cells[start + cell, CAME + way, word] |= cells[
                        tick * size + cell, CAME + way, word
                    ]
    summarise(tape, frame)
    for law in range(len(program.laws)):
        if program.laws[law, EFFECT] == Effect.BECOME.value:
            for case in range(fire(tape, frame, program, law)):
                cell = tape.fired[case] >> 2
                for word in range(cells.shape[2]):
                    others = cells[cell, AFTER, word] & ~tape.layers[program.laws[law, LAYER], word]
                    cells[cell, AFTER, word] = others | program.results[law, word]


@kernel
def run(
    tape: Tape, board: Board, key: int, program: Program, script: Numbers, scripted: bool
) -> int:
    """Write a step out on a tape, and count its frames. The last is the frame after the moves.

    If it is `scripted`, the moves are not the laws' but the rows (tick, cell, way, layer).
    """
    lay_first_frame(tape, board, key)
    frame = 0
    while frame < MOST_TICKS:
        moved = False
        if scripted:
            for row in range(len(script)):
                if script[row, 0] == frame:
                    cell = tape.frames[frame, START] + script[row, 1]
                    note_thing(tape, frame, cell, WENT + script[row, 2], script[row, 3])
                    moved = True
        set_out(tape, frame, program, scripted)
        if not (moved or (not scripted and resolve(tape, frame, program))):
            break
        _advance(tape, frame)
        frame += 1
    _change(tape, frame + 1, program)
    return frame + 2
