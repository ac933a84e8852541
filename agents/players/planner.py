"""Makes the plans of the `worldmodel` player: it follows, searches for a goal, or experiments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from ...worldmodel import Ending, State, SymbolicWorldModel
from ...worldmodel.grids import CLICK, MILLIONTHS, Action, Mask
from ...worldmodel.language.goals import Finish, Goal, Likeness
from ...worldmodel.planning import tree as t
from ...worldmodel.planning.kinds import step_of
from ...worldmodel.planning.kit import REMOTENESS_PER_THING
from ...worldmodel.planning.novelty import LAST_RESORT, LIKELY_LOSS
from ...worldmodel.planning.queries import Findings, Query, Trail
from ...worldmodel.planning.searcher import Searcher, SeenTransition
from ...worldmodel.text.goals import write_demands
from .arc import RESTART
from .hypotheses import Hypotheses
from .lifespan import Lifespan
from .settings import SETTINGS


class Plan(NamedTuple):
    """A trail, what it is for, and its worth for each action that it takes."""

    rate: float
    trail: Trail
    purpose: int | Goal
    """A goal, or one of the purposes of a search."""
    aim: str
    goal: Goal = ()
    """The goal that it serves, even if it does not reach it."""
    is_hopeful: bool = False
    """Whether it rests only on real steps, and on the laws of motion."""


@dataclass
class Pursuit:
    """How the searches for one goal have fared on this level."""

    work: float = SETTINGS.long_work
    """For the next long search."""
    version: int = 0
    """That of the searcher, for which that work was set."""
    searches: int = 0
    was_reached: bool = False
    """Whether any search has found a way."""
    setbacks: float = 0.0
    """The plans for the goal that have not won. One that broke off counts for less."""
    nearest: float = inf
    """The least remoteness that this life has had, or set out for."""
    record: float = inf
    """The least remoteness that any board of this level has had."""
    approaches: int = 0
    """The lives in which a plan has only come nearer."""
    has_approached: bool = False
    dashed_hopes: int = 0
    """The hopeful plans that have not won."""
    gropings: float = 0.0
    """The graph's tries that it has guided. One that comes nearer than ever halves their count."""
    exhausted: int | None = None
    """The searcher's version when a search last ran out of states."""


def _rate(worth: float, length: float) -> float:
    return worth / (length + t.OVERHEAD)


def _best(plans: Iterable[Plan]) -> Plan | None:
    return max(plans, key=lambda plan: plan.rate, default=None)


class Planner:
    """Plans for one game, and learns from each real step what the laws do not hold: what has been
    tried, what has lost, and which goals are borne out."""

    def __init__(self, model: SymbolicWorldModel) -> None:
        self._model, self.searcher = model, Searcher(model)
        self.hypotheses = Hypotheses(self.searcher, model.theory.goals)
        self._rewards, self._wins, self._false_wins, self._streak = Counter[float](), 0, 0, 0
        self._comes_back = self._has_lost = False
        """Whether a level has begun again after a loss, and whether the last step was one."""
        self._unpaid = 0.0
        """The plans for a reward that have earned none. Each reward halves their count."""
        self.is_told_of_success = False

    def begin_level(self, first: State, board: Mask) -> None:
        """Take up a level's first state."""
        self.searcher.begin_level(first, board)
        self.hypotheses.begin_level()
        self.pursuits, self._broken = defaultdict[Goal, Pursuit](Pursuit), Counter[str]()
        self._lead: Goal = ()
        self._acted = set[Action]()
        """An action's first try on a level says nothing against the laws, if there are few."""
        self._actions, self._error, self._restarts, self._lives = 0, 0.0, 0, 0
        self._comes_back, self._has_lost = self._comes_back and not self._has_lost, False
        self._credit = SETTINGS.trusted_work if self._streak >= 2 else SETTINGS.level_work
        self.begin_life(first, first)

    def begin_life(self, first: State, state: State) -> None:
        """Follow the game to the `state` in which a life begins. A restart leads to `first`."""
        self._comes_back, self._lives = self._comes_back or self._has_lost, self._lives + 1
        self.searcher.begin_life(first)
        for pursuit in self.pursuits.values():
            pursuit.approaches += pursuit.has_approached
            pursuit.nearest, pursuit.has_approached = inf, False
        self._seen = self.searcher.witness(SeenTransition(state, RESTART, state))
        self.hypotheses.learn(self._seen.glimpse, won=False)
        self._first_context, self._paid, self._has_lost = self._seen.context, 0, False
        self._has_earned = False

    def learn(self, step: SeenTransition) -> None:
        """Take in a real step."""
        self._seen, won = self.searcher.witness(step), step.ending == Ending.WIN
        self._has_lost, self._has_earned = step.ending == Ending.LOSE, step.reward > 0
        self._actions, self._credit = self._actions + 1, self._credit + SETTINGS.action_work
        if not step.ending:
            if step.action in self._acted or len(self._acted) > SETTINGS.period / 2:
                self._error += (self._seen.is_wrong - self._error) / SETTINGS.period
            self._acted.add(step.action)
            self._rewards[step.reward] += 1
            self._paid += self._has_earned
            self._unpaid /= 1 + self._has_earned
        self.hypotheses.learn(self._seen.glimpse, won)
        if won:
            self.pursuits.clear()
            self._wins += 1
            self._streak = 0 if self.is_unreliable else self._streak + 1

    def foresaw(self, plan: Plan) -> bool:
        """Whether the board is as a plan's first step was to leave it."""
        return plan.trail.digests[0] == self._seen.digest

    def close(self, plan: Plan, is_finished: bool) -> None:
        """Note that a plan has ended with no win, at its last step or before."""
        self._broken[plan.aim] += not is_finished
        self._false_wins += is_finished and plan.purpose == t.VICTORY
        if plan.purpose == t.REWARD and not self._has_earned:
            self._unpaid += 1 if is_finished else SETTINGS.broken_setback
        if plan.is_hopeful:
            is_folly = self._has_lost and self._seen.was_loss_foreseen
            self.pursuits[plan.goal].dashed_hopes += SETTINGS.folly if is_folly else 1
        elif plan.goal and plan.purpose == plan.goal and (is_finished or not self.is_lively):
            setback = SETTINGS.unmet_setback if is_finished else SETTINGS.broken_setback
            self.pursuits[plan.goal].setbacks += setback

    @property
    def is_unreliable(self) -> bool:
        """Whether the laws err so often that the way to a goal has to be felt out."""
        return self._error > SETTINGS.sound_error

    @property
    def is_lively(self) -> bool:
        """Whether some things are restless. Plans then seldom last, and no board comes twice."""
        return bool(self.searcher.roles.restless)

    @property
    def _defers_to_graph(self) -> bool:
        """Whether to leave a level that drags on to the graph for a period, in case the laws
        mislead."""
        period = self._actions // SETTINGS.period
        if self.is_lively:
            return False
        if self._error > SETTINGS.poor_error:
            return period % 4 > 0
        return period % 2 == 1 if self._error > 2 * SETTINGS.sound_error else period % 5 == 4

    @property
    def is_at_a_loss(self) -> bool:
        """Whether the laws err so often that the graph's period is not worth a search."""
        return self._error > SETTINGS.poor_error and self._defers_to_graph

    def lead(self) -> Goal:
        """The goal that is to guide the graph, if any is worth it."""
        self.searcher.refresh()
        beliefs, guesses = self.hypotheses.ranked(self._model.state.level.is_map)
        worths = {
            goal: worth / (1 + self.pursuits[goal].gropings / SETTINGS.period) ** 2
            for goal, worth in (guesses | beliefs).items()
            if self.searcher.roles.steered or not all(isinstance(d, Finish) for d in goal)
        }
        goal = max(worths, key=worths.__getitem__, default=())
        if worths.get(self._lead, 0) * SETTINGS.loyalty < worths.get(goal, 0):
            self._lead = goal
        return self._lead if worths.get(self._lead, 0) > SETTINGS.least_lead else ()

    def note_groping(self, goal: Goal, has_gained: bool) -> None:
        """Count a try that a goal has guided."""
        pursuit = self.pursuits[goal]
        pursuit.gropings = (pursuit.gropings + 1) / (1 + has_gained)

    def _query(self, offers: Mapping[Action, float] | tuple[Action, ...]) -> Query:
        usual = min(max(self._rewards, key=self._rewards.__getitem__, default=0.0), 0.0)
        query = Query(offers, SETTINGS.short_work, usual_reward=usual)
        return query._replace(thrift=SETTINGS.thrift) if self.is_lively else query

    def follow(self, plan: Plan) -> Plan | None:
        """The rest of a plan, if what has come otherwise than expected has not spoilt it."""
        is_for_goal, old = plan.purpose == plan.goal, plan.trail
        if self._seen.is_wrong and not is_for_goal:
            return None
        goals = [plan.goal] if plan.goal else []
        query = self._query(old.actions)._replace(work=SETTINGS.long_work, goals=goals)
        query = query._replace(is_hopeful=plan.is_hopeful)
        trail = self.searcher.search(query).trails.get(plan.purpose)
        if trail is None or not (is_for_goal or len(trail.actions) == len(old.actions)):
            return None
        risk, old_risk = trail.cost - len(trail.actions), old.cost - len(old.actions)
        is_riskier = risk > min(old_risk, LIKELY_LOSS / 2) + 1
        is_further = plan.purpose == t.NEAREST and trail.remoteness > old.remoteness + 2
        is_spoilt = is_riskier or is_further or trail.score < old.score / 2
        return None if is_spoilt else plan._replace(trail=trail)

    def plan(
        self, offers: Mapping[Action, float], life: Lifespan, may_restart: bool, is_learning: bool
    ) -> tuple[Plan, tuple[Action, ...]] | None:
        """The best plan, and the actions that begin the level again if it needs that. `offers` are
        the actions, each with how often its like has been of use."""
        query = self._query(offers)._replace(longest=(life.actions_left, life.limit))
        if way_out := self._way_out(query, life, may_restart, is_learning):
            has_changed = self._seen.context != self._first_context
            stake = min(life.age, SETTINGS.most_lost_actions) * has_changed
            query = query._replace(restart_cost=SETTINGS.restart_cost + len(way_out) + stake)
        plan = self._choose(query, is_learning)
        if plan is None:
            return None
        if plan.purpose == t.NEAREST and not self.is_lively:
            pursuit = self.pursuits[plan.goal]
            pursuit.nearest, pursuit.has_approached = plan.trail.remoteness, True
        self._restarts += plan.trail.restarts
        return plan, way_out if plan.trail.restarts else ()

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
        if not (self._comes_back and is_learning) or self.is_lively:
            return ()
        found = self._search(query._replace(work=SETTINGS.short_work / 4, ends=t.LOSS))
        return trail.actions if (trail := found.trails.get(t.LOSS)) else ()

    def _search(self, query: Query) -> Findings:
        found = self.searcher.search(query)
        self._credit -= found.work
        return found

    def _choose(self, query: Query, is_learning: bool) -> Plan | None:
        self.searcher.refresh()
        is_map = self._model.state.level.is_map
        beliefs, guesses = map(self._after_setbacks, self.hypotheses.ranked(is_map))
        believed = [goal for goal, worth in beliefs.items() if worth > SETTINGS.believed]
        ranked = sorted((beliefs | guesses).items(), key=lambda pair: -pair[1])
        worths = dict(ranked[: SETTINGS.most_goals])
        self.searcher.wanted = [kind for goal in believed[:1] for d in goal for kind in d.kinds]
        query = query._replace(goals=[*dict.fromkeys([*believed[:1], *worths])])
        curiosity = SETTINGS.purposeful_curiosity if believed else 1.0
        query = query._replace(curiosity=SETTINGS.lively_curiosity if self.is_lively else curiosity)
        if believed and (plan := self._digression(query, is_learning) or self._reward_first(query)):
            return plan

        # Search for the goals that wins have borne out.
        plans: list[Plan] = []
        for goal in believed[: SETTINGS.most_pursued]:
            plans += self._pursue(query, goal, beliefs[goal], goal == believed[0])
            if plans and plans[-1].rate == inf:
                return plans[-1]

        # Look around for experiments, and for any goal that is near.
        sweep = self._search(query)
        plans += self._plans_of(sweep, worths)
        is_dull = all(plan.rate <= SETTINGS.dull_rate for plan in plans)
        is_dull |= is_map and bool(self.hypotheses.beliefs) and t.OUTLOOK not in sweep.trails
        if is_dull and not sweep.is_exhausted and self._credit >= SETTINGS.long_work:
            sweep = self._search(query._replace(work=SETTINGS.long_work))
            plans += self._plans_of(sweep, worths)

        # Search for the likeliest guesses that the laws may bring nearer.
        hopeful = [goal for goal in worths if goal not in believed and _is_hopeful(sweep, goal)]
        for goal in hopeful[: SETTINGS.most_pursued]:
            best, left = _best(plans), sum(sweep.unmet[demand][0] for demand in goal)
            if not best or _rate(worths[goal], min(4 * left, SETTINGS.period)) > best.rate:
                plans += self._pursue(query, goal, worths[goal], False)
        if not (is_learning or is_map):
            plans = [plan for plan in plans if plan.purpose != t.EXPERIMENT]
        best = _best(plans)
        if (
            best
            and self._defers_to_graph
            and best.purpose != best.goal
            and self.is_unreliable
            and self.lead()
        ):
            return None
        urgent = SETTINGS.urgent_rate * (1.0 if self.is_unreliable else 0.25)
        return None if best and best.rate < urgent and self._defers_to_graph else best

    def _digression(self, query: Query, is_learning: bool) -> Plan | None:
        """Now and then, an experiment on something that no winning way has touched."""
        if not is_learning or (self._wins + 1) % SETTINGS.curious_level:
            return None
        trail = self._search(query._replace(restart_cost=inf)).trails.get(t.EXPERIMENT)
        is_new = trail and trail.score >= _rate(SETTINGS.digression, trail.cost)
        return self._experiment(trail)._replace(rate=inf) if trail and is_new else None

    def _reward_first(self, query: Query) -> Plan | None:
        """A plan for a reward that a win would forfeit, unless the world asks only for success."""
        pays = max(self._rewards, default=0.0) > 0 and self._paid < SETTINGS.most_paid
        if not pays or self.is_told_of_success:
            return None
        trail = self._search(query).trails.get(t.REWARD)
        return Plan(inf, trail, t.REWARD, "earn a reward") if trail and not trail.restarts else None

    def _after_setbacks(self, worths: dict[Goal, float]) -> dict[Goal, float]:
        """What has foiled the plans for one goal may well foil those for the others."""
        shared = (1 + sum(pursuit.setbacks for pursuit in self.pursuits.values()) / 2) ** 0.5
        own = {goal: (1 + self.pursuits[goal].setbacks) ** 2 for goal in worths}
        pairs = ((goal, worth / shared / own[goal]) for goal, worth in worths.items())
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    def _plans_of(self, sweep: Findings, worths: dict[Goal, float]) -> Iterator[Plan]:
        for purpose, trail in sweep.trails.items():
            if isinstance(purpose, tuple):
                rate = _rate(worths.get(purpose, 0.0), trail.cost)
                yield Plan(rate, trail, purpose, self.aim_at(purpose), purpose)
            elif purpose == t.EXPERIMENT:
                yield self._experiment(trail)
            elif purpose == t.OUTLOOK and not trail.restarts:
                rate = _rate(SETTINGS.outlook, trail.cost)
                yield Plan(rate, trail, purpose, "see what has not been seen")
            elif purpose == t.REWARD:
                rate = trail.score / max([*self._rewards, 1 / MILLIONTHS]) / MILLIONTHS
                rate /= (1 + self._unpaid) * (self._lives**2 if self.is_told_of_success else 1)
                yield Plan(rate, trail, purpose, "earn a reward")
            elif purpose == t.VICTORY:
                # One win fits too many laws for any of them to be worth a trip.
                worth = (self._wins != 1) / (1 + self._false_wins) ** 2
                rate = _rate(SETTINGS.belief if trail.score > 1 else worth, trail.cost)
                yield Plan(rate, trail, purpose, "win in the way that the laws expect")

    def _pursue(self, query: Query, goal: Goal, worth: float, is_first: bool) -> list[Plan]:
        """Search for a goal. Failing that, the plans are to come nearer to it, or to try a step in
        doubt that may open the way."""
        pursuit, aim, plans = self.pursuits[goal], self.aim_at(goal), list[Plan]()
        lure = SETTINGS.near_goal * min(worth / SETTINGS.believed, 2.0)
        lure *= self.is_unreliable or pursuit.exhausted is not None
        query = query._replace(goals=[goal], ends=t.FIRST_GOAL, patience=1.0, lure=lure)
        query = query._replace(offers=self._offers_for(query, goal), nearest=pursuit.record)
        found = self._seek(query, pursuit, is_first)
        if trail := found.trails.get(t.EXPERIMENT):
            plans.append(self._experiment(trail))
        trail, is_believed = found.trails.get(goal), goal in self.hypotheses.beliefs
        is_believed &= worth > SETTINGS.believed
        if is_first and not (trail and trail.cost < LAST_RESORT):
            plans += self._hopes(query, worth)
        if trail:
            rate = inf if is_believed and trail.cost < LAST_RESORT else _rate(worth, trail.cost)
            plans.append(Plan(rate, trail, goal, aim, goal))
        elif (trail := found.trails.get(t.NEAREST)) and trail.remoteness < self._bar(pursuit) - 1:
            things = max((found.remoteness - trail.remoteness) / REMOTENESS_PER_THING, 1)
            share = 1.0 if self.is_lively else SETTINGS.progress / (1 + pursuit.approaches) ** 2
            rate = _rate(min(worth, SETTINGS.believed) * share, trail.cost / things)
            plans.append(Plan(rate, trail, t.NEAREST, f"come nearer to where {aim}", goal))
        return plans

    def _bar(self, pursuit: Pursuit) -> float:
        """What a plan has to beat that only comes nearer. If the laws know no way to the goal, it
        is no use to come as near as before."""
        is_hopeless = pursuit.exhausted == self.searcher.version and not self.is_lively
        return min(pursuit.nearest, pursuit.record) if is_hopeless else pursuit.nearest

    def _hopes(self, query: Query, worth: float) -> list[Plan]:
        """The shortest way to a goal if the laws of change and of losing are mistaken, and only
        real steps are to be believed. Each such plan that fails adds a real step."""
        if not (self.searcher.has_erred and self.searcher.roles.steered):
            return []
        query = query._replace(is_hopeful=True, greed=SETTINGS.hopeful_greed, patience=0.0)
        (goal,), found = query.goals, self._search(query._replace(work=SETTINGS.long_work))
        if (trail := found.trails.get(goal)) is None:
            return []
        worth *= SETTINGS.hope / (1 + self.pursuits[goal].dashed_hopes / SETTINGS.hopes) ** 2
        aim = f"{self.aim_at(goal)}, in case the laws are wrong"
        return [Plan(_rate(worth, trail.cost), trail, goal, aim, goal, is_hopeful=True)]

    def _seek(self, query: Query, pursuit: Pursuit, is_first: bool) -> Findings:
        """Search briefly for a shortest way to a query's goal, and then, while the credit lasts,
        ever longer for any way."""
        (goal,), found = query.goals, self._search(query._replace(greed=1.0))
        query = query._replace(greed=SETTINGS.greed, haste=SETTINGS.haste)
        if pursuit.version != self.searcher.version:
            pursuit.version, pursuit.work = self.searcher.version, SETTINGS.long_work
        # Long searches are in vain while the laws keep changing.
        most = pursuit.work if self._error > SETTINGS.sound_error / 2 else inf
        while goal not in found.trails and pursuit.exhausted != self.searcher.version:
            if found.is_exhausted:
                pursuit.exhausted = self.searcher.version
            elif self.is_lively:
                found = self._search(query._replace(work=SETTINGS.lively_work))
                break
            elif pursuit.work <= min(most, self._credit / (2 if is_first else 4)):
                found = self._search(query._replace(work=pursuit.work))
                if not (found.is_exhausted or goal in found.trails):
                    pursuit.work = min(4 * pursuit.work, SETTINGS.trusted_work)
            else:
                break
        pursuit.searches += 1
        pursuit.was_reached |= goal in found.trails
        pursuit.nearest = min(inf if self.is_lively else pursuit.nearest, found.remoteness)
        pursuit.record = min(pursuit.record, found.remoteness)
        return found

    def _offers_for(self, query: Query, goal: Goal) -> Mapping[Action, float]:
        """A query's offers. For a likeness, a click promises much only on a cell that is wrong."""
        offers, state = query.offers, self._model.state
        assert isinstance(offers, Mapping)
        likeness = next((demand for demand in goal if isinstance(demand, Likeness)), None)
        if likeness is None:
            return offers
        wrong, reach = self.searcher.panels.unlike(state, likeness.is_mirrored), step_of(state) / 2

        def is_apt(action: Action) -> bool:
            gaps = abs(wrong - (action.x, action.y)).max(axis=1)
            return action.key != CLICK or bool((gaps <= reach).any())

        return {a: rate * (1 if is_apt(a) else SETTINGS.amiss) for a, rate in offers.items()}

    def _experiment(self, trail: Trail) -> Plan:
        key, theory = trail.actions[-1].key, self._model.theory
        is_arrow = key in dict(theory.arrows) and not self._model.steering.ways
        finish = Finish(None if is_arrow else key, trail.met[0] if trail.met else None)
        aim = f"find out what happens when {self._told((finish,))}"
        rate = trail.score / (1 + SETTINGS.broken_setback * self._broken[aim]) ** 2
        return Plan(rate, trail, t.EXPERIMENT, aim)

    def aim_at(self, goal: Goal) -> str:
        source = (
            "induced from a win" if goal in self.hypotheses.beliefs else "guessed from the board"
        )
        return f"{self._told(goal)} ({'given' if goal in self._model.theory.goals else source})"

    def _told(self, goal: Goal) -> str:
        return write_demands(self._model.theory.palette, goal)


def _is_hopeful(sweep: Findings, goal: Goal) -> bool:
    """Whether a goal that a sweep has not reached is worth a search of its own."""
    return goal not in sweep.trails and all(demand in sweep.unmet for demand in goal)
