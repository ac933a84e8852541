"""Makes the plans of the `worldmodel` player: it follows, searches for a goal, or experiments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from ...worldmodel import Ending, State, SymbolicWorldModel
from ...worldmodel.grids import CLICK, Action, Mask
from ...worldmodel.language.goals import Finish, Goal
from ...worldmodel.planning import tree as t
from ...worldmodel.planning.novelty import LAST_RESORT, LIKELY_LOSS
from ...worldmodel.planning.searcher import Findings, Query, Searcher, Step, Way
from ...worldmodel.text.goals import write_demands
from .arc import RESTART
from .hypotheses import Hypotheses
from .lifespan import Lifespan
from .settings import SETTINGS


class Plan(NamedTuple):
    """A way, what it is for, and its worth for each action that it takes."""

    rate: float
    way: Way
    purpose: int | Goal
    """A goal, or one of the purposes of a search."""
    aim: str
    goal: Goal = ()
    """The goal that it serves, even if it does not reach it."""


@dataclass
class Pursuit:
    """How the searches for one goal have fared on this level."""

    work: float = SETTINGS.long_work
    """For the next long search."""
    searches: int = 0
    was_reached: bool = False
    """Whether any search has found a way."""
    setbacks: float = 0.0
    """The plans for the goal that have not won. One that broke off counts for less."""
    nearest: float = inf
    """The least distance that this life has had, or set out for."""
    record: float = inf
    """The least distance that any board of this level has had."""
    approaches: int = 0
    """The lives in which a plan has only come nearer."""
    has_approached: bool = False
    exhausted: object = None
    """What was known when a search last ran out of states."""


def _rate(worth: float, length: float) -> float:
    return worth / (length + t.OVERHEAD)


def _best(plans: Iterable[Plan | None]) -> Plan | None:
    return max(filter(None, plans), key=lambda plan: plan.rate, default=None)


class Planner:
    """Plans for one game, and learns from each real step what the laws do not hold: what has been
    tried, what has lost, and which goals are borne out."""

    def __init__(self, model: SymbolicWorldModel) -> None:
        self._model, self.searcher = model, Searcher(model)
        self.hypotheses = Hypotheses(self.searcher, model.theory.goals)
        self._rewards, self._wins, self._false_wins, self._streak = Counter[float](), 0, 0, 0
        self._comes_back = self._has_lost = False
        """Whether a level has begun again after a loss, and whether the last step was one."""
        self.is_told_of_success = False

    def begin_level(self, first: State, board: Mask) -> None:
        """Take up a level's first state."""
        self.searcher.begin_level(first, board)
        self.hypotheses.begin_level()
        self.pursuits, self._broken = defaultdict[Goal, Pursuit](Pursuit), Counter[str]()
        self._actions, self._error, self._restarts, self._comes_back = (
            0,
            0.0,
            0,
            self._comes_back and not self._has_lost,
        )
        self._credit = SETTINGS.trusted_work if self._streak >= 2 else SETTINGS.level_work
        self._has_lost = False
        self.begin_life(first, first)

    def begin_life(self, first: State, state: State) -> None:
        """Follow the game to the `state` in which a life begins. A restart leads to `first`."""
        self._comes_back |= self._has_lost
        self.searcher.begin_life(first)
        for pursuit in self.pursuits.values():
            pursuit.approaches += pursuit.has_approached
            pursuit.nearest, pursuit.has_approached = inf, False
        self._seen = self.searcher.witness(Step(state, RESTART, state))
        self.hypotheses.learn(self._seen.glimpse, won=False)
        self._first_context, self._paid, self._has_lost = self._seen.context, 0, False

    def learn(self, step: Step) -> None:
        """Take in a real step."""
        self._seen, won = self.searcher.witness(step), step.ending == Ending.WIN
        self._has_lost = step.ending == Ending.LOSE
        self._actions, self._credit = self._actions + 1, self._credit + SETTINGS.action_work
        if not step.ending:
            self._error += (self._seen.is_wrong - self._error) / SETTINGS.period
            self._rewards[step.reward] += 1
            self._paid += step.reward > 0
        if not self._has_lost:
            self.hypotheses.learn(self._seen.glimpse, won)
        if won:
            self.pursuits.clear()
            self._wins += 1
            self._streak = self._streak + 1 if self._error < SETTINGS.sound_error else 0

    def foresaw(self, plan: Plan) -> bool:
        """Whether the board is as a plan's first step was to leave it."""
        return plan.way.digests[0] == self._seen.digest

    def close(self, plan: Plan, is_finished: bool) -> None:
        """Note that a plan has ended with no win, at its last step or before."""
        self._broken[plan.aim] += not is_finished
        self._false_wins += is_finished and plan.purpose == t.VICTORY
        if plan.goal and plan.purpose == plan.goal:
            setback = SETTINGS.unmet_setback if is_finished else SETTINGS.broken_setback
            self.pursuits[plan.goal].setbacks += setback

    @property
    def is_unreliable(self) -> bool:
        """Whether the laws err so often that the way to a goal has to be felt out."""
        return self._error > SETTINGS.sound_error

    @property
    def defers_to_graph(self) -> bool:
        """Whether to leave a level that drags on to the graph for a period, in case the laws
        mislead."""
        period = self._actions // SETTINGS.period
        return period % 3 > 0 if self._error > SETTINGS.poor_error else period % 4 == 3

    def follow(self, plan: Plan) -> Plan | None:
        """The rest of a plan, if what has come otherwise than expected has not spoilt it."""
        is_for_goal = plan.purpose == plan.goal
        if self._seen.is_wrong and not is_for_goal:
            return None
        actions = plan.way.actions
        query = Query(actions, SETTINGS.long_work, [plan.goal] * bool(plan.goal))
        way = self.searcher.search(query._replace(usual_reward=self._usual_reward)).ways.get(
            plan.purpose
        )
        if way is None or not (is_for_goal or len(way.actions) == len(actions)):
            return None
        risk, old_risk = way.cost - len(way.actions), plan.way.cost - len(actions)
        is_riskier = risk > min(old_risk, LIKELY_LOSS / 2) + 1
        return None if is_riskier or way.score < plan.way.score / 2 else plan._replace(way=way)

    @property
    def _usual_reward(self) -> float:
        return min(max(self._rewards, key=self._rewards.__getitem__, default=0.0), 0.0)

    def plan(
        self, offers: Mapping[Action, float], life: Lifespan, may_restart: bool, is_learning: bool
    ) -> tuple[Plan, tuple[Action, ...]] | None:
        """The best plan, and the actions that begin the level again if it needs that. `offers` are
        the actions, each with how often its like has been of use."""
        query = Query(
            offers, 0, longest=(life.actions_left, life.limit), usual_reward=self._usual_reward
        )
        way_out = self._way_out(query, life, may_restart, is_learning)
        if way_out:
            stake = min(life.age, SETTINGS.most_lost_actions) * (
                self._seen.context != self._first_context
            )
            query = query._replace(restart_cost=SETTINGS.restart_cost + len(way_out) + stake)
        plan = self._choose(query, is_learning)
        if plan is None:
            return None
        if plan.purpose == t.NEAREST:
            pursuit = self.pursuits[plan.goal]
            pursuit.nearest, pursuit.has_approached = plan.way.distance, True
        self._restarts += plan.way.restarts
        return plan, way_out if plan.way.restarts else ()

    def _way_out(
        self, query: Query, life: Lifespan, may_restart: bool, is_learning: bool
    ) -> tuple[Action, ...]:
        """The actions that begin the level again: a restart or, in a level that comes back, a loss.
        Laws that often err may be wrong that there is no way on, so they wait longer each time."""
        patience = SETTINGS.patience * min(self._restarts, 4) * self.is_unreliable
        if life.age <= patience:
            return ()
        if may_restart:
            return (RESTART,)
        if not (self._comes_back and is_learning):
            return ()
        way = self._search(query._replace(work=SETTINGS.short_work / 4, ends=t.LOSS)).ways.get(
            t.LOSS
        )
        return way.actions if way else ()

    def _search(self, query: Query) -> Findings:
        found = self.searcher.search(query)
        self._credit -= found.work
        return found

    def _choose(self, query: Query, is_learning: bool) -> Plan | None:
        is_map = self._model.state.level.is_map
        beliefs, guesses = map(self._after_setbacks, self.hypotheses.ranked(is_map))
        believed = [goal for goal, worth in beliefs.items() if worth > SETTINGS.believed]
        worths = dict(
            sorted((beliefs | guesses).items(), key=lambda pair: -pair[1])[: SETTINGS.most_goals]
        )
        self.searcher.wanted = [kind for goal in believed[:1] for d in goal for kind in d.kinds]
        query = query._replace(goals=[*dict.fromkeys([*believed[:1], *worths])])
        pays = max(self._rewards, default=0.0) > 0
        sweep = None
        if pays and believed and not self.is_told_of_success and self._paid < SETTINGS.most_paid:
            sweep = self._search(query._replace(work=SETTINGS.short_work))
            if (way := sweep.ways.get(t.REWARD)) and not way.restarts:
                return Plan(inf, way, t.REWARD, "earn a reward")

        # Search for the goals that wins have borne out.
        plans: list[Plan] = []
        for goal in believed[: SETTINGS.most_pursued]:
            plans += self._pursue(
                query, goal, beliefs[goal], "induced from a win", goal == believed[0]
            )
            if plans and plans[-1].rate == inf:
                return plans[-1]

        # Look around for experiments, and for any goal that is near.
        for work in (SETTINGS.short_work, SETTINGS.long_work):
            sweep = self._search(query._replace(work=work))
            plans += self._plans_of(sweep, worths, beliefs)
            best = _best(plans)
            if (
                sweep.is_exhausted
                or self._credit < SETTINGS.long_work
                or (best and best.rate > SETTINGS.dull_rate)
            ):
                break
        assert sweep

        # Search for the likeliest guesses that the laws can bring nearer.
        hopeful = (
            goal
            for goal in worths
            if goal not in believed and goal not in sweep.ways and _is_nearing(sweep, goal)
        )
        for goal in [*hopeful][: SETTINGS.most_pursued] if not sweep.is_exhausted else ():
            best, left = _best(plans), sum(sweep.unmet[demand][0] for demand in goal)
            if not best or _rate(worths[goal], 4 * left) > best.rate:
                plans += self._pursue(query, goal, worths[goal], "guessed from the board", False)
        if not (is_learning or is_map):
            plans = [plan for plan in plans if plan.purpose != t.EXPERIMENT]
        best = _best(plans)
        urgent = SETTINGS.urgent_rate * (1.0 if self.is_unreliable else 0.25)
        return None if best and best.rate < urgent and self.defers_to_graph else best

    def _after_setbacks(self, worths: dict[Goal, float]) -> dict[Goal, float]:
        """What has foiled the plans for one goal may well foil those for the others."""
        shared = (1 + sum(pursuit.setbacks for pursuit in self.pursuits.values()) / 2) ** 0.5
        pairs = (
            (goal, worth / shared / (1 + self.pursuits[goal].setbacks) ** 2)
            for goal, worth in worths.items()
        )
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    def _plans_of(
        self, sweep: Findings, worths: dict[Goal, float], beliefs: dict[Goal, float]
    ) -> Iterator[Plan]:
        for purpose, way in sweep.ways.items():
            if isinstance(purpose, tuple):
                source = "induced from a win" if purpose in beliefs else "guessed from the board"
                rate = _rate(worths.get(purpose, 0.0), way.cost)
                yield Plan(rate, way, purpose, f"{self._told(purpose)} ({source})", purpose)
            elif purpose == t.EXPERIMENT:
                yield self._experiment(way)
            elif purpose == t.OUTLOOK and not way.restarts:
                yield Plan(
                    _rate(SETTINGS.outlook, way.cost), way, purpose, "see what has not been seen"
                )
            elif purpose == t.REWARD:
                yield Plan(
                    way.score / max([*self._rewards, 1e-6]) / 1e6, way, purpose, "earn a reward"
                )
            elif purpose == t.VICTORY:
                # One win fits too many laws for any of them to be worth a trip.
                worth = (self._wins != 1) / (1 + self._false_wins) ** 2
                worth = SETTINGS.belief if way.score > 1 else worth
                yield Plan(
                    _rate(worth, way.cost), way, purpose, "win in the way that the laws expect"
                )

    def _pursue(
        self, query: Query, goal: Goal, worth: float, source: str, is_first: bool
    ) -> list[Plan]:
        """Search for a goal: briefly for a shortest way, and then at length for any. Failing that,
        the plans are to come nearer to it, or to try a step in doubt that may open the way."""
        pursuit, aim = self.pursuits[goal], f"{self._told(goal)} ({source})"
        lure = SETTINGS.near_goal * min(worth / SETTINGS.believed, 2.0) * self.is_unreliable
        query = query._replace(
            goals=[goal],
            ends=t.FIRST_GOAL,
            patience=1.0,
            lure=lure,
            nearest=min(pursuit.record, 1e3),
        )
        found = self._search(query._replace(work=SETTINGS.short_work, greed=1.0))
        knowledge = self.searcher.version
        while not (goal in found.ways or found.is_exhausted or pursuit.exhausted == knowledge):
            if self._credit < pursuit.work * (1 if is_first else 3):
                break
            found = self._search(query._replace(work=pursuit.work, greed=SETTINGS.greed))
            if found.is_exhausted and goal not in found.ways:
                pursuit.exhausted = knowledge
            elif goal not in found.ways:
                pursuit.work = min(4 * pursuit.work, SETTINGS.trusted_work)
        pursuit.searches += 1
        pursuit.was_reached |= goal in found.ways
        pursuit.nearest = min(pursuit.nearest, found.distance)
        pursuit.record = min(pursuit.record, found.distance)
        plans = []
        if way := found.ways.get(t.EXPERIMENT):
            plans.append(self._experiment(way))
        if way := found.ways.get(goal):
            is_sure = (
                worth > SETTINGS.believed
                and source.startswith("induced")
                and way.cost < LAST_RESORT
            )
            plans.append(Plan(inf if is_sure else _rate(worth, way.cost), way, goal, aim, goal))
        elif (way := found.ways.get(t.NEAREST)) and way.distance < pursuit.nearest - 1:
            rate = _rate(min(worth, SETTINGS.believed) * SETTINGS.progress, way.cost)
            rate /= (1 + pursuit.approaches) ** 2
            plans.append(Plan(rate, way, t.NEAREST, f"come nearer to where {aim}", goal))
        return plans

    def _experiment(self, way: Way) -> Plan:
        key, theory = way.actions[-1].key, self._model.theory
        is_arrow = key in dict(theory.arrows) and not self._model.steering.ways
        finish = Finish(None if is_arrow else key, way.met[0] if way.met else None)
        aim = f"find out what happens when {self._told((finish,))}"
        rate = way.score / (1 + SETTINGS.broken_setback * self._broken[aim]) ** 2
        return Plan(rate, way, t.EXPERIMENT, aim)

    def _told(self, goal: Goal) -> str:
        return write_demands(self._model.theory.palette, goal)


def _is_nearing(found: Findings, goal: Goal) -> bool:
    """Whether a search has seen each unmet clause of a goal come nearer, or has yet to see a way of
    bringing things together."""
    pairs = [(demand, found.unmet.get(demand)) for demand in goal]
    return all(
        pair and (not pair[0] or pair[1] < pair[0] or len(demand.kinds) > 1)
        for demand, pair in pairs
    )
