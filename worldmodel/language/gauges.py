"""Gauges: laws that drive a budget bar from a hidden counter, at a fractional rate."""

from dataclasses import dataclass
from typing import NamedTuple

from ..compiled import inner, kernel
from ..grids import Immutable
from .bars import Bar

ROUNDINGS = ("round", "floor", "ceil")
HIDDEN = -1
"""The reading of a bar that does not show."""

ROLES = 4
OTHER, ARROW, POINTER, UNDO = range(ROLES)
"""What an action is known to be for."""
OUTCOMES = 3
INERT, IDLE, CHANGING = range(OUTCOMES)
"""What came of an action: nothing, as its key or its target is inert; nothing; a changed board.
An occasion is `OUTCOMES * role + outcome`."""

ALWAYS, UNLESS_INERT, WHEN_CHANGING, NEVER = 0b111, 0b110, 0b100, 0
"""Which outcomes of a role count."""


class Pace(NamedTuple):
    """The occasions that count, as a bit mask, how many empty the bar, and how it is rounded.

    A bar that `refills` starts again at the first tick after it has run out.
    """

    ticks: int
    budget: int
    rounding: int
    unit: int = 1
    """The bar is spent in blocks of this many pixels."""
    refills: int = 0


@inner
def cells_spent(length: int, pace: Pace, count: int) -> int:
    """The reading after `count` ticks."""
    blocks = length // pace.unit
    whole, rest = divmod(blocks * min(count, pace.budget), pace.budget)
    if pace.rounding == 0:
        # Halves go to an even number of remaining blocks, as Python's round has it.
        whole += 2 * rest + (blocks - whole) % 2 > pace.budget
    return pace.unit * (whole + (pace.rounding == 2 and rest > 0))


@kernel
def advance(length: int, pace: Pace, count: int, level: int, occasion: int) -> tuple[int, int]:
    """The next count and reading. A count that the bar contradicts is first brought into line."""
    if cells_spent(length, pace, count) != level:
        while count > 0 and cells_spent(length, pace, count) > level:
            count -= 1
        while count < pace.budget and cells_spent(length, pace, count) < level:
            count += 1
    if not pace.ticks >> occasion & 1:
        return count, level
    if count >= pace.budget:
        return (0, 0) if pace.refills else (count, level)
    return count + 1, cells_spent(length, pace, count + 1)


@dataclass(frozen=True)
class Gauge(Immutable):
    """A bar and its pace. A level that has none of its own in `paces` gets the `latest`."""

    bar: Bar
    latest: Pace
    paces: tuple[tuple[int, Pace], ...] = ()
    inert: int = 0
    """The colours on which an idle click is inert, as `grids.set_of` gives them."""
    inert_keys: int = 0
    """The keys that are inert when idle, likewise."""

    def pace(self, level: int) -> Pace:
        """The pace on a level."""
        return dict(self.paces).get(level, self.latest)
