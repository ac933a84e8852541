"""What each view and each aspect of the language means, on a tape."""

import numpy as np

from ..compiled import inner
from .language import Aspect, Fact, View
from .tape import (
    CAME,
    GOING,
    GROUND,
    IS,
    KEY,
    ONE,
    START,
    STRIDE,
    TICK,
    WAS,
    ZERO,
    Tape,
    is_edge,
    offset,
)

LARGEST_GROUP = 24
"""More like things than this, joined together, are scenery and have no group."""


@inner
def facts_of(tape: Tape, frame: int, way: int) -> np.uint64:
    """The facts of a moment, as bits. The key counts only in the first tick."""
    facts = 1 << Fact.WAY.value + way
    if tape.frames[frame, TICK] == 0:
        key = tape.frames[frame, KEY]
        facts |= 1 << Fact.FIRST_TICK.value | 1 << Fact.KEY.value + key
        if tape.arrows[key] >= 0:
            turn = (tape.arrows[key] - way) & 3
            facts |= 1 << Fact.KEY_IS_ARROW.value | 1 << (
                Fact.KEY_ACROSS.value if turn & 1 else turn
            )
    return np.uint64(facts)


@inner
def kinds_with(tape: Tape, cell: int, aspect: int, way: int, word: int) -> np.uint64:
    """One word of the kinds that have an aspect in a cell."""
    cells = tape.cells
    if aspect <= Aspect.WAS.value:
        return cells[cell, IS if aspect == Aspect.IS.value else WAS, word]
    came = aspect == Aspect.CAME.value or aspect == Aspect.CAME_ANY_WAY.value
    plane = CAME if came else GOING
    if aspect <= Aspect.CAME.value:
        return cells[cell, plane + way, word]
    either = cells[cell, plane, word] | cells[cell, plane + 1, word]
    return either | cells[cell, plane + 2, word] | cells[cell, plane + 3, word]


@inner
def look(tape: Tape, frame: int, cell: int, way: int, view: int, layer: int) -> int:
    """Put the cells of a view in `tape.places`, and count them."""
    places, stride = tape.places, tape.frames[frame, STRIDE]
    if view <= View.HERE.value:
        places[0] = cell if view == View.HERE.value else tape.frames[frame, START]
        return 1
    step, side = offset(way, stride), offset(way + 1, stride)
    if view == View.BESIDE.value or view == View.AROUND.value:
        places[0], places[1], places[2], places[3] = (
            cell + side,
            cell - side,
            cell + step,
            cell - step,
        )
        return 2 if view == View.BESIDE.value else 4
    if not view & 1:  # A view behind is the one before it, turned round.
        view, step = view - 1, -step
    places[0] = cell + step
    if view == View.TWO_AHEAD.value and not is_edge(tape, cell + step):
        places[0] += step
    elif view == View.CORNERS_AHEAD.value:
        places[0], places[1] = cell + step + side, cell + step - side
        return 2
    elif view == View.GROUP_AHEAD.value:
        return _look_past_group(tape, cell, step, stride, layer)
    elif view >= View.FIRST_AHEAD.value:
        return _look_along(tape, tape.frames[frame, START], cell + step, step, view)
    return 1


@inner
def _look_along(tape: Tape, summary: int, first: int, step: int, view: int) -> int:
    cell, count = first, 0
    while not is_edge(tape, cell):
        stops = ZERO
        for word in range(tape.cells.shape[2]):
            held = tape.cells[cell, IS, word]
            if view == View.FIRST_AHEAD.value:
                stops |= held & ~tape.cells[summary, GROUND, word]
            elif view == View.PAST_AHEAD.value:
                stops |= held ^ tape.cells[first, IS, word]
        if stops:
            break
        if view == View.LINE_AHEAD.value:
            tape.places[count] = cell
            count += 1
        cell += step
    tape.places[count] = cell
    return count + 1


@inner
def _look_past_group(tape: Tape, cell: int, step: int, stride: int, layer: int) -> int:
    places, size, done = tape.places, 1, 0
    places[0] = cell
    while done < size:
        for way in range(4):
            other = places[done] + offset(way, stride)
            joins = _is_alike(tape, cell, other, layer)
            for member in range(size):
                joins &= places[member] != other
            if joins:
                if size == LARGEST_GROUP:
                    return 0
                places[size] = other
                size += 1
        done += 1
    count = 0
    for member in range(size):
        if not _is_alike(tape, cell, places[member] + step, layer):
            places[count] = places[member] + step
            count += 1
    return count


@inner
def _is_alike(tape: Tape, cell: int, other: int, layer: int) -> bool:
    differences = tape.cells[other, IS, 0] & ONE
    for word in range(tape.cells.shape[2]):
        differences |= (tape.cells[cell, IS, word] ^ tape.cells[other, IS, word]) & tape.layers[
            layer, word
        ]
    return differences == ZERO
