"""The goals of one level: what each is still worth, and when it is worth a search."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from math import inf

from ...worldmodel.goals import Form, Goal, GoalEvidence, GoalFact, Layout
from .search import Path, SearchResult
from .settings import SETTINGS


@dataclass
class GoalRecord:
    """How one goal has fared on this level."""

    induced: bool = False
    effort: float = SETTINGS.goal_effort
    setbacks: float = 0.0
    """The plans for the goal that have not won. One that broke off counts for less."""
    start_distance: float = inf
    """The goal's distance when the latest plan for it was made."""
    nearest: float = inf
    """The least distance that a plan has set out for, or that a board of this life has had."""
    approached: bool = False
    """Whether a plan of this life has only come nearer to the goal."""
    approaches: int = 0
    """The earlier lives in which a plan only came nearer."""
    best_distance: float = inf
    """The least distance that any board of this level has had."""
    blind_clicks: int = 0
    """The clicks on the goal's wrong pixels, since one last brought it nearer."""
    failures: int = 0
    rests_until: int = 0
    """After a failed search, the next waits for this many actions and for some news."""
    basis: Hashable = None
    attempts: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """For each context in which the goal was met without a win, the sites that had been visited."""

    def is_spent(self, path: Path) -> bool:
        """Whether the goal has been met in vain like this, with at least as much done before."""
        attempts = self.attempts.get(path.node.features.context, ())
        return any(not path.visited & ~visited for visited in attempts)

    def searched(self, found: SearchResult, effort: float, now: int, basis: Hashable) -> None:
        """Put off the next search if this one failed: longer each time, and if it was dear."""
        if found.reached:
            self.failures, self.rests_until, self.basis = 0, 0, None
            return
        self.failures += 1
        self.rests_until = now + int(
            min(self.failures - 1, 4) * effort / (4 * SETTINGS.goal_effort_per_action)
        )
        self.basis = basis if found.exhausted and found.doubt <= SETTINGS.idle_doubt else None
        if not found.exhausted:
            self.effort = min(2 * self.effort, SETTINGS.goal_budget * 2 / 3)


class GoalHypotheses:
    """Ranks a level's goals: beliefs from the levels won, and proposals from this one's looks."""

    def __init__(self, evidence: GoalEvidence, layout: Layout) -> None:
        self._evidence, self.layout = evidence, layout
        self.records: defaultdict[Goal, GoalRecord] = defaultdict(GoalRecord)

    def begin_life(self) -> None:
        """Let progress that a restart has undone be made again, for less each time."""
        for record in self.records.values():
            record.approaches += record.approached
            record.nearest, record.approached = inf, False

    def attempted(self, facts: frozenset[GoalFact], context: int, visited: int) -> None:
        """Note the goals that a real step has met."""
        for goal, record in self.records.items():
            if facts.issuperset(goal.facts) and not self.is_landmark(goal):
                record.attempts[context].append(visited)

    def note_unmet(self, facts: set[GoalFact]) -> None:
        """Note that a whole plan has not brought about some facts, which other goals may share."""
        for goal, record in self.records.items():
            record.setbacks += SETTINGS.unmet_setback * (not facts.isdisjoint(goal.facts))

    def is_landmark(self, goal: Goal) -> bool:
        """Whether a goal is only a landmark on the way, so that meeting it need not win."""
        (fact, *others), landmarks = goal.facts, self._evidence.landmarks
        gone = fact._replace(form=Form.GONE) if fact.form is Form.ENTER else fact
        return not others and gone in landmarks

    def goals(self, facts: frozenset[GoalFact]) -> list[tuple[float, Goal]]:
        """Each goal with its worth, the highest first, where these facts hold."""
        beliefs = [*self._beliefs()]
        if self.layout.is_map and self._evidence.beliefs and not beliefs:
            return []  # The goal is known, and has yet to come into sight.
        proposals = self._evidence.proposals(self.layout)
        worths = {goal: SETTINGS.proposal * weight**3 for goal, weight in proposals.items()}
        undone = (f for f in self._evidence.landmarks if f not in facts)
        for fact in islice(filter(self.layout.speaks_of, undone), 1):
            worths[Goal((fact,))] = SETTINGS.landmark
            if fact.form is Form.GONE and self.layout.steered:
                worths[Goal((fact._replace(form=Form.ENTER),))] = SETTINGS.landmark / 2
        for goal, worth in beliefs:
            worths[goal], self.records[goal].induced = max(worth, worths.get(goal, 0.0)), True
        # What has foiled the plans for one goal may well foil those for the others.
        shared = 1 + sum(record.setbacks for record in self.records.values()) / 2
        for goal in worths:
            worths[goal] /= (1 + self.records[goal].setbacks) ** 2 * shared**0.5
        return sorted(((worth, goal) for goal, worth in worths.items()), key=lambda pair: -pair[0])

    def is_believed(self, worth: float, goal: Goal) -> bool:
        """Whether wins have borne a goal out, and it has not failed too often since."""
        return self.records[goal].induced and worth > SETTINGS.believed

    def _beliefs(self) -> Iterator[tuple[Goal, float]]:
        """The best beliefs that speak of anything on this level, each with its worth."""
        colours, taken = self.layout.kinds(self.layout.colours | self.layout.grown), 0
        # What a map does not show may yet be there, so the others do not take its place.
        least = min(self._evidence.beliefs.values(), default=inf) if self.layout.is_map else inf
        for goal, bits in self._evidence.beliefs.items():
            if self.layout.is_map and bits > least + SETTINGS.rival_bits:
                return
            facts = tuple(fact for fact in goal.facts if not fact.is_vacuous(colours))
            if facts and all(map(self.layout.speaks_of, facts)):
                taken, least = taken + 1, min(least, bits)
                yield (
                    Goal(facts),
                    SETTINGS.belief
                    * SETTINGS.odds_per_bit ** (least - bits)
                    * min(1, SETTINGS.short_goal_bits / bits) ** 2,
                )
            if taken == SETTINGS.most_beliefs:
                return
