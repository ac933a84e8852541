"""Which goals a board suggests, and which the steps that won and did not win bear out."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import combinations
from math import log2
from typing import NamedTuple

from ..grids import VALUES
from .chart import Chart
from .facts import Fact, Form, Goal

BITS = {
    Form.ENTER: 1.0,
    Form.FILLED: 1.5,
    Form.SORTED: 1.2,
    Form.MATCHED: 1.2,
    Form.MIRRORED: 1.5,
    Form.GONE: 1.8,
    Form.HOUSED: 2.0,
    Form.VISITED: 2.2,
    Form.JOINED: 2.2,
    Form.ALIGNED: 1.5,
    Form.PRESS_AT: 1.4,
    Form.CLICK_BY: 3.2,
    Form.REACHED: 2.4,
    Form.PRESS_ON: 2.0,
    Form.PRESS_BY: 2.6,
    Form.CLICK: 2.6,
    Form.PRESS: 3.0,
    Form.PUSH: 3.2,
}
"""What each form adds to a goal's description length."""
A_TRAIT = 0.2
"""A trait costs more than a colour, since it may be the wrong one of the colour's."""
MISSED_WIN, COUNTEREXAMPLE = 3.0, 2.5
"""The bits for a win that a goal does not explain, and for each doubling of the steps that met it
and did not win. Neither rules it out, since a level may have a condition that does not show."""
MOST_BITS = 14.0
LONGEST = 3
MOST_FACTS = 24
MOST_STEPS = 4096
LATEST_WINS = 12
"""Older wins are forgotten, so that a few odd ones among hundreds rule no goal out."""


class Step(NamedTuple):
    """What held of a step, on a level of these kinds."""

    facts: frozenset[Fact]
    kinds: frozenset[int]

    def bears_out(self, fact: Fact) -> bool:
        """Whether the fact held of it."""
        return fact in self.facts or fact.is_vacuous(self.kinds)


class Evidence:
    """The facts of a game's steps, from all of its levels."""

    def __init__(self) -> None:
        self._wins = deque[Step](maxlen=LATEST_WINS)
        self._others: dict[Step, int] = {}
        self._held: set[Fact] = set()
        self._beliefs: dict[Goal, float] | None = {}

    def begin_level(self) -> None:
        """Let what earlier levels have refuted be proposed again."""
        self._held.clear()

    def add(self, facts: frozenset[Fact], kinds: frozenset[int], won: bool) -> None:
        """Note a real step."""
        step = Step(facts, kinds)
        self._held |= facts
        if won:
            self._wins.append(step)
        elif step in self._others or len(self._others) < MOST_STEPS:
            self._others[step] = self._others.get(step, 0) + 1
        if won or any(all(map(step.bears_out, goal.facts)) for goal in self._beliefs or ()):
            self._beliefs = None

    @property
    def beliefs(self) -> dict[Goal, float]:
        """The goals that wins bear out, with their description lengths, the shortest first."""
        if self._beliefs is None:
            found = sorted((bits, goal) for goal, bits in self._induce().items())
            self._beliefs = {goal: bits for bits, goal in found if bits < MOST_BITS}
        return self._beliefs

    def _induce(self) -> dict[Goal, float]:
        def where(fact: Fact, steps: Iterable[Step]) -> int:
            return sum(1 << i for i, step in enumerate(steps) if step.bears_out(fact))

        others, counts = list(self._others), list(self._others.values())
        # Each binary digit of the steps' counts, as a mask over the steps.
        places = range(max(counts, default=0).bit_length())
        digits = [sum((count >> k & 1) << i for i, count in enumerate(counts)) for k in places]
        facts = sorted(frozenset().union(*(win.facts for win in self._wins)))
        wins = {fact: where(fact, self._wins) for fact in facts}
        rest = {fact: where(fact, others) for fact in facts}
        facts.sort(key=lambda fact: (-wins[fact].bit_count(), rest[fact].bit_count()))
        facts, found = sorted(facts[:MOST_FACTS]), dict[Goal, float]()
        for size in range(1, LONGEST + 1):
            for parts in combinations(facts, size):
                won = met = -1
                for fact in parts:
                    won, met = won & wins[fact], met & rest[fact]
                if not won or any(fact.of_action for fact in parts[:-1]):
                    continue
                bits = sum(BITS[f.form] + A_TRAIT * (f.colour >= VALUES) for f in parts)
                bits += MISSED_WIN * (len(self._wins) - won.bit_count())
                if bits < MOST_BITS:
                    count = sum((met & digit).bit_count() << k for k, digit in enumerate(digits))
                    bits += COUNTEREXAMPLE * log2(1 + count)
                    shorter = (Goal(fewer) for fewer in combinations(parts, size - 1))
                    if all(bits < found.get(goal, MOST_BITS) for goal in shorter):
                        found[Goal(parts)] = bits
        return found

    def proposals(self, chart: Chart) -> dict[Goal, float]:
        """The goals that a level's looks suggest and none of its frames has refuted, each with a
        weight of up to 1. Walking into each kind of thing is left to a player's experiments."""
        found = {Goal((fact,)): weight for fact, weight in _hints(chart) if fact not in self._held}
        return dict(sorted(found.items(), key=lambda item: -item[1]))


def _hints(chart: Chart) -> Iterator[tuple[Fact, float]]:
    for fact in chart.statements():
        form, colour, other = fact
        places, things = (len(chart.sites_of(value)) for value in (colour, other))
        fixed = colour not in chart.movers | chart.steered
        if form in (Form.SORTED, Form.MATCHED, Form.MIRRORED):
            yield fact, 1.0
        elif form in (Form.JOINED, Form.ALIGNED):
            yield fact, 0.3
        elif form is Form.GONE and colour in chart.dwindled - chart.steered:
            yield fact, 0.1 if colour in chart.ground else 0.7 if places else 0.2
        elif form is Form.VISITED and fixed and places > 1:
            yield fact, 0.5 if places <= 8 else 0.1
        elif form is Form.FILLED and fixed and other in chart.movers and things >= places:
            yield fact, 1.0 if things == places else 0.4
        elif form is Form.FILLED and fixed and other in chart.grown - chart.steered:
            yield fact, 0.5
        elif form is Form.HOUSED and fixed and other in chart.movers and 0 < things < places:
            yield fact, 0.4 if places <= 8 else 0.1
