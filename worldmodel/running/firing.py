"""Finds the cases in which a law fires. A case is a row and a way, written as `4 * row + way`."""

from ..compiled import inner
from ..language.words import BOARD_LAYER, MINE, NONE, Aspect, Fact, View
from .attributes import attribute_of, fact_of, frames_asked, has_aspect
from .program import ConditionRow, LawRow, Program
from .tape import BOARD_ROW, WORK, Frame, Small, Tape
from .views import look_at


@inner
def _is_among(numbers: Small, condition: ConditionRow, value: int, mine: int) -> bool:
    found = False
    for place in range(condition.values, condition.values_end):
        found |= value == (mine if numbers[place] == MINE else numbers[place])
    return found and value != NONE


@inner
def _is_anywhere(
    tape: Tape, frame: Frame, asked: Frame, way: int, program: Program, condition: ConditionRow
) -> bool:
    row, end = asked.things if asked.is_layered else asked.patches, asked.things_end
    if Aspect.IS.value < condition.aspect < Aspect.WAS.value:
        row, end = asked.stirring, asked.stirring_end
    while row < end:
        if row == asked.patches_end and row != asked.things:
            row = asked.things
            continue
        run = tape.things[row].run
        value = attribute_of(tape, program.facings, row, way, condition.attribute)
        if _is_among(program.numbers, condition, value, NONE):
            for alike in range(row, min(row + run, end)):
                if has_aspect(tape, frame, alike, way, condition.aspect):
                    return True
        row += run
    return False


@inner
def _is_met(
    tape: Tape, number: int, subject: int, way: int, program: Program, condition: ConditionRow
) -> bool:
    frame, attribute = tape.frames[number], condition.attribute
    tape.seen[WORK] += 1
    if condition.sight == View.MOMENT.value and attribute == Fact.COUNT.value:
        return frame.counts >> program.numbers[condition.values] & 1 != 0
    if condition.sight == View.MOMENT.value:
        return _is_among(program.numbers, condition, fact_of(frame, way, attribute), NONE)
    mine = attribute_of(tape, program.facings, subject, way, attribute)
    first, last = frames_asked(frame, number, condition.aspect)
    for asked in range(first, last):
        if condition.sight == View.ANYWHERE.value:
            if _is_anywhere(tape, frame, tape.frames[asked], way, program, condition):
                return True
            continue
        for place in range(look_at(tape, tape.frames[asked], subject, way, condition.sight)):
            row = tape.seen[place]
            value = attribute_of(tape, program.facings, row, way, attribute)
            if _is_among(program.numbers, condition, value, mine) and has_aspect(
                tape, frame, row, way, condition.aspect
            ):
                return True
    return False


@inner
def _ways_that_hold(
    tape: Tape, number: int, subject: int, ways: int, program: Program, first: int, last: int
) -> int:
    """Those of some ways, as bits, in which a range of conditions holds."""
    for place in range(first, last):
        condition, met = program.conditions[place], False
        asked = False
        for way in range(4):
            if ways >> way & 1:
                if not (asked and condition.is_aimless):
                    met, asked = _is_met(tape, number, subject, way, program, condition), True
                ways ^= (met == (condition.denied != 0)) << way
        if not ways:
            break
    return ways


@inner
def fire(tape: Tape, number: int, program: Program, law: LawRow, fired: Small) -> int:
    """Put the cases of a frame in which a law fires in `fired`, and count them."""
    frame, count = tape.frames[number], 0
    row, end = (frame.things, frame.things_end) if law.layer else (frame.patches, frame.patches_end)
    if law.layer == BOARD_LAYER:
        row, end = BOARD_ROW, BOARD_ROW + 1
    ways = _ways_that_hold(tape, number, BOARD_ROW, 15, program, law.first, law.own)
    while ways and row < end:
        run = tape.things[row].run
        if tape.looks[tape.things[row].look].layer == law.layer and _ways_that_hold(
            tape, number, row, ways, program, law.own, law.near
        ):
            for subject in range(row, row + run):
                held = _ways_that_hold(tape, number, subject, ways, program, law.near, law.last)
                if not held or tape.things[subject].is_gone:
                    continue
                for way in range(4):
                    fired[count] = 4 * subject + way
                    count += held >> way & 1
        row += run
    return count
