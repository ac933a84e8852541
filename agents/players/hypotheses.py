"""Which goals a game may have: those that its wins bear out, and those that a board suggests."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import log2

from ...worldmodel.grids import CLICK
from ...worldmodel.language.goals import Clause, Demand, Filling, Finish, Goal, Likeness, Quantifier
from ...worldmodel.language.laws import Test
from ...worldmodel.language.words import Attribute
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
LIKENESS_BITS, FILLING_BITS, COLOUR_BITS, LINE_BITS = 1.2, 1.0, 0.2, 1.2
ARROW_BITS, KEY_BITS, CLICK_BITS, BARE_KEY_BITS = 1.2, 2.0, 2.6, 3.0
"""The same for an action that meets something, and for a key whatever it meets."""


def bits_of(demand: Demand) -> float:
    """How long a demand is. Of equal ones, that which names more telling attributes is shorter."""
    if isinstance(demand, Likeness):
        return LIKENESS_BITS
    if isinstance(demand, Filling):
        named = (demand.colour is not None) + (demand.load is not None)
        return FILLING_BITS + COLOUR_BITS * named + LINE_BITS * demand.is_in_line
    if isinstance(demand, Clause):
        bits = CLAUSE_BITS[demand.quantifier, demand.other is not None]
    elif demand.met is None:
        bits = BARE_KEY_BITS
    else:
        bits = {None: ARROW_BITS, CLICK: CLICK_BITS}.get(demand.key, KEY_BITS)
    return bits + sum(
        1.0 if is_layer(kind) else 0.3 * (kind[0] == Attribute.KIND) + kind[0] / 1000
        for kind in demand.kinds
    )


def _is_bare(goal: Goal) -> bool:
    """Whether a goal asks nothing of the board."""
    return all(isinstance(demand, Finish) for demand in goal)


def _order(demand: Demand) -> tuple[object, ...]:
    """Sorts demands alike in every process, with the clauses first."""
    head = repr(demand) if isinstance(demand, Filling) else -3 if demand[0] is None else demand[0]
    return type(demand).__name__, head, [(kind[0], sorted(kind[1])) for kind in demand.kinds]


class GoalEvidence:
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
            if not isinstance(demand, Clause) or demand in self._told:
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
        clauses = [each for each in demands if isinstance(each, Clause)]
        searcher.told += clauses[: SETTINGS.most_demands]
        searcher.wanted = [kind for demand in demands for kind in demand.kinds]
        self.evidence = GoalEvidence(searcher.told)
        self._beliefs: dict[Goal, float] | None = None
        self._guesses: dict[Goal, float] = {}
        self._basis: object = None
        self._refuted = set[Goal]()
        """The guesses that have been met, on any level, by a step that did not win."""

    def begin_level(self) -> None:
        """Let what other levels have refuted be guessed again."""
        self.evidence.level, self._basis = 0, None

    def learn(self, glimpse: Glimpse, won: bool) -> None:
        """Note a real step."""
        news, where = self.evidence.add(glimpse, won), self.evidence.where
        if won or any(news & where(goal) for goal in self._beliefs or ()):
            self._beliefs = None
        if not won and (met := {goal for goal in self._guesses if news & where(goal)}):
            self._basis, self._refuted = None, self._refuted | met

    @property
    def beliefs(self) -> dict[Goal, float]:
        """The goals that are given or that wins bear out, with their lengths, the shortest first. A
        given goal stands until a step meets it and does not win."""
        if self._beliefs is None:
            evidence = self.evidence
            given = [goal for goal in self._given if not evidence.where(goal) & evidence.failures]
            self._beliefs = dict.fromkeys(given, ARROW_BITS)
            if evidence.wins:
                said = evidence.said_of_wins()
                pool = {each: self._bits_of(each) for each in said if self._is_apt(each)}
                for goal, bits in evidence.shortest(pool, evidence.wins, evidence.failures).items():
                    self._beliefs.setdefault(goal, bits)
        return self._beliefs

    def _bits_of(self, demand: Demand) -> float:
        lesser = sum(map(self._searcher.kinds.is_lesser, demand.kinds))
        return bits_of(demand) + SETTINGS.lesser_bits * lesser

    def _is_apt(self, demand: Demand) -> bool:
        """Only what has grown fewer can be meant to go. A whole layer is named only as what every
        subject has, if it has several loads."""
        if isinstance(demand, Clause) and demand.quantifier == NO and not demand.other:
            return demand.subject in self._searcher.roles.shrunk and not is_layer(demand.subject)
        if not any(map(is_layer, demand.kinds)):
            return True
        if not isinstance(demand, Clause) or demand.quantifier != EVERY or is_layer(demand.subject):
            return False
        return len(self._loads_of(demand.kinds[1])) > 1

    def _loads_of(self, layer: Test) -> list[Test]:
        return [
            kind for kind in self._searcher.roles.moving if kind[0] - Attribute.LAYER in layer[1]
        ]

    def _suggested(self) -> dict[Demand, float]:
        """The demands that a level's things suggest, each with its length."""
        kinds, roles, found = self._searcher.kinds, self._searcher.roles, dict[Demand, float]()
        seen = [
            kind
            for kind in kinds.tests
            if kind in kinds.seen and kind not in roles.steered and not kinds.is_lesser(kind)
        ]
        has_cells = kinds.catalogue.is_layered or not self._searcher.places.is_picture
        for kind in seen:
            if is_layer(kind):
                continue
            if kind in roles.shrunk:
                is_fickle = kind in roles.regrown and (self._searcher.is_lively or not has_cells)
                bits = SETTINGS.gone_bits + SETTINGS.regrown_bits * is_fickle
                bits += log2(max(kinds.counts[kind] / SETTINGS.many, 1))
                found[Clause(NO, kind)] = SETTINGS.paid_bits if kind in roles.paying else bits
            for other in seen:
                if has_cells and (bits := self._bits_of_placing(kind, other)):
                    found[Clause(EVERY, kind, other)] = bits
        if roles.steered:
            exits = (kind for kind in seen if 0 < kinds.counts[kind] <= SETTINGS.most_exits)
            exits = (kind for kind in exits if kind not in roles.moving and not is_layer(kind))
            found |= {Finish(None, kind): SETTINGS.exit_bits for kind in exits}
        return found | self._suggested_by_picture()

    def _suggested_by_picture(self) -> dict[Demand, float]:
        """The same for what a picture's places and panels suggest."""
        kinds, roles, places = self._searcher.kinds, self._searcher.roles, self._searcher.places
        found = dict[Demand, float]()
        if places.is_picture:
            found |= {Finish(key): SETTINGS.exit_bits for key in self._searcher.buttons}
        if places.rows["is_paired"].any():
            found[Filling()] = SETTINGS.matched_bits
            found[Filling(is_in_line=True)] = SETTINGS.unmatched_bits
        for pair in places.fits:
            found[Filling(*pair)] = SETTINGS.matched_bits + 0.5 + log2(len(places.fits))
        for is_mirrored in {*self._searcher.panels.twins[:, 4].tolist()}:
            if not is_mirrored:
                found[Likeness(False)] = SETTINGS.matched_bits
            elif kinds.grown - roles.steered - roles.moving:
                found[Likeness(True)] = SETTINGS.mirror_bits
        return found

    def _bits_of_placing(self, place: Test, load: Test) -> float | None:
        """The length of the guess that every thing of one kind is to have one of another, if the
        board suggests it. It is shortest if the loads move, and there are as many of each."""
        kinds, roles = self._searcher.kinds, self._searcher.roles
        (places, loads), moving = kinds.count_apart(place, load), roles.moving
        is_load, is_loose = load in moving, place in moving and kinds.counts[place] == places
        if is_layer(load):
            own = self._loads_of(load)
            loads, is_load = sum(map(kinds.counts.__getitem__, own)), len(own) > 1
            if not is_load or place[0] - Attribute.LAYER in load[1]:
                return None
        is_one_layer = kinds.catalogue.is_layered and load[0] == place[0]
        if not places or is_one_layer or roles.restless & {place, load}:
            return None
        if is_load and loads == places:
            return SETTINGS.matched_bits + is_loose + is_layer(load) / 2
        if (is_load or is_loose) and places < loads <= 4 * places + 4:
            return SETTINGS.unmatched_bits
        if load in kinds.grown and not (is_loose or load == place):
            return SETTINGS.unmatched_bits + 0.5
        return None

    @property
    def guesses(self) -> dict[Goal, float]:
        """The goals that this level suggests and has not refuted, with their lengths. Those that
        other levels speak against are longer."""
        searcher, evidence, roles = self._searcher, self.evidence, self._searcher.roles
        sets = searcher.kinds.seen, roles.moving, roles.steered, roles.shrunk, roles.paying
        basis = *map(len, sets), len(searcher.panels.twins), searcher.kinds.counts
        basis = *basis, len(roles.regrown), searcher.places.version, searcher.buttons
        if basis != self._basis:
            self._basis, self._guesses = basis, {}
            for goal, bits in evidence.shortest(self._suggested(), 0, evidence.level).items():
                steps = evidence.where(goal)
                # To meet a thing, and no more, is an experiment.
                if not (steps & evidence.level or _is_bare(goal)):
                    doubts = (goal in self._refuted) + bool(evidence.wins & ~steps)
                    self._guesses[goal] = bits + SETTINGS.doubt_bits * doubts
        return self._guesses

    def _is_possible(self, goal: Goal) -> bool:
        """Whether a goal speaks of something on this level, and needs nothing that it lacks."""
        kinds = self._searcher.kinds
        known, twins = kinds.seen | kinds.grown, self._searcher.panels.twins
        for demand in goal:
            if isinstance(demand, Likeness):
                is_lacking = demand.is_mirrored not in twins[:, 4]
            elif isinstance(demand, Filling):
                is_lacking = not len(self._searcher.places.rows_for([demand]))
            elif isinstance(demand, Clause) and demand.quantifier != SOME:
                is_needed = demand.quantifier == EVERY and demand.subject in kinds.seen
                is_lacking = is_needed and not known.issuperset(demand.kinds)
            else:
                is_lacking = not known.issuperset(demand.kinds)
            if is_lacking:
                return False
        return any(not demand.kinds or demand.kinds[0] in known for demand in goal)

    def leads(self, is_map: bool) -> dict[Goal, float]:
        """The beliefs and the guesses that have a distance. With no avatar, a finish has none."""
        beliefs, guesses = self.ranked(is_map)
        return {
            goal: worth
            for goal, worth in (guesses | beliefs).items()
            if self._searcher.roles.steered or not _is_bare(goal)
        }

    def ranked(self, is_map: bool) -> tuple[dict[Goal, float], dict[Goal, float]]:
        """The beliefs that speak of things on this level, and the guesses, each with its worth."""
        beliefs, least = dict[Goal, float](), min(self.beliefs.values(), default=0.0)
        is_anchored, has_stood = is_map, False
        for goal, bits in self.beliefs.items():
            # What a map does not show may yet be there, so that rivals do not take its place.
            is_outrivalled = is_map and bits > least + SETTINGS.rival_bits
            if is_outrivalled or len(beliefs) == SETTINGS.most_beliefs:
                break
            is_refuted = bool(self.evidence.where(goal) & self.evidence.failures)
            if is_refuted and has_stood and _is_bare(goal):
                continue
            is_possible = self._is_possible(goal)
            has_stood |= not is_refuted and is_possible
            # Which figures are places, and which are their loads, shows only in play.
            is_anchored |= any(isinstance(demand, Filling) for demand in goal)
            if goal in self._given or is_possible:
                least, is_anchored = least if is_anchored else bits, True
                worth = SETTINGS.belief * SETTINGS.odds_per_bit ** (least - bits)
                beliefs[goal] = worth * min(1, SETTINGS.short_goal_bits / bits) ** 2
        if is_map and self.beliefs:
            return beliefs, {}
        guesses = {goal: SETTINGS.guess / 2**bits for goal, bits in self.guesses.items()}
        return beliefs, {goal: worth for goal, worth in guesses.items() if goal not in beliefs}
