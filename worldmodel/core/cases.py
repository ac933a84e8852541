"""What the history says of a target in each case, and where laws disagree with it."""

import numpy as np

from ..compiled import allocating, inner, kernel
from .kinds import Words
from .language import Aspect, Effect, View
from .moving import could_set_out, is_pressed, set_out
from .program import EFFECT, LAYER, Program, fire
from .tape import (
    AFTER,
    END,
    IS,
    START,
    STRIDE,
    WENT,
    ZERO,
    Numbers,
    Tape,
    has_thing,
    is_edge,
    offset,
)
from .views import facts_of, kinds_with, look

NO, YES, EITHER = range(3)
"""The target did not happen; it did; or the history would look the same both ways."""
VIEWS, ASPECTS = len(View), len(Aspect)


@inner
def _holds_result(tape: Tape, cell: int, plane: int, program: Program, law: int) -> bool:
    differences = ZERO
    for word in range(tape.cells.shape[2]):
        held = tape.cells[cell, plane, word] & tape.layers[program.laws[law, LAYER], word]
        differences |= held ^ program.results[law, word]
    return differences == ZERO


@inner
def _truth(tape: Tape, frame: int, cell: int, way: int, program: Program, law: int) -> int:
    effect, layer = program.laws[law, EFFECT], program.laws[law, LAYER]
    if effect == Effect.BECOME.value:
        if not _holds_result(tape, cell, AFTER, program, law):
            return NO
        return EITHER if _holds_result(tape, cell, IS, program, law) else YES
    if effect == Effect.MOVE.value:
        if has_thing(tape, cell, WENT + way, layer):
            return YES
        return EITHER if could_set_out(tape, frame, cell, way, layer) else NO
    stride = tape.frames[frame, STRIDE]
    if not (has_thing(tape, cell, IS, layer) and is_pressed(tape, cell, way, stride, layer)):
        return EITHER
    return YES if has_thing(tape, cell - offset(way, stride), WENT + way, layer) else NO


@kernel
def find_examples(tape: Tape, program: Program, found: Numbers) -> int:
    """List the cases in which the first law's target happened, and count them. A change has no
    way of its own, so it is listed once, for way 0."""
    count, ways = 0, 1 if program.laws[0, EFFECT] == Effect.BECOME.value else 4
    for frame in range(len(tape.frames)):
        for cell in range(tape.frames[frame, START] + 1, tape.frames[frame, END]):
            if is_edge(tape, cell) or (
                ways == 4 and not has_thing(tape, cell, IS, program.laws[0, LAYER])
            ):
                continue
            for way in range(ways):
                if count < len(found) and _truth(tape, frame, cell, way, program, 0) == YES:
                    found[count] = 4 * cell + way
                    count += 1
    return count


@kernel
def try_law(tape: Tape, program: Program, hits: Numbers, alarms: Numbers) -> tuple[int, int]:
    """List the examples that the first law explains and its false alarms, and count both. The
    latest frames come first, and the trial stops when there is no room for more alarms."""
    hit_count = alarm_count = 0
    for frame in range(len(tape.frames) - 1, -1, -1):
        for number in range(fire(tape, frame, program, 0)):
            case = tape.fired[number]
            truth = _truth(tape, frame, case >> 2, case & 3, program, 0)
            if truth == NO:
                alarms[alarm_count] = case
                alarm_count += 1
                if alarm_count == len(alarms):
                    return hit_count, alarm_count
            elif truth == YES and hit_count < len(hits):
                hits[hit_count] = (
                    case & ~3 if program.laws[0, EFFECT] == Effect.BECOME.value else case
                )
                hit_count += 1
    return hit_count, alarm_count


@kernel
def recall_setting_out(tape: Tape, program: Program) -> None:
    """Note in every frame what these laws say set out, blocked or not."""
    for frame in range(len(tape.frames)):
        set_out(tape, frame, program, True)


@allocating
def describe(tape: Tape, cases: Numbers, layer: int) -> Words:
    """(cases, views * aspects, words): the kinds that each case has in each view and aspect."""
    words = tape.cells.shape[2]
    seen = np.zeros((len(cases), VIEWS * ASPECTS, words), np.uint64)
    for number in range(len(cases)):
        cell, way = cases[number] >> 2, cases[number] & 3
        frame, last = 0, len(tape.frames) - 1
        while frame < last:
            middle = (frame + last) // 2
            frame, last = (
                (middle + 1, last) if tape.frames[middle, END] <= cell else (frame, middle)
            )
        seen[number, 0, 0] = facts_of(tape, frame, way)
        for view in range(1, VIEWS):
            for place in range(look(tape, frame, cell, way, view, layer)):
                for aspect in range(ASPECTS):
                    for word in range(words):
                        found = kinds_with(tape, tape.places[place], aspect, way, word)
                        seen[number, view * ASPECTS + aspect, word] |= found
    return seen
