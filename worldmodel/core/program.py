"""Laws as tables that one compiled interpreter runs, so a new theory compiles nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..compiled import inner
from .kinds import Kinds, Words
from .language import ANY, NOTHING, Aspect, Condition, Effect, Kind, Law, View
from .tape import END, IS, START, STRIDE, ZERO, Numbers, Tape, has_thing, is_edge
from .views import facts_of, kinds_with, look

EFFECT, LAYER, FIRST, LAST, FOLLOWS = range(5)
"""What is stored of each law. It `FOLLOWS` if it asks what else is setting out."""
VIEW, ASPECT, DENIED = range(3)
"""What is stored of each condition."""


class Program(NamedTuple):
    """Some laws, in order."""

    laws: Numbers
    results: Words
    """(laws, words): what each law makes its layer hold."""
    conditions: Numbers
    kinds: Words
    """(conditions, words)"""


def compile_laws(laws: Sequence[Law], kinds: Kinds) -> Program:
    """The tables for some laws. Each law's cheapest and strictest conditions come first."""
    rows, results, conditions = [], [], list[Condition]()
    for (effect, layer, value), asked in laws:
        follows = any(c.aspect in (Aspect.GOING, Aspect.GOING_ANY_WAY) for c in asked)
        rows.append((effect, layer, len(conditions), len(conditions) + len(asked), follows))
        results.append(
            kinds.bits([] if value == NOTHING else [Kind(layer, value), Kind(layer, ANY)])
        )
        conditions += sorted(asked, key=lambda c: (c.view > View.AROUND, c.denied, c.view))
    return Program(
        np.array(rows, np.int64).reshape(-1, 5),
        np.array(results, np.uint64).reshape(-1, kinds.words),
        np.array([(c.view, c.aspect, c.denied) for c in conditions], np.int64).reshape(-1, 3),
        np.array([kinds.bits(c.kinds) for c in conditions], np.uint64).reshape(-1, kinds.words),
    )


@inner
def _is_met_in(tape: Tape, cell: int, way: int, program: Program, condition: int) -> bool:
    found, aspect = ZERO, program.conditions[condition, ASPECT]
    for word in range(tape.cells.shape[2]):
        found |= kinds_with(tape, cell, aspect, way, word) & program.kinds[condition, word]
    return found != ZERO


@inner
def _may_fire(tape: Tape, frame: int, way: int, program: Program, law: int) -> bool:
    """Whether the moment and the summary let a law fire somewhere in a frame."""
    for condition in range(program.laws[law, FIRST], program.laws[law, LAST]):
        view, denied = program.conditions[condition, VIEW], program.conditions[condition, DENIED]
        if view == View.MOMENT.value:
            met = facts_of(tape, frame, way) & program.kinds[condition, 0] != ZERO
        else:
            met = _is_met_in(tape, tape.frames[frame, START], way, program, condition)
        if met == denied and (view <= View.ANYWHERE.value or not denied):
            return False
    return True


@inner
def _holds(tape: Tape, frame: int, cell: int, way: int, program: Program, law: int) -> bool:
    for condition in range(program.laws[law, FIRST], program.laws[law, LAST]):
        view, met = program.conditions[condition, VIEW], False
        if view <= View.ANYWHERE.value:
            continue
        for place in range(look(tape, frame, cell, way, view, program.laws[law, LAYER])):
            met |= _is_met_in(tape, tape.places[place], way, program, condition)
        if met == program.conditions[condition, DENIED]:
            return False
    return True


@inner
def fire(tape: Tape, frame: int, program: Program, law: int) -> int:
    """Put the cases in which a law fires in `tape.fired`, and count them.

    A case is a cell and a way, written as `4 * cell + way`.
    """
    ways = 0
    for way in range(4):
        ways |= _may_fire(tape, frame, way, program, law) << way
    if not ways:
        return 0
    layer, count = program.laws[law, LAYER], 0
    needs_thing = program.laws[law, EFFECT] != Effect.BECOME.value
    stride = tape.frames[frame, STRIDE]
    for cell in range(tape.frames[frame, START] + 1 + stride, tape.frames[frame, END] - stride):
        if is_edge(tape, cell) or (needs_thing and not has_thing(tape, cell, IS, layer)):
            continue
        for way in range(4):
            if ways >> way & 1 and _holds(tape, frame, cell, way, program, law):
                tape.fired[count] = 4 * cell + way
                count += 1
    return count
