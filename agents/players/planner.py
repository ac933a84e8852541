"""Chooses between goals and experiments, by what each is worth for the actions that it takes."""

from collections import Counter
from collections.abc import Mapping
from math import inf
from typing import NamedTuple

from ...worldmodel import Ending, Outcome, State, SymbolicWorldModel
from ...worldmodel.goals import Chart, Evidence, Fact, Form, Goal
from ...worldmodel.grids import CLICK, EDGE, Action, Mask
from ...worldmodel.language.effects import win
from .agenda import Agenda
from .arc import RESTART
from .curiosity import Curiosity
from .explorer import Turn
from .imagination import Edge, Imagination, Precedent
from .lifespan import Lifespan
from .search import Path, Search
from .settings import SETTINGS


class Plan(NamedTuple):
    """A way through imagination, its worth for each action, and what it is for."""

    rate: float = 0.0
    path: Path | None = None
    aim: str = ""
    goal: Goal | None = None
    distance: float = 0.0
    """How far from the goal it ends."""


class Planner:
    """Belongs to one game. It learns from each real step what the theory does not hold: what has
    been tried, and which goals are borne out."""

    def __init__(self, model: SymbolicWorldModel) -> None:
        self._model, self.evidence, self._curiosity = model, Evidence(), Curiosity()
        self._clock = self._false_wins = 0
        self._facts = frozenset[Fact]()

    def begin_level(self, counters: Mask) -> None:
        """Take up the model's present state as a level's first."""
        self._first = self._model.state
        self.chart = Chart(self._first, counters)
        self._imagination = Imagination(self._model, self.chart)
        self.agenda = Agenda(self.evidence, self.chart)
        self.evidence.begin_level()
        self.here, self._visited = self.chart.survey(self._first), 0
        self._curiosity.begin_level(self.chart, self.here)
        self._actions, self._error = 0, 0.0
        self._budget, self._broken = SETTINGS.grant, Counter[str]()

    def begin_life(self, first: State, state: State) -> None:
        """Follow the game to the `state` in which a life begins. A restart leads to `first`."""
        self.agenda.begin_life()
        self._first, self.here, self._visited = first, self.chart.survey(state), 0

    def learn(self, turn: Turn, ending: Ending, guess: Outcome) -> None:
        """Take in a real step, and what the theory had expected of it."""
        self._clock, self._budget = self._clock + 1, self._budget + SETTINGS.income
        self._false_wins += guess.ending == Ending.WIN != ending
        wrong = ((guess.state.board != turn.after.board) & self.chart.mask).any()
        self._error += (wrong - self._error) / SETTINGS.spell
        self._actions += 1
        chart, before = self.chart, self.chart.survey(turn.before)
        situation = chart.situation(before, turn.action, self._model.theory.controls)
        chart.observe(before, chart.survey(turn.after), turn.after)
        self.here = after = chart.survey(turn.after)
        self._visited |= after.touched
        self._facts = facts = chart.facts(after, self._visited).union(situation)
        self._curiosity.learn(before, turn.action, situation, after, ending, facts)
        precedent = Precedent(turn.before, turn.after, after.key, turn.lost)
        self._imagination.remember(before.key, turn.action, precedent)
        if not turn.lost:
            self.agenda.attempted(facts, after.context, self._visited)
            self.evidence.add(facts, chart.colours, ending == Ending.WIN)

    def close(self, plan: Plan, finished: bool) -> None:
        """Note that a plan has ended without a win, at its last step or before."""
        self._broken[plan.aim] += not finished
        if plan.goal and not (finished and plan.distance):
            met = finished and self._facts.issuperset(plan.goal.facts)
            setback = SETTINGS.refutation if met else SETTINGS.mishap
            self.agenda.pursuits[plan.goal].setbacks += setback

    def plan(self, offers: Mapping[Action, float], life: Lifespan, may_restart: bool) -> Plan:
        """The best plan. `offers` are the actions, each with how often its like has been of use."""
        search = self._search(offers, life, may_restart)
        goals = self.agenda.goals()
        believed = [(worth, goal) for worth, goal in goals if worth > SETTINGS.proposal]
        plan = self._pursue(search, believed, Plan())
        if plan.rate < inf and self._is_resting:
            return Plan()
        if plan.rate < inf:
            # A belief whose search was cut short has first claim on the credit.
            first = self.agenda.pursuits[believed[0][1]] if believed else None
            saving = first is not None and first.effort > max(self._credit, SETTINGS.goal_effort)
            plan = max(plan, self._experiment(search, saving), key=lambda plan: plan.rate)
            plan = self._pursue(search, [] if saving else goals[len(believed) :], plan)
        if plan.goal and plan.distance:
            pursuit = self.agenda.pursuits[plan.goal]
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
    def _credit(self) -> float:
        return self._budget - self._imagination.effort

    def _search(self, offers: Mapping[Action, float], life: Lifespan, may_restart: bool) -> Search:
        imagination, chart, curiosity = self._imagination, self.chart, self._curiosity
        imagination.refresh()
        origins = [Path(imagination.node(self._model.state), self._visited, life.actions_left)]
        if may_restart:
            start = imagination.start(self._first)
            stake = min(life.age, SETTINGS.most_stake) * (start.survey.context != self.here.context)
            origins.append(Path(start, 0, life.limit, SETTINGS.restart_cost + stake, RESTART))
        offered = sorted(offers, key=lambda action: -offers[action])
        keys = [action for action in offered if action.key != CLICK]
        clicks = [action for action in offered if action.key == CLICK]
        if curiosity.is_idle(Fact(Form.CLICK, EDGE)):
            clicks = [click for click in clicks if chart.mask[click.y, click.x]]
        idle = {c for c in chart.colours | chart.grown if curiosity.is_idle(Fact(Form.CLICK, c))}
        # One win fits too many laws for any of them to be worth a trip.
        laws = [law for law in self._model.theory.stages[-1] if law.effect == win()]
        credible = any(law.held != 1 and not law.failed for law in laws)
        victory = credible / (1 + self._false_wins) ** 2

        def actions(path: Path) -> list[Action]:
            if path.action is None:
                return offered
            board = path.node.survey.board
            return keys + [click for click in clicks if board[click.y, click.x] not in idle]

        def worth(path: Path, action: Action, edge: Edge) -> float:
            worth = curiosity.worth(path.node.survey, action, edge, offers[action])
            return worth + victory * (edge.ending == Ending.WIN)

        return Search(imagination, origins, actions, worth, curiosity.danger)

    def _pursue(self, search: Search, goals: list[tuple[float, Goal]], best: Plan) -> Plan:
        """The best of a plan and of those for the goals. A way to a belief ends the choice."""
        for worth, goal in goals:
            pursuit, text = self.agenda.pursuits[goal], goal.text(self._model.theory.names)
            left = self.chart.distance(goal)(self.here, self._visited)[1]
            pursuit.nearest = min(pursuit.nearest, left)
            basis = self._imagination.version, self.here.context, self._visited
            if self._clock < pursuit.rests_until or pursuit.basis == basis:
                continue
            believed, credit = worth > SETTINGS.proposal, self._credit
            spare = credit if believed else credit - SETTINGS.reserve
            if spare < pursuit.effort or _rate(worth, left / 2) <= best.rate:
                continue
            effort = min(spare * SETTINGS.boldness, SETTINGS.most_effort)
            effort *= believed and goal == goals[0][1]
            found = search.for_goal(goal, max(effort, pursuit.effort), pursuit.is_spent)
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

    def _experiment(self, search: Search, saving: bool) -> Plan:
        spare = 0 if saving else self._credit / 4
        effort = min(max(spare, SETTINGS.least_effort), SETTINGS.experiment_effort)
        rate, path = search.for_experiment(effort)
        if path is None:
            return Plan()
        aim = self._question(path)
        return Plan(rate / (1 + SETTINGS.mishap * self._broken[aim]), path, aim)

    def _question(self, path: Path) -> str:
        """What a path's last step would show."""
        assert path.previous and path.action
        edge = self._imagination.step(path.previous.node, path.action)
        fact = self._curiosity.question(path.previous.node.survey, path.action, edge)[1]
        return f"find out what happens if I {fact.text(self._model.theory.names)}"


def _rate(worth: float, length: float) -> float:
    return worth / (length + SETTINGS.overhead)
