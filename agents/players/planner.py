"""Makes the plans of the `worldmodel` player: it follows, searches for a goal, or experiments."""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import inf

from ...worldmodel import Ending, State, SymbolicWorldModel
from ...worldmodel.grids import MILLIONTHS, Action, Mask
from ...worldmodel.language.goals import Finish, Goal
from ...worldmodel.planning import tree as t
from ...worldmodel.planning.queries import Findings, Query, Trail
from ...worldmodel.planning.risks import LAST_RESORT, LIKELY_LOSS
from ...worldmodel.planning.searcher import Searcher, SeenTransition
from ...worldmodel.text.goals import write_demands
from .arc import RESTART
from .hypotheses import Hypotheses
from .lifespan import Lifespan
from .plans import Plan, best_of, rate_of
from .pursuit import Pursuer
from .settings import SETTINGS
from .standing import Standing

_AIMS: dict[object, str] = {
    t.REWARD: "earn a reward",
    t.VICTORY: "win in the way that the laws expect",
    t.OUTLOOK: "see what has not been seen",
}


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
        self.is_told_of_success = self._is_sure = False

    def begin_level(self, first: State, board: Mask) -> None:
        """Take up a level's first state."""
        self.searcher.begin_level(first, board)
        self.hypotheses.begin_level()
        self.standing = Standing(SETTINGS.trusted_work if self._streak > 1 else SETTINGS.level_work)
        self.pursuer = Pursuer(self._model, self.searcher, self.standing)
        self._broken, self._restarts, self._lives = Counter[Finish](), 0, 0
        self._comes_back, self._has_lost = self._comes_back and not self._has_lost, False
        self.begin_life(first, first)

    def begin_life(self, first: State, state: State) -> None:
        """Follow the game to the `state` in which a life begins. A restart leads to `first`."""
        self._comes_back, self._lives = self._comes_back or self._has_lost, self._lives + 1
        self.searcher.begin_life(first)
        self.pursuer.begin_life()
        self._seen = self.searcher.witness(SeenTransition(state, RESTART, state))
        self.hypotheses.learn(self._seen.glimpse, won=False)
        self._first_context, self._paid, self._has_lost = self._seen.context, 0, False
        self._has_earned = False

    def learn(self, step: SeenTransition) -> None:
        """Take in a real step."""
        self._seen, won = self.searcher.witness(step), step.ending == Ending.WIN
        self._has_lost, self._has_earned = step.ending == Ending.LOSE, step.reward > 0
        if not step.ending:
            self.standing.note(step.action, self._seen, self._is_sure or self._has_earned)
            self._rewards[step.reward] += 1
            self._paid += self._has_earned
            self._unpaid /= 1 + self._has_earned
        if not self._has_lost:  # A step may meet the goal, and yet lose first.
            self.hypotheses.learn(self._seen.glimpse, won)
        if won:
            self.pursuer.pursuits.clear()
            self._wins += 1
            self._streak = 0 if self.standing.is_unreliable else self._streak + 1

    def foresaw(self, plan: Plan) -> bool:
        """Whether the board is as a plan's first step was to leave it."""
        return plan.trail.digests[0] == self._seen.digest

    def close(self, plan: Plan, is_finished: bool) -> None:
        """Note that a plan has ended with no win, at its last step or before."""
        self._is_sure = False
        if plan.purpose == t.EXPERIMENT:
            self._broken[self._question(plan.trail)] += not is_finished
        self._false_wins += is_finished and plan.purpose == t.VICTORY
        if plan.purpose == t.REWARD and not self._has_earned:
            self._unpaid += 1 if is_finished else SETTINGS.broken_setback
        if plan.is_hopeful:
            is_folly = self._has_lost and self._seen.was_loss_foreseen
            dashed = SETTINGS.folly if is_folly else 1 if is_finished or self._has_lost else 0.25
            self.pursuer.pursuits[plan.goal].dashed_hopes += dashed
        elif plan.purpose == plan.goal and (is_finished or not self.searcher.is_lively):
            has_failed = is_finished or self._has_lost
            setback = SETTINGS.unmet_setback if has_failed else SETTINGS.broken_setback
            self.pursuer.pursuits[plan.goal].setbacks += setback

    def _query(self, offers: Mapping[Action, float] | tuple[Action, ...]) -> Query:
        usual = min(max(self._rewards, key=self._rewards.__getitem__, default=0.0), 0.0)
        query = Query(offers, SETTINGS.short_work, usual_reward=usual)
        if self.searcher.is_lively:
            return query._replace(thrift=SETTINGS.thrift, curiosity=SETTINGS.lively_curiosity)
        return query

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
        is_riskier = trail.risk > min(old.risk, LIKELY_LOSS / 2) + 1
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
        if plan is None or self._gives_way_to_graph(plan):
            return None
        if plan.purpose == t.NEAREST and not self.searcher.is_lively:
            pursuit = self.pursuer.pursuits[plan.goal]
            pursuit.nearest, pursuit.has_approached = plan.trail.remoteness, True
        self._restarts, self._is_sure = self._restarts + plan.trail.restarts, plan.rate == inf
        return plan, way_out if plan.trail.restarts else ()

    def _gives_way_to_graph(self, plan: Plan) -> bool:
        """In the graph's turn, a plan goes on only if it is urgent, or if it reaches a goal."""
        standing = self.standing
        if not standing.is_graphs_turn(self.searcher.is_lively):
            return False
        if standing.is_shaky and plan.purpose != plan.goal:
            return True
        return plan.rate < SETTINGS.urgent_rate * (1.0 if standing.is_unreliable else 0.25)

    def _way_out(
        self, query: Query, life: Lifespan, may_restart: bool, is_learning: bool
    ) -> tuple[Action, ...]:
        """The actions that begin the level again: a restart or, in a level that comes back, a loss.
        Laws that often err may be wrong that there is no way on, so they wait longer each time."""
        patience = SETTINGS.patience * min(self._restarts, 4) * self.standing.is_unreliable
        if life.age <= patience:
            return ()
        if may_restart:
            return (RESTART,)
        if not (self._comes_back and is_learning) or self.searcher.is_lively:
            return ()
        found = self.pursuer.search(query._replace(work=SETTINGS.short_work / 4, ends=t.LOSS))
        return trail.actions if (trail := found.trails.get(t.LOSS)) else ()

    def _choose(self, query: Query, is_learning: bool) -> Plan | None:
        self.searcher.refresh()
        is_map, pursuer = self._model.state.level.is_map, self.pursuer
        beliefs, guesses = map(pursuer.after_setbacks, self.hypotheses.ranked(is_map))
        believed = [goal for goal, worth in beliefs.items() if worth > SETTINGS.believed]
        ranked = sorted((beliefs | guesses).items(), key=lambda pair: -pair[1])
        worths = dict(ranked[: SETTINGS.most_goals])
        self.searcher.wanted = [kind for goal in believed[:1] for d in goal for kind in d.kinds]
        query = query._replace(goals=[*dict.fromkeys([*believed[:1], *worths])])
        if believed:
            query = query._replace(curiosity=min(query.curiosity, SETTINGS.purposeful_curiosity))
            if plan := self._digression(query, is_learning) or self._reward_first(
                query, is_learning
            ):
                return plan

        # Search for the goals that wins have borne out.
        plans, most = list[Plan](), SETTINGS.most_pursued if self.standing.credit > 0 else 1
        for goal in believed[:most]:
            plans += pursuer.plans(query, goal, beliefs[goal], goal == believed[0])
            if sure := next((plan for plan in plans if _is_safe_way(plan)), None):
                return sure._replace(rate=inf)

        # Look around for experiments, and for any goal that is near.
        sweep = pursuer.search(query)
        plans += self._plans_of(sweep, worths)
        is_dull = all(plan.rate <= SETTINGS.dull_rate for plan in map(self._tempered, plans))
        is_dull |= is_map and bool(self.hypotheses.beliefs) and t.OUTLOOK not in sweep.trails
        if is_dull and not sweep.is_exhausted and self.standing.credit >= SETTINGS.long_work:
            sweep = pursuer.search(query._replace(work=SETTINGS.long_work))
            plans += self._plans_of(sweep, worths)

        # Search for the likeliest guesses that the laws may bring nearer.
        missed = [goal for goal in worths if goal not in believed and _was_missed(sweep, goal)]
        for goal in missed[: most - bool(believed)]:
            best = best_of(map(self._tempered, plans))
            left = sum(sweep.unmet[demand][0] for demand in goal)
            if not best or rate_of(worths[goal], min(4 * left, SETTINGS.period)) > best.rate:
                plans += pursuer.plans(query, goal, worths[goal], False)
        if not (is_learning or is_map):
            plans = [plan for plan in plans if plan.purpose != t.EXPERIMENT]
        return best_of(map(self._tempered, plans))

    def _digression(self, query: Query, is_learning: bool) -> Plan | None:
        """Now and then, an experiment on something that no winning way has touched."""
        if not is_learning or (self._wins + 1) % SETTINGS.curious_level:
            return None
        trail = self.pursuer.search(query._replace(restart_cost=inf)).trails.get(t.EXPERIMENT)
        is_new = trail and trail.score >= rate_of(SETTINGS.digression, trail.cost)
        return Plan(inf, trail, t.EXPERIMENT) if trail and is_new else None

    def _reward_first(self, query: Query, is_learning: bool) -> Plan | None:
        """A plan for a reward that a win would forfeit. A success that the world names goes first
        while it is in doubt."""
        pays = max(self._rewards, default=0.0) > 0 and self._paid < SETTINGS.most_paid
        is_in_doubt = self._lives > 1 or (is_learning and self._wins < SETTINGS.routine_wins)
        if not pays or (self.is_told_of_success and is_in_doubt):
            return None
        trail = self.pursuer.search(query).trails.get(t.REWARD)
        is_safe = trail and not trail.restarts and trail.risk < LIKELY_LOSS / 2
        return Plan(inf, trail, t.REWARD) if trail and is_safe else None

    def _plans_of(self, sweep: Findings, worths: dict[Goal, float]) -> Iterator[Plan]:
        for purpose, trail in sweep.trails.items():
            if isinstance(purpose, tuple):
                yield Plan(rate_of(worths.get(purpose, 0.0), trail.cost), trail, purpose, purpose)
            elif purpose == t.EXPERIMENT:
                yield Plan(trail.score, trail, purpose)
            elif purpose == t.OUTLOOK and not trail.restarts:
                yield Plan(rate_of(SETTINGS.outlook, trail.cost), trail, purpose)
            elif purpose == t.REWARD:
                rate = trail.score / max([*self._rewards, 1 / MILLIONTHS]) / MILLIONTHS
                rate /= (1 + self._unpaid) * (self._lives**2 if self.is_told_of_success else 1)
                yield Plan(rate, trail, purpose)
            elif purpose == t.VICTORY:
                # One win fits too many laws for any of them to be worth a trip.
                worth = (self._wins != 1) / (1 + self._false_wins) ** 2
                worth = SETTINGS.belief if trail.score > 1 else worth
                yield Plan(rate_of(worth, trail.cost), trail, purpose)

    def _tempered(self, plan: Plan) -> Plan:
        """An experiment is worth less each time that a plan for it has broken off."""
        if plan.purpose != t.EXPERIMENT:
            return plan
        broken = self._broken[self._question(plan.trail)]
        return plan._replace(rate=plan.rate / (1 + SETTINGS.broken_setback * broken) ** 2)

    def _question(self, trail: Trail) -> Finish:
        """The meeting in which an experiment ends."""
        key = trail.actions[-1].key
        is_arrow = key in dict(self._model.theory.arrows) and not self._model.steering.ways
        return Finish(None if is_arrow else key, trail.met[0] if trail.met else None)

    def aim_of(self, plan: Plan) -> str:
        """What a plan is for, in words."""
        if plan.purpose == t.EXPERIMENT:
            return f"find out what happens when {self.told((self._question(plan.trail),))}"
        if not plan.goal:
            return _AIMS[plan.purpose]
        doubt = ", in case the laws are wrong" * plan.is_hopeful
        return (
            "come nearer to where " * (plan.purpose == t.NEAREST) + self.aim_at(plan.goal) + doubt
        )

    def aim_at(self, goal: Goal) -> str:
        """A goal in words, with where it comes from."""
        is_believed = goal in self.hypotheses.beliefs
        source = "induced from a win" if is_believed else "guessed from the board"
        return f"{self.told(goal)} ({'given' if goal in self._model.theory.goals else source})"

    def told(self, goal: Goal) -> str:
        return write_demands(self._model.theory.palette, goal)


def _is_safe_way(plan: Plan) -> bool:
    """Whether a plan reaches its goal by the laws, and takes no step whose like has always lost."""
    return plan.purpose == plan.goal and not plan.is_hopeful and plan.trail.cost < LAST_RESORT


def _was_missed(sweep: Findings, goal: Goal) -> bool:
    """Whether a sweep has looked for a goal, and has not reached it."""
    return goal not in sweep.trails and all(demand in sweep.unmet for demand in goal)
