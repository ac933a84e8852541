"""Which goals a game may have: those that its wins bear out, and those that a board suggests."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import log2

from ...worldmodel.grids import CLICK
from ...worldmodel.language.goals import Clause, Demand, Finish, Goal, Quantifier
from ...worldmodel.language.laws import Test
from ...worldmodel.planning.kinds import is_layer
from ...worldmodel.planning.searcher import Glimpse, Searcher
from .settings import SETTINGS

NO, SOME, EVERY = Quantifier
CLAUSE_BITS = {
    (EVERY, True): 1.5,
    (NO, False): 1.8,
    (SOME, True): 2.4,
    (SOME, False): 3.0,
    (NO, True): 3.5,
}
"""What a clause adds to a goal's length, by its quantifier and whether it names a second kind."""
ARROW_BITS, KEY_BITS, CLICK_BITS, BARE_KEY_BITS = 1.2, 2.0, 2.6, 3.0
"""The same for an action that meets something, and for a key whatever it meets."""


def bits_of(demand: Demand) -> float:
    """How long a demand is. Of equal ones, that which names more telling attributes is shorter."""
    if isinstance(demand, Clause):
        bits = CLAUSE_BITS[demand.quantifier, demand.other is not None]
    elif demand.met is None:
        bits = BARE_KEY_BITS
    else:
        bits = {None: ARROW_BITS, CLICK: CLICK_BITS}.get(demand.key, KEY_BITS)
    return bits + sum(
        1.0 if is_layer(kind) else 0.3 * (kind[0] == 6) + kind[0] / 1000 for kind in demand.kinds
    )


def _order(demand: Demand) -> tuple[object, ...]:
    """Sorts demands alike in every process, with any finish last."""
    head = -3 if demand[0] is None else demand[0]
    return isinstance(demand, Finish), head, [(kind[0], sorted(kind[1])) for kind in demand.kinds]


class Evidence:
    """The distinct glimpses of a game's steps. A set of them is a number, with a bit for each."""

    def __init__(self, told: Iterable[Demand]) -> None:
        self._told, self._numbers = {*told}, dict[tuple[Glimpse, bool], int]()
        self._true, self._present = defaultdict[Demand, int](int), defaultdict[Test, int](int)
        self._latest: list[int] = []
        self.wins = self.failures = self.level = 0
        """The latest steps that have won, all that have not, and those of this level."""

    def add(self, glimpse: Glimpse, won: bool) -> int:
        """Note a step, and give its bit if it is news on this level."""
        if (glimpse, won) not in self._numbers:
            if len(self._numbers) >= SETTINGS.most_glimpses and not won:
                return 0
            bit = self._numbers[glimpse, won] = 1 << len(self._numbers)
            for demand in glimpse.true:
                self._true[demand] |= bit
            for kind in glimpse.present:
                self._present[kind] |= bit
        bit, known = self._numbers[glimpse, won], self.level
        if won:
            self._latest = [*self._latest[1 - SETTINGS.latest_wins :], bit]
            self.wins = sum({*self._latest})
            return bit
        self.failures, self.level = self.failures | bit, known | bit
        return bit & ~known

    def where(self, goal: Goal) -> int:
        """The steps of which a goal has held."""
        found = -1
        for demand in goal:
            if isinstance(demand, Finish) or demand in self._told:
                found &= self._true.get(demand, 0)
                continue
            quantifier, subject, other, _ = demand
            present = self._present.get(subject, 0)
            some = self._true.get(Clause(SOME, subject, other), 0) if other else present
            every = self._true.get(demand, 0) | ~present
            found &= (~some, some, every)[quantifier]
        return found

    def said_of_wins(self) -> Iterator[Demand]:
        """The demands that some win has met."""
        for kind in self._present:
            yield from (Clause(quantifier, kind) for quantifier in (NO, SOME))
        for demand, steps in self._true.items():
            if steps & self.wins:
                yield demand
            if isinstance(demand, Clause) and demand.quantifier == SOME and self.wins & ~steps:
                yield demand._replace(quantifier=NO)

    def shortest(self, pool: Mapping[Demand, float], wins: int, failures: int) -> dict[Goal, float]:
        """Conjunctions from a pool, with their lengths, the shortest first. A goal is longer for
        each win that it misses, and for the failures that have met it. A beam search lengthens a
        goal only by what rules some of those out."""

        def missing(steps: int) -> float:
            return SETTINGS.missed_win_bits * (wins & ~steps).bit_count()

        def refuting(steps: int) -> float:
            return SETTINGS.counterexample_bits * log2(1 + (steps & failures).bit_count())

        held = ((demand, bits, self.where((demand,))) for demand, bits in pool.items())
        useful = [row for row in held if failures & ~row[2] and (row[2] & wins or not wins)]
        useful.sort(
            key=lambda row: (row[1] + missing(row[2]) + refuting(row[2]) / 4, _order(row[0]))
        )
        useful, found = useful[: SETTINGS.most_demands], dict[frozenset[int], float]()
        beam = [(frozenset[int](), 0.0, -1, False)]
        for _ in range(SETTINGS.longest_goal):
            grown = []
            for parts, length, steps, has_finish in beam:
                for number, (demand, bits, own) in enumerate(useful):
                    is_finish, more = isinstance(demand, Finish), parts | {number}
                    if not steps & failures & ~own or (is_finish and has_finish) or more in found:
                        continue
                    both = steps & own
                    if both & wins or not wins:
                        longer = length + bits * (SETTINGS.later_share if parts else 1)
                        found[more] = longer + missing(both) + refuting(both)
                        if both & failures:
                            grown.append((more, longer, both, has_finish or is_finish))
            beam = sorted(grown, key=lambda row: found[row[0]])[: SETTINGS.beam]
        goals, kept = dict[Goal, float](), list[frozenset[int]]()
        for parts in sorted(found, key=found.__getitem__)[: 4 * SETTINGS.most_goals]:
            if found[parts] < SETTINGS.most_bits and not any(fewer < parts for fewer in kept):
                kept.append(parts)
                goals[tuple(sorted((useful[part][0] for part in parts), key=_order))] = found[parts]
        return goals


class Hypotheses:
    """Ranks the goals of a game. `given` are those of the theory that the player began with."""

    def __init__(self, searcher: Searcher, given: Iterable[Goal]) -> None:
        self._searcher, self._given = searcher, [*given]
        demands = dict.fromkeys(demand for goal in self._given for demand in goal)
        searcher.told = [each for each in demands if isinstance(each, Clause)][
            : SETTINGS.most_demands
        ]
        searcher.wanted = [kind for demand in demands for kind in demand.kinds]
        self.evidence = Evidence(searcher.told)
        self._beliefs: dict[Goal, float] | None = None
        self._guesses: dict[Goal, float] = {}
        self._basis: object = None

    def begin_level(self) -> None:
        """Let what other levels have refuted be guessed again."""
        self.evidence.level, self._basis = 0, None

    def learn(self, glimpse: Glimpse, won: bool) -> None:
        """Note a real step."""
        news, where = self.evidence.add(glimpse, won), self.evidence.where
        if won or any(news & where(goal) for goal in self._beliefs or ()):
            self._beliefs = None
        if news and any(news & where(goal) for goal in self._guesses):
            self._basis = None

    @property
    def beliefs(self) -> dict[Goal, float]:
        """The goals that are given or that wins bear out, with their lengths, the shortest first. A
        given goal stands until a step meets it and does not win."""
        if self._beliefs is None:
            evidence = self.evidence
            given = [goal for goal in self._given if not evidence.where(goal) & evidence.failures]
            self._beliefs = dict.fromkeys(given, ARROW_BITS)
            if evidence.wins:
                said = (*evidence.said_of_wins(), *self._suggested())
                pool = {each: bits_of(each) for each in said if self._is_apt(each)}
                for goal, bits in evidence.shortest(pool, evidence.wins, evidence.failures).items():
                    self._beliefs.setdefault(goal, bits)
        return self._beliefs

    def _is_apt(self, demand: Demand) -> bool:
        """A whole layer is named only as what every subject has, if it has several loads."""
        if not any(map(is_layer, demand.kinds)):
            return True
        if isinstance(demand, Finish) or demand.quantifier != EVERY or is_layer(demand.subject):
            return False
        return len(self._loads_of(demand.kinds[1])) > 1

    def _loads_of(self, layer: Test) -> list[Test]:
        return [kind for kind in self._searcher.moving if kind[0] - 10 in layer[1]]

    def _suggested(self) -> dict[Demand, float]:
        """The clauses that a level's things suggest, each with its length. Those are shortest which
        bring together two kinds of one count."""
        kinds, moving, steered = self._searcher.kinds, self._searcher.moving, self._searcher.steered
        seen = [kind for kind in kinds.tests if kind in kinds.seen and kind not in steered]
        found: dict[Demand, float] = {}
        for kind in seen:
            if not (count := kinds.counts[kind]) or is_layer(kind):
                continue
            found[Clause(NO, kind)] = SETTINGS.gone_bits
            for other in seen:
                others, is_load = kinds.counts[other], other in moving
                if is_layer(other):
                    loads = self._loads_of(other)
                    others, is_load = sum(map(kinds.counts.__getitem__, loads)), len(loads) > 1
                    if not is_load or kind[0] - 10 in other[1]:
                        continue
                if other == kind or (kinds.catalogue.is_layered and other[0] == kind[0]):
                    continue
                clause = Clause(EVERY, kind, other)
                if is_load and others == count:
                    found[clause] = SETTINGS.matched_bits + (kind in moving) + is_layer(other) / 2
                elif (is_load or kind in moving) and count < others <= 4 * count + 4:
                    found[clause] = SETTINGS.unmatched_bits
                elif other in kinds.grown and kind not in moving:
                    found[clause] = SETTINGS.unmatched_bits + 0.5
        return found

    @property
    def guesses(self) -> dict[Goal, float]:
        """The goals that this level suggests and has not refuted, with their lengths."""
        searcher, evidence = self._searcher, self.evidence
        basis = len(searcher.kinds.seen), len(searcher.moving), len(searcher.steered)
        if basis != self._basis:
            self._basis, pool = basis, self._suggested()
            found = evidence.shortest(pool, 0, evidence.level)
            self._guesses = {
                g: bits for g, bits in found.items() if not evidence.where(g) & evidence.level
            }
        return self._guesses

    def ranked(self, is_map: bool) -> tuple[dict[Goal, float], dict[Goal, float]]:
        """The beliefs that speak of things on this level, and the guesses, each with its worth."""
        beliefs, kinds = dict[Goal, float](), self._searcher.kinds
        least = min(self.beliefs.values(), default=0.0)
        for goal, bits in self.beliefs.items():
            needed = (
                d
                for d in goal
                if isinstance(d, Finish)
                or d.quantifier == SOME
                or (d.quantifier == EVERY and d.subject in kinds.seen)
            )
            is_possible = all(
                kind in kinds.seen or kind in kinds.grown for d in needed for kind in d.kinds
            )
            is_possible &= any(not d.kinds or d.kinds[0] in kinds.seen | kinds.grown for d in goal)
            # What a map does not show may yet be there, so that rivals do not take its place.
            if is_map and bits > least + SETTINGS.rival_bits:
                break
            if (is_possible or goal in self._given) and len(beliefs) < SETTINGS.most_beliefs:
                least = bits if not (beliefs or is_map) else least
                worth = SETTINGS.belief * SETTINGS.odds_per_bit ** (least - bits)
                beliefs[goal] = worth * min(1, SETTINGS.short_goal_bits / bits) ** 2
        if is_map and self.beliefs:
            return beliefs, {}
        guesses = {goal: SETTINGS.guess / 2**bits for goal, bits in self.guesses.items()}
        return beliefs, {goal: worth for goal, worth in guesses.items() if goal not in beliefs}
