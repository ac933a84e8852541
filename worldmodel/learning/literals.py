"""Describes cases by the literals that hold of them. A literal is a condition with one value,
written as `(16 * view + aspect) << 40 | attribute << 32 | value`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import inner, kernel
from ..language.counts import MOST_COUNTS
from ..language.words import FACTS, MINE, NONE, Aspect, Attribute, Fact, View
from ..running.attributes import attribute_of, fact_of, frames_asked, has_aspect
from ..running.pointers import bare
from ..running.tape import Frame, Numbers, Small, Tape
from ..running.views import look_at

type Words = NDArray[np.uint64]

VIEWS, ASPECTS = len(View), len(Aspect)
SLOTS = 2**14
MOST_LITERALS = SLOTS // 2
ONE = np.uint64(1)
_BEING = 1 << Aspect.IS | 1 << Aspect.WAS


class Table(NamedTuple):
    """The literals that have been met, each with a row of bits for the cases of which it holds."""

    bits: Words
    literals: Numbers
    slots: Small
    """A hash table of rows, which count from 1 here. Its last entry is how many there are."""
    allowed: Small
    """(views,): the aspects that may be asked, as bits."""
    facings: Small
    families: Small
    """The family of each kind, or `NONE`."""


@inner
def _mark(table: Table, view: int, aspects: int, attribute: int, value: int, column: int) -> None:
    slots, aspect = table.slots, 0
    while aspects >> aspect:
        if aspects >> aspect & 1:
            literal = (16 * view + aspect) << 40 | attribute << 32 | value & 0xFFFFFFFF
            slot = (literal ^ literal >> 29) * 0x2545F4914F6CDD1D >> 40 & SLOTS - 1
            while slots[slot] and table.literals[slots[slot] - 1] != literal:
                slot = (slot + 1) & SLOTS - 1
            if not slots[slot]:
                if slots[SLOTS] == MOST_LITERALS:
                    return
                table.literals[slots[SLOTS]] = literal
                for word in range(table.bits.shape[1]):
                    table.bits[slots[SLOTS], word] = 0
                slots[SLOTS] += 1
                slots[slot] = slots[SLOTS]
            table.bits[slots[slot] - 1, column >> 6] |= ONE << np.uint64(column & 63)
        aspect += 1


@inner
def _aspects(tape: Tape, frame: Frame, row: int, way: int, asked: int) -> int:
    thing, found = tape.things[row], 0
    if max(thing.heading, thing.going, thing.went) < 0:
        asked &= 1 | 1 << Aspect.WAS.value | 1 << Aspect.CLICKED.value | 1 << Aspect.BARE.value
    for aspect in range(ASPECTS):
        if asked >> aspect & 1 and has_aspect(tape, frame, row, way, aspect):
            found |= 1 << aspect
    return found


@inner
def _describe(
    tape: Tape, table: Table, subject: int, row: int, way: int, view: int, aspects: int, column: int
) -> None:
    look, own = tape.looks[tape.things[row].look], tape.looks[tape.things[subject].look]
    is_placed = view == View.SELF.value or view == View.CLICKED.value
    if not aspects:
        return
    for attribute in range(look.attribute_count):
        value, asked = look.attributes[attribute] + 0, aspects
        if attribute == Attribute.FAMILY.value:
            kind = look.attributes[Attribute.KIND.value]
            value = table.families[kind] if 0 <= kind < len(table.families) else NONE
        elif Attribute.FAMILY.value < attribute < Attribute.KIND.value:
            is_near = attribute == Attribute.FACING.value and View.SELF.value <= view
            if is_placed or is_near:
                value, asked = (
                    attribute_of(tape, table.facings, row, way, attribute),
                    aspects & _BEING,
                )
        elif attribute == Attribute.KIND.value and look.area == 1:
            continue
        if value != NONE:
            _mark(table, view, asked, attribute, value, column)
            is_comparable = attribute >= Attribute.KIND.value and attribute != Attribute.LAYER.value
            is_other = view != View.SELF.value and view != View.ANYWHERE.value
            if is_comparable and is_other and value == own.attributes[attribute]:
                _mark(table, view, asked, attribute, MINE, column)


@inner
def _describe_all(
    tape: Tape, table: Table, frame: Frame, row: int, end: int, way: int, asked: int, column: int
) -> None:
    while row < end:
        run, aspects = tape.things[row].run, 0
        for alike in range(row, row + run):
            thing = tape.things[alike]
            is_wanted = (asked & ~aspects) & (1 | 1 << Aspect.WAS.value | 1 << Aspect.BARE.value)
            if is_wanted or max(thing.heading, thing.going, thing.went) >= 0:
                aspects |= _aspects(tape, frame, alike, way, asked & ~aspects)
        _describe(tape, table, row, row, way, View.ANYWHERE.value, aspects, column)
        row += run


@inner
def _describe_moment(table: Table, frame: Frame, way: int, column: int) -> None:
    for fact in range(FACTS):
        value = fact_of(frame, way, fact)
        if value != NONE:
            _mark(table, View.MOMENT.value, 1, fact, value, column)
    for count in range(MOST_COUNTS):
        if frame.counts >> count & 1:
            _mark(table, View.MOMENT.value, 1, Fact.COUNT.value, count, column)


@kernel
def tabulate(tape_arrays: Tape, table_arrays: Table, cases: Numbers, columns: Numbers) -> None:
    """Set a column of the table for each of some cases."""
    tape, table = bare(tape_arrays), bare(table_arrays)
    for place in range(len(cases)):
        number, subject, way = (
            cases[place] >> 32,
            (cases[place] & 0xFFFFFFFF) >> 2,
            cases[place] & 3,
        )
        frame, column = tape.frames[number], columns[place]
        _describe_moment(table, frame, way, column)
        for earlier in range(frame.first, number + 1):
            shown, aspects = tape.frames[earlier], 0
            for aspect in range(ASPECTS):
                first, last = frames_asked(frame, number, aspect)
                aspects |= (first <= earlier < last) << aspect
            for view in range(View.ANYWHERE.value, VIEWS):
                asked = aspects & table.allowed[view]
                if not asked:
                    continue
                if view == View.ANYWHERE.value:
                    start = shown.patches_end if shown.is_layered else shown.patches
                    for row, end in ((start, shown.patches_end), (shown.things, shown.things_end)):
                        _describe_all(tape, table, frame, row, end, way, asked, column)
                    continue
                for seen in range(look_at(tape, shown, subject, way, view)):
                    row = tape.seen[seen] + 0
                    found = _aspects(tape, frame, row, way, asked)
                    _describe(tape, table, subject, row, way, view, found, column)
