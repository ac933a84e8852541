"""Chooses between goals and experiments, by what each is worth for the actions that it takes."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

from ...worldmodel import Ending, Outcome, State, SymbolicWorldModel
from ...worldmodel.goals import Chart, Evidence, Fact, Goal
from ...worldmodel.goals.measures import amiss, distance_to, holding
from ...worldmodel.grids import CLICK, Action, Mask
from ...worldmodel.language.effects import win
from ...worldmodel.text.colours import Palette
from .agenda import Agenda
from .arc import RESTART
from .caution import Caution
from .curiosity import Curiosity
from .explorer import Turn
from .imagination import Edge, Imagination, Precedent
from .lifespan import Lifespan
from .moves import Moves
from .search import Path, Search, Target
from .settings import SETTINGS


class Plan(NamedTuple):
    """A way through imagination, its worth for each action, and what it is for."""

    rate: float = 0.0
    path: Path | None = None
    aim: str = ""
    goal: Goal | None = None
    distance: float = 0.0
    """How far from the goal it ends, which is infinite if the theory cannot say."""


class Planner:
    """Belongs to one game. It learns from each real step what the theory does not hold: what has
    been tried, and which goals are borne out."""

    def __init__(self, model: SymbolicWorldModel) -> None:
        self._model, self.evidence, self._curiosity = model, Evidence(), Curiosity()
        self._caution, self._facts = Caution(), frozenset[Fact]()
        self._clock = self._true_wins = self._false_wins = self._streak = 0

    def begin_level(self, counters: Mask) -> None:
        """Take up the model's present state as a level's first."""
        self._first = self._model.state
        self.chart = Chart(self._first, counters)
        self._imagination = Imagination(self._model, self.chart)
        self.agenda = Agenda(self.evidence, self.chart)
        self.evidence.begin_level()
        self.here, self._visited = self.chart.survey(self._first), 0
        self._curiosity.begin_level(self.chart, self.here)
        self._actions, self._error, self._broken = 0, 0.0, Counter[str]()
        trusted = self._streak >= SETTINGS.streak
        self._budget = SETTINGS.trusted_grant if trusted else SETTINGS.grant
        self._far_basis: Hashable = None
        self._earned = {self.here.context}

    def begin_life(self, first: State, state: State) -> None:
        """Follow the game to the `state` in which a life begins. A restart leads to `first`."""
        self.agenda.begin_life()
        self._curiosity.begin_life()
        self._first, self.here, self._visited = first, self.chart.survey(state), 0
        self._earned = {self.here.context}

    def learn(self, turn: Turn, ending: Ending, guess: Outcome) -> None:
        """Take in a real step, and what the theory had expected of it."""
        chart, action, won = self.chart, turn.action, ending == Ending.WIN
        before, expected = chart.survey(turn.before), chart.survey(guess.state)
        situation = chart.situation(before, action, self._model.theory.controls)
        chart.observe(before, chart.survey(turn.after), turn.after)
        self.here = after = chart.survey(turn.after)
        wrong = ((guess.state.board != turn.after.board) & chart.mask).any()
        self._keep_score(wrong, ending, guess.ending)
        self._visited |= after.touched
        self._earned.add(after.context)
        self._facts = facts = holding(chart, after, self._visited) | chart.generalised(situation)
        self._curiosity.learn(before, action, situation, after, ending, facts, wrong)
        self._caution.learn(before, situation, expected, turn.lost, turn.reward)
        precedent = Precedent(turn.before, turn.after, after.key, ending, turn.reward)
        self._imagination.remember(before.key, action, precedent)
        if not turn.lost:
            self.agenda.attempted(frozenset() if won else facts, after.context, self._visited)
            self.evidence.add(facts, chart.kinds(chart.colours | chart.grown), won)

    def _keep_score(self, wrong: bool, ending: Ending, expected: Ending) -> None:
        """Note how well the theory has done, which decides how much thought it is worth."""
        self._clock, self._actions = self._clock + 1, self._actions + 1
        self._budget += SETTINGS.income
        self._error += (wrong - self._error) / SETTINGS.spell
        self._true_wins += expected == Ending.WIN == ending
        self._false_wins += expected == Ending.WIN != ending
        if ending == Ending.WIN:
            self._streak = self._streak + 1 if self._error < SETTINGS.sound else 0

    def close(self, plan: Plan, finished: bool) -> None:
        """Note that a plan has ended without a win, at its last step or before."""
        self._broken[plan.aim] += not finished
        if plan.goal and plan.distance == inf:
            pursuit = self.agenda.pursuits[plan.goal]
            pursuit.stabs = 0 if self._left(plan.goal) < pursuit.departure else pursuit.stabs + 1
        elif plan.goal and not (finished and plan.distance):
            pursuit = self.agenda.pursuits[plan.goal]
            if finished and self._facts.issuperset(plan.goal.facts):
                pursuit.setbacks += SETTINGS.refutation
            elif finished or self._left(plan.goal) >= pursuit.departure:
                pursuit.setbacks += SETTINGS.mishap

    def plan(
        self,
        offers: Mapping[Action, float],
        life: Lifespan,
        may_restart: bool,
        broken: tuple[Plan, Sequence[Action]],
    ) -> Plan:
        """The best plan. `offers` are the actions, each with how often its like has been of use,
        and `broken` is the last plan, with the actions that were left of it."""
        search = self._search(offers, life, may_restart)
        goals = self.agenda.goals()
        believed = [(worth, goal) for worth, goal in goals if worth > SETTINGS.proposal]
        reward = self._reward(search, bool(believed))
        if reward.rate == inf:
            return reward
        plan = self._resume(search, *broken) or self._pursue(search, believed, reward)
        if plan.rate < inf and self._is_resting:
            return reward
        if plan.rate < inf:
            # A belief whose search was cut short has first claim on the credit.
            first = self.agenda.pursuits[believed[0][1]] if believed else None
            saving = first is not None and first.effort > max(self._credit, SETTINGS.goal_effort)
            plan = max(plan, self._experiment(search, saving), key=lambda plan: plan.rate)
            plan = max(plan, self._attend(search, offers, goals), key=lambda plan: plan.rate)
            plan = self._pursue(search, [] if saving else goals[len(believed) :], plan)
        if plan.goal:
            pursuit = self.agenda.pursuits[plan.goal]
            pursuit.departure = self._left(plan.goal)
            if 0 < plan.distance < inf:
                pursuit.nearest, pursuit.approached = plan.distance, True
        return plan

    @property
    def _is_resting(self) -> bool:
        """Whether to leave a level that drags on to the graph for a spell, in case the theory
        misleads: one spell in four, or two in three while the theory is often wrong."""
        spell = self._actions // SETTINGS.spell
        return spell % 3 > 0 if self._error > SETTINGS.poor else spell % 4 == 3

    @property
    def is_baffled(self) -> bool:
        """Whether to stop revising a poor theory during its rest. Its revisions are the dearest."""
        return self._is_resting and self._error > SETTINGS.poor

    @property
    def _palette(self) -> Palette:
        return _palette_of(self._model.theory.names, self._model.theory.cells)

    @property
    def _credit(self) -> float:
        return self._budget - self._imagination.effort

    def _search(self, offers: Mapping[Action, float], life: Lifespan, may_restart: bool) -> Search:
        imagination, curiosity, danger = self._imagination, self._curiosity, self._caution.danger
        imagination.refresh()
        origins = [Path(imagination.node(self._model.state), self._visited, life.actions_left)]
        if may_restart:
            start = imagination.start(self._first)
            stake = min(life.age, SETTINGS.most_stake) * (start.survey.context != self.here.context)
            origins.append(Path(start, 0, life.limit, SETTINGS.restart_cost + stake, RESTART))
        # One win fits too many laws for any of them to be worth a trip.
        laws = [law for law in self._model.theory.stages[-1] if law.effect == win()]
        credible = any(law.held != 1 and not law.failed for law in laws)
        victory = credible / (1 + self._false_wins) ** 2

        def worth(path: Path, action: Action, edge: Edge) -> float:
            here = path.node.survey
            worth = curiosity.worth(here, action, edge, offers.get(action, 1.0))
            worth += victory * (edge.ending == Ending.WIN)
            return worth / (1 + danger(here, edge) / SETTINGS.overhead)

        moves = Moves(offers, imagination, curiosity, origins[0].node.survey)
        return Search(imagination, origins, moves.at, worth, danger)

    def _left(self, goal: Goal) -> float:
        return distance_to(self.chart, goal)(self.here, self._visited)[1]

    def _target(self, goal: Goal) -> Target:
        by_law = self._true_wins > 1 + 3 * self._false_wins and self.agenda.pursuits[goal].induced
        return Target(self.chart, goal, self.agenda.pursuits[goal].is_spent, by_law)

    def _resume(self, search: Search, plan: Plan, actions: Sequence[Action]) -> Plan | None:
        """The rest of a plan for a goal, if what came otherwise than expected has not spoilt it."""
        whole = plan.goal and not plan.distance and self._target(plan.goal)
        path = search.retrace(actions, whole) if whole else None
        return path and plan._replace(path=path)

    def _reward(self, search: Search, can_win: bool) -> Plan:
        """The way to the best reward. Those that use something up are gathered before a win, and
        those that could be had for ever only while no win is known."""
        caution = self._caution
        if caution.best_reward <= 0:
            return Plan()

        def worth(path: Path, _: Action, edge: Edge) -> float:
            fresh = edge.target.survey.context not in self._earned and edge.ending == Ending.NONE
            gain = edge.reward + caution.usual_reward * path.cost
            safe = not caution.danger(path.node.survey, edge)
            return gain / caution.best_reward * (safe and (fresh or not can_win))

        rate, path = search.for_step(worth, SETTINGS.goal_effort)
        return Plan(inf if can_win else rate, path, "earn a reward") if path else Plan()

    def _pursue(self, search: Search, goals: list[tuple[float, Goal]], best: Plan) -> Plan:
        """The best of a plan and of those for the goals. A way to a belief ends the choice."""
        for worth, goal in goals:
            if best.rate == inf:
                break
            pursuit, text = self.agenda.pursuits[goal], goal.text(self._palette)
            left = self._left(goal)
            pursuit.nearest = min(pursuit.nearest, left)
            basis = self._imagination.version, self.here.context, self._visited
            if self._clock < pursuit.rests_until or pursuit.basis == basis:
                continue
            believed, credit = worth > SETTINGS.proposal, self._credit
            spare = credit if believed else credit - SETTINGS.reserve
            if spare < pursuit.effort or _rate(worth, left / 2) <= best.rate:
                continue
            effort = spare * SETTINGS.boldness * (believed and goal == goals[0][1])
            found = search.for_goal(self._target(goal), max(effort, pursuit.effort))
            pursuit.searched(found, credit - self._credit, self._clock, basis)
            source = "induced from a win" if pursuit.induced else "proposed from the board"
            rate, plans = _rate(worth, found.path.cost), [best]
            if found.reached:
                sure = believed and found.path.cost < SETTINGS.danger
                plans.append(Plan(inf if sure else rate, found.path, f"{text} ({source})", goal))
            elif found.distance < pursuit.nearest - 1:
                rate = _rate(min(worth, SETTINGS.proposal) * SETTINGS.progress, found.path.cost)
                aim = f"come nearer, so as to {text} ({source})"
                plans.append(Plan(rate, found.path, aim, goal, found.distance))
            if found.test and found.exhausted:
                rate = _rate(min(worth, SETTINGS.overhead) * found.doubt, found.test.cost)
                aim = f"{self._question(found.test)}, so as to {text}"
                plans.append(Plan(rate, found.test, aim))
            best = max(plans, key=lambda plan: plan.rate)
        return best

    def _attend(
        self, search: Search, offers: Mapping[Action, float], goals: list[tuple[float, Goal]]
    ) -> Plan:
        """A click on what a goal finds amiss, where the theory does not know what that does."""
        best, here = Plan(), search.origins[0]
        clicks = sorted((a for a in offers if a.key == CLICK), key=lambda click: -offers[click])
        for worth, goal in goals[: SETTINGS.most_beliefs] if clicks else ():
            worth = (
                min(worth, 1.0) * SETTINGS.attention / (1 + self.agenda.pursuits[goal].stabs) ** 1.5
            )
            if (rate := _rate(worth, 1)) <= best.rate:
                continue
            wrong = amiss(self.chart, goal, self.here)
            steps = ((c, self._imagination.step(here.node, c)) for c in clicks if wrong[c.y, c.x])
            safe = [step for step in steps if not self._caution.danger(self.here, step[1])]
            for click, edge in sorted(safe, key=lambda s: -self._curiosity.newness(self.here, *s))[
                :1
            ]:
                if self._curiosity.newness(self.here, click, edge):
                    aim = f"{self._question(path := here.then(click, edge.target))}"
                    best = Plan(
                        rate, path, f"{aim}, so as to {goal.text(self._palette)}", goal, inf
                    )
        return best

    def _experiment(self, search: Search, saving: bool) -> Plan:
        spare = 0 if saving else self._credit / 4
        effort = min(max(spare, SETTINGS.least_effort), SETTINGS.experiment_effort)
        basis = self._model.theory.stages, self.here.palette
        affordable = spare > SETTINGS.far_effort / 2 and basis != self._far_basis
        if affordable and self._curiosity.is_tantalised:
            self._far_basis, effort = basis, SETTINGS.far_effort
        rate, path = search.for_step(search.worth, effort)
        if path is None:
            return Plan()
        aim = self._question(path)
        return Plan(rate / (1 + SETTINGS.mishap * self._broken[aim]), path, aim)

    def _question(self, path: Path) -> str:
        """What a path's last step would show."""
        assert path.previous and path.action
        edge = self._imagination.step(path.previous.node, path.action)
        fact = self._curiosity.question(path.previous.node.survey, path.action, edge)[1]
        return f"find out what happens if I {fact.text(self._palette)}"


_palette_of = lru_cache(maxsize=4)(Palette)


def _rate(worth: float, length: float) -> float:
    return worth / (length + SETTINGS.overhead)
