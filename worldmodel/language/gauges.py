"""Gauges: laws that drive a budget bar from a hidden counter, at a fractional rate."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..compiled import inner, kernel
from ..frames import ACTIONS
from ..perception.bars import Bar
from .expressions import NODE_BITS, number_bits

ROUNDINGS = ("round", "floor", "ceil")
HIDDEN = -1
"""The reading of a bar that no longer shows."""

OUTCOMES = 3
INERT, IDLE, CHANGING = range(OUTCOMES)
"""What came of an action: nothing, as it clicked on something inert; nothing; a changed board."""


class Occasion(NamedTuple):
    """What a gauge is told of a step. `target` is a fingerprint of what was clicked, or -1."""

    action: int
    changed: bool
    target: int

    def number(self, inert: Container[int]) -> int:
        """The action with its outcome. A set of these numbers, as a bit mask, is a tick rule."""
        outcome = CHANGING if self.changed else INERT if self.target in inert else IDLE
        return OUTCOMES * self.action + outcome


class Pace(NamedTuple):
    """The occasions that count, how many of them empty the bar, and how its cells are rounded.

    A bar that `refills` starts again at the first tick after it has run out.
    """

    ticks: int
    budget: int
    rounding: int
    unit: int = 1
    """The bar is spent in blocks of this many cells."""
    refills: int = 0

    @property
    def bits(self) -> int:
        """Two bits for what counts of each action, and the other numbers."""
        return NODE_BITS + 2 * len(ACTIONS) + sum(map(number_bits, self[1:]))

    def _counted(self) -> str:
        kinds = {7: "{}", 6: "{} unless on something inert", 4: "{} that changes the board"}
        phrases = []
        for outcomes, phrase in kinds.items():
            keys = [str(a) for a in ACTIONS if self.ticks >> OUTCOMES * a & 7 == outcomes]
            name = "any action" if len(keys) == len(ACTIONS) else "ACTION" + "|".join(keys)
            phrases += [phrase.format(name)] if keys else []
        return ", ".join(phrases) or "nothing"

    def describe(self, length: int) -> str:
        """The pace in words, for a bar of that many cells."""
        formula = f"{ROUNDINGS[self.rounding]}({length // self.unit} × count / {self.budget})"
        formula = f"{self.unit} × {formula}" if self.unit > 1 else formula
        return f"count {self._counted()}; spent := {formula}" + ", then refill" * self.refills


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
class Gauge:
    """A bar, its pace on each level, and patches for the readings that the pace gets wrong.

    Levels are known by the fingerprint of their first frame; a new one gets the `latest` pace.
    """

    bar: Bar
    latest: Pace
    paces: Mapping[int, Pace] = field(default_factory=dict)
    patches: Mapping[int, int] = field(default_factory=dict)
    inert: frozenset[int] = frozenset()
    """The targets on which a click is free."""

    @property
    def bits(self) -> int:
        """Its description length."""
        numbers = [*self.bar, *self.paces, *self.patches, *self.patches.values(), *self.inert]
        paces = sum(pace.bits for pace in (self.latest, *self.paces.values()))
        return NODE_BITS + sum(map(number_bits, numbers)) + paces

    def __str__(self) -> str:
        lines = [f"{self.bar}: {self.latest.describe(self.bar.length)}"]
        lines += [
            f"    on level #{level:x}: {pace.describe(self.bar.length)}"
            for level, pace in self.paces.items()
        ]
        return "\n".join(lines)
