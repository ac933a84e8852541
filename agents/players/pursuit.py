"""Searches for one goal after another, and keeps how each has fared on a level."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf

from ...worldmodel import SymbolicWorldModel
from ...worldmodel.grids import CLICK, Action
from ...worldmodel.language.goals import Goal, Likeness
from ...worldmodel.planning import tree as t
from ...worldmodel.planning.kinds import step_of
from ...worldmodel.planning.kit import REMOTENESS_PER_THING
from ...worldmodel.planning.queries import Findings, Query
from ...worldmodel.planning.risks import LAST_RESORT
from ...worldmodel.planning.searcher import Searcher
from .plans import Plan, rate_of
from .settings import SETTINGS
from .standing import Standing


@dataclass
class Pursuit:
    """How the searches for one goal have fared on this level."""

    work: float = SETTINGS.long_work
    """For the next long search."""
    version: int = 0
    """That of the searcher, for which that work was set."""
    exhausted: int | None = None
    """The searcher's version when a search last ran out of states."""
    dead_ends: int = 0
    """How often that has happened since a search last found a way."""
    searches: int = 0
    was_reached: bool = False
    """Whether any search has found a way."""
    setbacks: float = 0.0
    """The plans for the goal that have not won. One that broke off counts for less."""
    dashed_hopes: float = 0.0
    """The same for hopeful plans."""
    nearest: float = inf
    """The least remoteness that this life has had, or set out for."""
    record: float = inf
    """The least remoteness that any board of this level has had."""
    approaches: int = 0
    """The lives in which a plan has only come nearer."""
    has_approached: bool = False

    @property
    def discredit(self) -> float:
        """What the goal's worth is divided by. One that the laws keep finding out of reach makes
        room for its rivals."""
        return (1 + self.setbacks) ** 2 * min(1 + self.dead_ends / 2, SETTINGS.out_of_reach)


class Pursuer:
    """Makes the plans for the goals of one level."""

    def __init__(self, model: SymbolicWorldModel, searcher: Searcher, standing: Standing) -> None:
        self._model, self._searcher, self._standing = model, searcher, standing
        self.pursuits = defaultdict[Goal, Pursuit](Pursuit)

    def begin_life(self) -> None:
        """Let every goal be approached anew."""
        for pursuit in self.pursuits.values():
            pursuit.approaches += pursuit.has_approached
            pursuit.nearest, pursuit.has_approached = inf, False

    def after_setbacks(self, worths: dict[Goal, float]) -> dict[Goal, float]:
        """What some goals are still worth, the most first. What has foiled the plans for one goal
        may well foil those for the others."""
        shared = (1 + sum(pursuit.setbacks for pursuit in self.pursuits.values()) / 2) ** 0.5
        own = {goal: self.pursuits[goal].discredit for goal in worths}
        pairs = ((goal, worth / shared / own[goal]) for goal, worth in worths.items())
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    def search(self, query: Query) -> Findings:
        """Search, and pay for it."""
        found = self._searcher.search(query)
        self._standing.credit = max(self._standing.credit - found.work, -SETTINGS.long_work)
        return found

    def plans(self, query: Query, goal: Goal, worth: float, is_first: bool) -> list[Plan]:
        """Search for a goal. Failing that, the plans are to come nearer to it, or to try a step in
        doubt that may open the way. The goal that `is_first` among the beliefs gets most effort."""
        pursuit, plans = self.pursuits[goal], list[Plan]()
        lure = SETTINGS.near_goal * min(worth / SETTINGS.believed, 2.0)
        lure *= self._standing.is_unreliable or pursuit.exhausted is not None
        query = query._replace(goals=[goal], ends=t.FIRST_GOAL, patience=1.0, lure=lure)
        query = query._replace(offers=self._offers_for(query, goal), nearest=pursuit.record)
        found = self._seek(query, pursuit, is_first)
        if trail := found.trails.get(t.EXPERIMENT):
            plans.append(Plan(trail.score, trail, t.EXPERIMENT))
        if trail := found.trails.get(goal):
            plans.append(Plan(rate_of(worth, trail.cost), trail, goal, goal))
        elif (near := found.trails.get(t.NEAREST)) and near.remoteness < self._bar(pursuit) - 1:
            things = max((found.remoteness - near.remoteness) / REMOTENESS_PER_THING, 1)
            share = SETTINGS.progress / (1 + pursuit.approaches) ** 2
            share = 1.0 if self._searcher.is_lively else share
            rate = rate_of(min(worth, SETTINGS.believed) * share, near.cost / things)
            plans.append(Plan(rate, near, t.NEAREST, goal))
        if is_first and not (trail and trail.cost < LAST_RESORT):
            plans += self._hopes(query, worth)
        return plans

    def _bar(self, pursuit: Pursuit) -> float:
        """What a plan has to beat that only comes nearer. If the laws know no way to the goal, it
        is no use to come as near as before."""
        is_hopeless = pursuit.exhausted == self._searcher.version and not self._searcher.is_lively
        return min(pursuit.nearest, pursuit.record) if is_hopeless else pursuit.nearest

    def _hopes(self, query: Query, worth: float) -> list[Plan]:
        """The shortest way to a goal if the laws of change and of losing are mistaken, and only
        real steps are to be believed. Each such plan that fails adds a real step."""
        (goal,) = query.goals
        worth *= SETTINGS.hope / (1 + self.pursuits[goal].dashed_hopes / SETTINGS.hopes) ** 2
        if not (self._searcher.has_erred and self._searcher.roles.steered):
            return []
        query = query._replace(is_hopeful=True, greed=SETTINGS.hopeful_greed, patience=0.0)
        trail = self.search(query._replace(work=SETTINGS.hopeful_work)).trails.get(goal)
        return [Plan(rate_of(worth, trail.cost), trail, goal, goal, True)] if trail else []

    def _seek(self, query: Query, pursuit: Pursuit, is_first: bool) -> Findings:
        """Search briefly for a shortest way to a query's goal, and then, while the credit lasts,
        ever longer for any way."""
        searcher, standing = self._searcher, self._standing
        (goal,), found = query.goals, self.search(query._replace(greed=1.0))
        query = query._replace(greed=SETTINGS.greed, haste=SETTINGS.haste)
        if pursuit.version != searcher.version:
            pursuit.version, pursuit.work = searcher.version, SETTINGS.long_work
        # Long searches are in vain while the laws keep changing.
        most = pursuit.work if standing.error > SETTINGS.sound_error / 2 else inf
        while goal not in found.trails and pursuit.exhausted != searcher.version:
            if found.is_exhausted:
                pursuit.exhausted = searcher.version
                pursuit.dead_ends += 1
            elif searcher.is_lively and standing.credit > 0:
                found = self.search(query._replace(work=SETTINGS.lively_work))
                break
            elif pursuit.work <= min(most, standing.credit / (1 if is_first else 6)):
                found = self.search(query._replace(work=pursuit.work))
                if not (found.is_exhausted or goal in found.trails):
                    pursuit.work = min(4 * pursuit.work, SETTINGS.most_work)
            else:
                break
        pursuit.searches += 1
        pursuit.dead_ends *= goal not in found.trails
        pursuit.was_reached |= goal in found.trails
        pursuit.nearest = min(inf if searcher.is_lively else pursuit.nearest, found.remoteness)
        pursuit.record = min(pursuit.record, found.remoteness)
        return found

    def _offers_for(self, query: Query, goal: Goal) -> Mapping[Action, float]:
        """A query's offers. For a likeness, a click promises much only on a cell that is wrong."""
        offers, state = query.offers, self._model.state
        assert isinstance(offers, Mapping)
        likeness = next((demand for demand in goal if isinstance(demand, Likeness)), None)
        if likeness is None:
            return offers
        wrong, reach = self._searcher.panels.unlike(state, likeness.is_mirrored), step_of(state) / 2

        def is_apt(action: Action) -> bool:
            gaps = abs(wrong - (action.x, action.y)).max(axis=1)
            return action.key != CLICK or bool((gaps <= reach).any())

        return {a: rate * (1 if is_apt(a) else SETTINGS.amiss) for a, rate in offers.items()}
