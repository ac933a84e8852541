"""Which goals a board suggests, and which the steps that won and did not win bear out."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import combinations
from math import log2
from typing import NamedTuple

from ..grids import VALUES
from .facts import Form, Goal, GoalFact
from .layout import Layout
from .settings import SETTINGS
from .sites import HEIGHT, WIDTH

BITS = {
    Form.ENTER: 1.0,
    Form.FILLED: 1.5,
    Form.SORTED: 1.2,
    Form.STOWED: 1.4,
    Form.MATCHED: 1.2,
    Form.MIRRORED: 1.5,
    Form.GONE: 1.8,
    Form.HOUSED: 2.0,
    Form.VISITED: 2.2,
    Form.JOINED: 2.2,
    Form.ALIGNED: 1.5,
    Form.PRESS_AT: 1.4,
    Form.PRESS_LADEN: 2.6,
    Form.PRESS_FREE: 2.6,
    Form.CLICK_BY: 3.2,
    Form.CLICK_MOVER: 3.2,
    Form.REACHED: 2.4,
    Form.PRESS_ON: 2.0,
    Form.PRESS_BY: 2.6,
    Form.CLICK: 2.6,
    Form.PRESS: 3.0,
    Form.PUSH: 3.2,
}
"""What each form adds to a goal's description length."""
_TASKS = (Form.GONE, Form.FILLED, Form.VISITED)


class StepFacts(NamedTuple):
    """What held of a step, on a level of these kinds."""

    facts: frozenset[GoalFact]
    kinds: frozenset[int]

    def bears_out(self, fact: GoalFact) -> bool:
        """Whether the fact held of this step."""
        return fact in self.facts or fact.is_vacuous(self.kinds)


class GoalEvidence:
    """The facts of a game's steps, from all of its levels."""

    def __init__(self) -> None:
        self._wins = deque[StepFacts](maxlen=SETTINGS.latest_wins)
        self._others: dict[StepFacts, int] = {}
        self._held: set[GoalFact] = set()
        self.landmarks: list[GoalFact] = []
        """What has been done before every win, in the order of the last."""
        self.begin_life(frozenset())
        self._beliefs: dict[Goal, float] | None = {}

    def begin_level(self) -> None:
        """Let what earlier levels have refuted be proposed again."""
        self._held.clear()

    def begin_life(self, facts: frozenset[GoalFact]) -> None:
        """Note the facts that hold before anything has been done."""
        self._given, self._trail = facts, dict[GoalFact, None]()

    def add(self, facts: frozenset[GoalFact], kinds: frozenset[int], won: bool) -> None:
        """Note a real step."""
        step = StepFacts(facts, kinds)
        self._held |= facts
        if won:
            self._wins.append(step)
            lasting = (f for f in self._trail if all(win.bears_out(f) for win in self._wins))
            self.landmarks = list(dict.fromkeys([*lasting, *self.landmarks]))
            self.landmarks = [f for f in self.landmarks if step.bears_out(f)]
        elif step in self._others or len(self._others) < SETTINGS.most_steps:
            self._others[step] = self._others.get(step, 0) + 1
        self._trail = {fact: None for fact in self._trail if fact in facts}
        self._trail |= dict.fromkeys(sorted(f for f in facts - self._given if f.form in _TASKS))
        if won or any(all(map(step.bears_out, goal.facts)) for goal in self._beliefs or ()):
            self._beliefs = None

    @property
    def beliefs(self) -> dict[Goal, float]:
        """The goals that wins bear out, with their description lengths, the shortest first."""
        if self._beliefs is None:
            found = sorted((bits, goal) for goal, bits in self._induce().items())
            self._beliefs = {goal: bits for bits, goal in found if bits < SETTINGS.most_bits}
        return self._beliefs

    def _induce(self) -> dict[Goal, float]:
        def where(fact: GoalFact, steps: Iterable[StepFacts]) -> int:
            return sum(1 << i for i, step in enumerate(steps) if step.bears_out(fact))

        others, counts = list(self._others), list(self._others.values())
        # Each binary digit of the steps' counts, as a mask over the steps.
        places = range(max(counts, default=0).bit_length())
        digits = [sum((count >> k & 1) << i for i, count in enumerate(counts)) for k in places]
        facts = sorted(frozenset().union(*(win.facts for win in self._wins)))
        wins = {fact: where(fact, self._wins) for fact in facts}
        rest = {fact: where(fact, others) for fact in facts}
        facts.sort(key=lambda fact: (-wins[fact].bit_count(), rest[fact].bit_count()))
        facts, found = sorted(facts[: SETTINGS.most_facts]), dict[Goal, float]()
        for size in range(1, SETTINGS.longest_goal + 1):
            for parts in combinations(facts, size):
                won = met = -1
                for fact in parts:
                    won, met = won & wins[fact], met & rest[fact]
                if not won or any(fact.of_action for fact in parts[:-1]):
                    continue
                bits = sum(BITS[f.form] + SETTINGS.trait_bits * (f.colour >= VALUES) for f in parts)
                bits += SETTINGS.missed_win_bits * (len(self._wins) - won.bit_count())
                if bits < SETTINGS.most_bits:
                    count = sum((met & digit).bit_count() << k for k, digit in enumerate(digits))
                    bits += SETTINGS.counterexample_bits * log2(1 + count)
                    shorter = (Goal(fewer) for fewer in combinations(parts, size - 1))
                    if all(bits < found.get(goal, SETTINGS.most_bits) for goal in shorter):
                        found[Goal(parts)] = bits
        return found

    def proposals(self, layout: Layout) -> dict[Goal, float]:
        """The goals that a level's looks suggest and none of its frames has refuted, each with a
        weight of up to 1."""
        found = {Goal((fact,)): weight for fact, weight in _hints(layout) if fact not in self._held}
        return dict(sorted(found.items(), key=lambda item: -item[1]))


def _hints(layout: Layout) -> Iterator[tuple[GoalFact, float]]:
    for fact in layout.candidate_facts():
        if fact.form in (Form.FILLED, Form.HOUSED, Form.VISITED):
            weight = 0.0 if fact.colour in layout.movers | layout.steered else _fit(layout, *fact)
        else:
            weight = _hint(layout, fact.form, fact.colour)
        if weight:
            yield fact, weight * (0.5 if fact.other in layout.autonomous else 1.0)
    if not layout.steered:
        return
    for colour in sorted(layout.colours - layout.movers - layout.steered):
        if len(layout.sites_of(colour)) == 1:
            yield GoalFact(Form.VISITED if layout.facings else Form.ENTER, colour), 0.62


def _hint(layout: Layout, form: Form, colour: int) -> float:
    """How much a level's looks suggest a fact that names no places."""
    if form is Form.GONE and colour in layout.shrunk - layout.steered:
        return 0.3 if colour in layout.ground else 0.55 if len(layout.sites_of(colour)) else 0.37
    if form in (Form.SORTED, Form.STOWED):
        return (
            1.0
            if layout.frames.keys() & (layout.movers | layout.steered | layout.changed_colours)
            else 0.4
        )
    if form is Form.MIRRORED:
        return 0.65 if layout.coarse else 0.3
    if form is Form.MATCHED:
        return 1.0 if layout.coarse and not layout.ground else 0.65
    if form is Form.ALIGNED:
        return 0.8 if layout.changed_colours.intersection(layout.pairs) else 0.4
    return 0.5 * (form is Form.JOINED)


def _fit(layout: Layout, form: Form, colour: int, other: int) -> float:
    """The weight of a fact about a colour's places: most if as many movers have their shape."""
    places, things = layout.sites_of(colour), layout.sites_of(other)
    few = len(places) <= 8
    if form is Form.VISITED:
        return 0.0 if len(places) < 2 else 0.5 if few else 0.3
    if other in layout.movers and form is Form.FILLED and len(things) >= len(places):
        sizes = [{*map(tuple, own[:, [WIDTH, HEIGHT]].tolist())} for own in (places, things)]
        fit = 1.0 if layout.shapes(colour) & layout.shapes(other) or layout.coarse else 0.75
        return 0.47 if len(things) > len(places) else fit if sizes[0] == sizes[1] else 0.65
    if form is Form.FILLED:
        return 0.5 * (other in layout.grown - layout.steered)
    return (0.47 if few else 0.3) * (other in layout.movers and 0 < len(things) < len(places))
