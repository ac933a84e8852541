"""Translates what the older model remembered from step to step into today's counts.

An event is of one key or one colour. So "the board changed" is told by the colour of the thing that
the theory's best-supported law is about.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..cells import Cell
from ..grids import CLICK, NO_KEY
from ..language.counts import BEGINNING, EACH_STEP, HIGHEST_COUNT, Count, Event
from ..language.words import FACTS, Comparison, Fact, Happening, View
from ..text import parsing as p
from . import places
from .formulas import TRUE, Formula, affirmed, all_of, any_of, denied, fact, seen
from .subjects import OlderThings

MOST_CYCLES = 4
"""A count is told to be odd or even for ever. A longer cycle is followed only so many times."""
_LONGEST_PHASE, _FACTORS = FACTS - Fact.PHASE + 1, {10: (2, 5), 12: (3, 4)}


def _counted(
    event: Event, comparison: Comparison, number: int = 0, since: Event = BEGINNING
) -> Formula:
    return seen(View.MOMENT, Fact.COUNT, Count(event, since, comparison, number))


def _never(event: Event, since: Event = BEGINNING) -> Formula:
    return _counted(event, Comparison.EXACTLY, 0, since)


def _in_phase(event: Event, period: int, rest: int) -> Formula:
    """Make the formula that the count of an event, modulo `period`, is `rest`."""
    if rest >= period:
        return []
    if period == 1:
        return TRUE
    if period == 2:
        odd = _counted(event, Comparison.ODD)
        return odd if rest else denied(odd)
    totals = range(rest, MOST_CYCLES * period, period)
    return any_of(_counted(event, Comparison.EXACTLY, total) for total in totals)


def _steps_in_phase(period: int, rest: int) -> Formula:
    """As `_in_phase`, for the count of steps. A long cycle may be two short ones together."""
    cycles = _FACTORS.get(period, (period,))
    if rest >= period or not all(2 <= cycle <= _LONGEST_PHASE for cycle in cycles):
        return _in_phase(EACH_STEP, period, rest)
    return all_of(fact(Fact.PHASE + cycle - 2, rest % cycle) for cycle in cycles)


class Registers(NamedTuple):
    """Translates older conditions on counts, with a method for each.

    A method raises a `ValueError` if the theory names no key or colour that could be counted.
    """

    older: OlderThings

    @property
    def _change(self) -> Event:
        if self.older.changing_colour is None:
            raise ValueError("no law shows what changes")
        return Event(Happening.CHANGED, self.older.changing_colour)

    @property
    def _arrows(self) -> list[int]:
        return [key for key, _ in self.older.words.world.arrows]

    def presses(self, period: int, rest: int) -> Formula:
        """Translate a cycle in the presses of the key that neither points nor undoes."""
        keys = self.older.keys - {CLICK, *self._arrows, *self.older.words.world.undo}
        if len(keys) != 1:
            raise ValueError("a count is of one key")
        return _in_phase(Event(Happening.KEY, min(keys)), period, rest)

    def changes(self, period: int, rest: int) -> Formula:
        """Translate a cycle in the number of times that the board has changed."""
        return _in_phase(self._change, period, rest)

    def idled(self, counted: Event, comparison: places.OlderComparison) -> Formula:
        """Translate a comparison with the number of actions since the last change."""
        relation, number = comparison
        if number not in range(HIGHEST_COUNT - 1):
            raise ValueError("no count goes so far")
        if relation in ("is", "is not"):
            found = _counted(counted, Comparison.EXACTLY, number, self._change)
        else:
            least = number + (relation == "is above")
            found = _counted(counted, Comparison.AT_LEAST, least, self._change)
        return found if relation in ("is", "is above") else denied(found)

    def last_change(self, keys: Sequence[int]) -> Formula:
        """Translate "the last action that changed the board was one of these keys".

        With no colour to tell a change by, the last action of all is taken for it.
        """
        if self.older.changing_colour is None:
            return fact(Fact.LAST_KEY, *keys)
        change, presses = self._change, [Event(Happening.KEY, k) for k in keys if k != NO_KEY]
        together = any_of(all_of([_never(change, k), _never(k, change)]) for k in presses)
        if NO_KEY in keys:
            return any_of([together, _never(change)])
        return all_of([together, denied(_never(change))])

    def same_arrow(self) -> Formula:
        """Translate "the same arrow is pressed again"."""
        return any_of(all_of([fact(Fact.KEY, k), fact(Fact.LAST_KEY, k)]) for k in self._arrows)

    def walked_on(self, cells: Sequence[Cell]) -> Formula:
        """Translate "the player has walked on one of these colours".

        That is taken to mean that the colour has vanished. It is always true of the ground.
        """
        if {*cells} & self.older.walkable and len(self.older.walkable) == 1:
            return TRUE
        return any_of(denied(_never(Event(Happening.VANISHED, cell))) for cell in cells)


def a_register(older: OlderThings) -> p.Parser[Formula]:
    """Reads what is said of counts, of a repeated arrow, and of what has been walked on."""
    registers, number = Registers(older), p.number(range(13))
    cycle = p.either(
        p.word("actions", _steps_in_phase),
        p.word("presses", registers.presses),
        p.word("changes", registers.changes),
    )
    idle = p.either(p.word("keys", EACH_STEP), p.word("clicks", Event(Happening.KEY, CLICK)))
    cells = p.listed(older.words.a_cell, "or")
    return p.either(
        affirmed("the count of {} modulo {} IS {}", lambda f, *n: f(*n), cycle, number, number),
        p.phrase("the count of idle {} {}", registers.idled, idle, places.A_COMPARISON),
        affirmed("the same arrow IS pressed again", registers.same_arrow),
        p.phrase("the colours walked on include {}", registers.walked_on, cells),
        p.phrase("the colours walked on lack {}", lambda c: denied(registers.walked_on(c)), cells),
    )
