"""One tick's moves: which things set out, and which of them arrive.

Things of one layer block each other, so a law of pushing need not speak of walls.
"""

from ..compiled import inner
from .language import Effect
from .program import EFFECT, FOLLOWS, LAYER, Program, fire
from .tape import (
    END,
    GOING,
    IS,
    START,
    STRIDE,
    WENT,
    ZERO,
    Tape,
    has_thing,
    has_thing_in_some_way,
    is_edge,
    note_thing,
    offset,
)


@inner
def is_blocked(tape: Tape, frame: int, cell: int, way: int, layer: int) -> bool:
    """Whether a thing cannot enter the next cell, given the moves that happen."""
    stride = tape.frames[frame, STRIDE]
    ahead = cell + offset(way, stride)
    if is_edge(tape, ahead):
        return True
    stays = not has_thing_in_some_way(tape, ahead, WENT, layer)
    return (stays and has_thing(tape, ahead, IS, layer)) or is_entered(tape, ahead, stride, layer)


@inner
def is_entered(tape: Tape, cell: int, stride: int, layer: int) -> bool:
    """Whether some thing of a layer moves into a cell."""
    entered = False
    for way in range(4):
        entered |= has_thing(tape, cell - offset(way, stride), WENT + way, layer)
    return entered


@inner
def is_pressed(tape: Tape, cell: int, way: int, stride: int, layer: int) -> bool:
    """Whether a thing is in the way of one that comes from behind: it stays, or swaps places."""
    behind = cell - offset(way, stride)
    coming = has_thing(tape, behind, GOING + way, layer) or has_thing(
        tape, behind, WENT + way, layer
    )
    swaps = has_thing(tape, cell, WENT + (way ^ 2), layer)
    return coming and (swaps or not has_thing_in_some_way(tape, cell, WENT, layer))


@inner
def could_set_out(tape: Tape, frame: int, cell: int, way: int, layer: int) -> bool:
    """Whether the moves that really happened leave it possible that a thing set out some way."""
    if has_thing_in_some_way(tape, cell, WENT, layer):
        return has_thing(tape, cell, WENT + way, layer)
    return is_blocked(tape, frame, cell, way, layer)


@inner
def set_out(tape: Tape, frame: int, program: Program, known: bool) -> None:
    """Run the laws of motion until no more things set out. If the frame's moves are `known`, a
    thing sets out only where it could have, so that one error does not bring on others."""
    for cell in range(tape.frames[frame, START], tape.frames[frame, END]):
        for word in range(tape.cells.shape[2]):
            for way in range(4):
                tape.cells[cell, GOING + way, word] = ZERO
    first, again = True, True
    while again:
        again = False
        for law in range(len(program.laws)):
            layer = program.laws[law, LAYER]
            if program.laws[law, EFFECT] != Effect.MOVE.value or not (
                first or program.laws[law, FOLLOWS]
            ):
                continue
            for case in range(fire(tape, frame, program, law)):
                cell, way = tape.fired[case] >> 2, tape.fired[case] & 3
                if has_thing_in_some_way(tape, cell, GOING, layer):
                    continue
                if not known or could_set_out(tape, frame, cell, way, layer):
                    note_thing(tape, frame, cell, GOING + way, layer)
                    again = True
        first = False


@inner
def resolve(tape: Tape, frame: int, program: Program) -> bool:
    """Decide which of the things that set out arrive, and say whether any does."""
    moved = False
    while _enter_free_cells(tape, frame) or _give_way(tape, frame, program):
        moved = True
    return moved


@inner
def _enter_free_cells(tape: Tape, frame: int) -> bool:
    start, moved = tape.frames[frame, START], False
    for layer in range(len(tape.layers)):
        for way in range(4):
            if not has_thing(tape, start, GOING + way, layer):
                continue
            for cell in range(start + 1, tape.frames[frame, END]):
                going = has_thing(tape, cell, GOING + way, layer)
                waits = going and not has_thing(tape, cell, WENT + way, layer)
                if waits and not is_blocked(tape, frame, cell, way, layer):
                    note_thing(tape, frame, cell, WENT + way, layer)
                    moved = True
    return moved


@inner
def _give_way(tape: Tape, frame: int, program: Program) -> bool:
    stride, moved = tape.frames[frame, STRIDE], False
    for law in range(len(program.laws)):
        if program.laws[law, EFFECT] != Effect.GIVE_WAY.value:
            continue
        layer = program.laws[law, LAYER]
        for case in range(fire(tape, frame, program, law)):
            cell, way = tape.fired[case] >> 2, tape.fired[case] & 3
            pressed = is_pressed(tape, cell, way, stride, layer)
            if pressed and not is_entered(tape, cell, stride, layer):
                note_thing(tape, frame, cell - offset(way, stride), WENT + way, layer)
                moved = True
    return moved
