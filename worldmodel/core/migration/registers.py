"""What the older model remembered from step to step, as today's counts.

An event is of one key or one colour. So "the board changed" is told by the colour of the thing that
the theory's best-supported law is about.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ...cells import Cell
from ...grids import CLICK, NO_KEY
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
    """The count of an event leaves some rest, when it is divided by a period."""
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
    """Each method refuses what the theory gives no key or colour for."""

    cast: OlderThings

    @property
    def _change(self) -> Event:
        if self.cast.telltale is None:
            raise ValueError("no law shows what changes")
        return Event(Happening.CHANGED, self.cast.telltale)

    @property
    def _arrows(self) -> list[int]:
        return [key for key, _ in self.cast.words.world.arrows]

    def presses(self, period: int, rest: int) -> Formula:
        """The keys that neither point nor undo have been pressed so often."""
        keys = self.cast.keys - {CLICK, *self._arrows, *self.cast.words.world.undo}
        if len(keys) != 1:
            raise ValueError("a count is of one key")
        return _in_phase(Event(Happening.KEY, min(keys)), period, rest)

    def changes(self, period: int, rest: int) -> Formula:
        """The board has changed so often."""
        return _in_phase(self._change, period, rest)

    def idled(self, counted: Event, comparison: places.OlderComparison) -> Formula:
        """The count of some actions since the last change passes a comparison."""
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
        """One of some keys was last pressed in the step of the last change. With no colour to tell
        a change by, it is that of the last step."""
        if self.cast.telltale is None:
            return fact(Fact.LAST_KEY, *keys)
        change, presses = self._change, [Event(Happening.KEY, k) for k in keys if k != NO_KEY]
        together = any_of(all_of([_never(change, k), _never(k, change)]) for k in presses)
        if NO_KEY in keys:
            return any_of([together, _never(change)])
        return all_of([together, denied(_never(change))])

    def same_arrow(self) -> Formula:
        """An arrow is pressed twice running."""
        return any_of(all_of([fact(Fact.KEY, k), fact(Fact.LAST_KEY, k)]) for k in self._arrows)

    def walked_on(self, cells: Sequence[Cell]) -> Formula:
        """The player has taken one of some colours off the board. It has always been on the
        ground."""
        if {*cells} & self.cast.walkable and len(self.cast.walkable) == 1:
            return TRUE
        return any_of(denied(_never(Event(Happening.VANISHED, cell))) for cell in cells)


def a_register(cast: OlderThings) -> p.Parser[Formula]:
    """Reads what is said of counts, of a repeated arrow, and of what has been walked on."""
    registers, number = Registers(cast), p.number(range(13))
    cycle = p.either(
        p.word("actions", _steps_in_phase),
        p.word("presses", registers.presses),
        p.word("changes", registers.changes),
    )
    idle = p.either(p.word("keys", EACH_STEP), p.word("clicks", Event(Happening.KEY, CLICK)))
    cells = p.listed(cast.words.a_cell, "or")
    return p.either(
        affirmed("the count of {} modulo {} IS {}", lambda f, *n: f(*n), cycle, number, number),
        p.phrase("the count of idle {} {}", registers.idled, idle, places.A_COMPARISON),
        affirmed("the same arrow IS pressed again", registers.same_arrow),
        p.phrase("the colours walked on include {}", registers.walked_on, cells),
        p.phrase("the colours walked on lack {}", lambda c: denied(registers.walked_on(c)), cells),
    )
