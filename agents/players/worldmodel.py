"""The `worldmodel` player: it learns a theory, and plans in it for goals and for experiments."""

from collections import Counter, deque
from math import inf
from typing import NamedTuple

import numpy as np

from ...worldmodel import Ending, State, SymbolicWorldModel, Theory
from ...worldmodel.goals import Chart, Evidence, Fact, Form, Goal
from ...worldmodel.goals.survey import Survey
from ...worldmodel.grids import CLICK, Action, Frame
from .agenda import Agenda
from .arc import RESTART, USUAL_CONTROLS, Reply
from .curiosity import Curiosity
from .explorer import Explorer, Turn
from .graph import Route
from .imagination import Edge, Imagination, Precedent
from .search import Path, Search
from .settings import SETTINGS


class Plan(NamedTuple):
    """A way through imagination, what it is worth for each action, and what it is for."""

    rate: float
    path: Path | None = None
    aim: str = ""
    goal: Goal | None = None
    distance: float = 0.0


class WorldModelPlayer(Explorer):
    """Follows its plan; else searches for a goal; else for an experiment; else explores.

    `theory` is one to start from, or False to play with none, which leaves the explorer.
    """

    def __init__(self, theory: Theory | bool = True) -> None:
        super().__init__()
        self._given = theory

    @property
    def model(self) -> SymbolicWorldModel:
        """The world model that it plays by."""
        return self._model

    @property
    def theory(self) -> Theory:
        """The laws that it has learned so far."""
        return self._model.theory

    @property
    def beliefs(self) -> list[Goal]:
        """The goals that wins have borne out, the most trusted first."""
        return list(self._evidence.beliefs)

    def _new_model(self) -> SymbolicWorldModel:
        if self._given is False:
            return super()._new_model()
        given = self._given if isinstance(self._given, Theory) else None
        return SymbolicWorldModel(Theory(controls=USUAL_CONTROLS) if given is None else given)

    def begin(self, reply: Reply) -> None:
        self._evidence, self._curiosity = Evidence(), Curiosity()
        self._budget = self._clock = 0
        super().begin(reply)

    def _begin_level(self, reply: Reply) -> None:
        super()._begin_level(reply)
        self._chart = Chart(self._first)
        self._imagination = Imagination(self._model, self._chart)
        self._agenda = Agenda(self._evidence, self._chart)
        self._evidence.begin_level()
        self._curiosity.begin_level(self._chart)
        self._here, self._visited = self._chart.survey(self._first), 0
        self._curiosity.achieve(self._chart.facts(self._here, 0))
        self._budget, self._plan_in_hand = SETTINGS.grant, Plan(0.0)
        self._expected: deque[Survey] = deque()
        self._broken: Counter[object] = Counter()

    def _win(self, action: Action, reply: Reply) -> None:
        super()._win(action, reply)
        if self._given is False or action == RESTART:
            return
        model, before = self._model, self._model.state
        guess = model.imagine(before, action).state
        frame = self._winning_frame(guess.frame, reply)
        frame = None if frame is None else self._cursor.erase(before.frame, action, frame)
        after = guess if frame is None else model.recognise(before, action, frame)
        self._learn(Turn(before, action, after), Ending.WIN)
        self._learn_ending(action, Ending.WIN, frame)

    def _winning_frame(self, guess: Frame, reply: Reply) -> Frame | None:
        """Of the level's last pictures, the latest that is not a flourish over the whole board."""
        frames = (frame for frame in reply.last_frames[::-1] if frame.shape == guess.shape)
        return next((frame for frame in frames if np.mean(frame != guess) < 0.2), None)

    def _learn_ending(self, action: Action, ending: Ending, frame: Frame | None) -> None:
        model = self._model
        if frame is not None and ((model.predict(action) != frame) & self._chart.mask).any():
            before = model.state
            model.learn(action, frame)
            model._state = before
        model.learn_ending(action, ending)

    def _perceive(self, action: Action, reply: Reply) -> Turn:
        turn = super()._perceive(action, reply)
        if self._given is False:
            return turn
        self._clock, self._budget = self._clock + 1, self._budget + SETTINGS.income
        if action == RESTART or turn.ran_out:
            self._here, self._visited = self._chart.survey(turn.after), 0
        else:
            self._learn(turn, reply.ending)
            if turn.lost:
                self._learn_ending(action, Ending.LOSE, None)
        self._check_plan()
        return turn

    def _learn(self, turn: Turn, ending: Ending) -> None:
        """Take in a real step."""
        chart, before = self._chart, self._here
        situation = chart.situation(before, turn.action, self.theory.controls)
        chart.observe(before, chart.survey(turn.after), turn.after)
        self._here = after = chart.survey(turn.after)
        self._visited |= after.touched
        self._curiosity.learn(before, turn.action, situation, after, ending)
        precedent = Precedent(turn.before, turn.after, after.key, turn.lost)
        self._imagination.remember(before.key, turn.action, precedent)
        if turn.lost:
            return
        facts = chart.facts(after, self._visited)
        self._curiosity.achieve(facts)
        facts = facts.union(situation[1:] if self._is_arrow(turn.action) else situation)
        for goal, pursuit in self._agenda.pursuits.items():
            if facts.issuperset(goal.facts):
                pursuit.attempts[after.context].append(self._visited)
        self._evidence.add(facts, chart.colours, ending == Ending.WIN)

    def _is_arrow(self, action: Action) -> bool:
        return any(self.theory.controls.heading(action.key))

    def _check_plan(self) -> None:
        """Give up a plan when the board is not as it should be."""
        if not self._expected:
            return
        plan, as_expected = self._plan_in_hand, self._expected.popleft().key == self._here.key
        if plan.goal and not (as_expected and self._expected):
            done = not self._expected and not plan.distance
            self._agenda.pursuits[plan.goal].setbacks += 0.5 if done else 0.1 * (not as_expected)
        if not as_expected and self._expected:
            self._broken[plan.aim] += 1
            self._route.clear()

    def _plan(self) -> Route:
        self._expected.clear()
        self._plan_in_hand = Plan(0.0)
        if self._given is False:
            return super()._plan()
        search = self._search()
        plan = self._pursue(search, Plan(0.0), believed=True)
        if plan.rate * (SETTINGS.overhead + 1) < 1 and not (plan.goal and plan.rate > 0.1):
            plan = max(plan, self._experiment(search), key=lambda plan: plan.rate)
            plan = self._pursue(search, plan, believed=False)
        if plan.path is None or plan.rate < SETTINGS.new_board * self._nearest_untried()[0] / 20:
            return super()._plan()
        if plan.goal and plan.distance:
            self._agenda.pursuits[plan.goal].nearest = plan.distance
        steps, self._plan_in_hand, self._aim = plan.path.steps(), plan, plan.aim
        self._expected.extend(node.survey for _, node in steps)
        return [(action, None) for action, _ in steps]

    def _search(self) -> Search:
        imagination, lifespan, graph = self._imagination, self._lifespan, self.graph
        imagination.refresh()
        root = imagination.node(self._model.state)
        origins = [Path(root, self._visited, lifespan.actions_left)]
        if self._may_restart:
            start = imagination.node(self._first)
            origins.append(Path(start, 0, lifespan.limit, SETTINGS.restart_cost, RESTART))
        slots, undo = graph.slots(self._state), self.theory.controls.undo
        rates = (self._usefulness.rates()[graph.handles[slots]] * graph.appeal[slots]).tolist()
        offers = zip(graph.actions[slots], rates, strict=True)
        self._promise = {a: rate for a, rate in offers if a and a.key not in undo}
        offered = sorted(self._promise, key=lambda action: -self._promise[action])
        keys = [action for action in offered if action.key != CLICK]
        clicks = [action for action in offered if action.key == CLICK]
        colours, mask = self._chart.colours | self._chart.grown, self._chart.mask
        idle = {colour for colour in colours if self._curiosity.is_idle(Fact(Form.CLICK, colour))}
        clicks = [click for click in clicks if mask[click.y, click.x]]

        def actions(path: Path) -> list[Action]:
            if path.action is None:
                return offered
            board = path.node.survey.board
            return keys + [click for click in clicks if board[click.y, click.x] not in idle]

        return Search(imagination, origins, actions)

    @property
    def _credit(self) -> float:
        return self._budget - self._imagination.effort

    def _pursue(self, search: Search, best: Plan, believed: bool) -> Plan:
        """The best of a plan and of those for the goals that could be worth more."""
        names, here = self.theory.names, self._here
        for worth, goal in self._agenda.goals():
            pursuit = self._agenda.pursuits[goal]
            left = self._chart.distance(goal)(here, self._visited)[1]
            pursuit.nearest = min(pursuit.nearest, left)
            if (worth > SETTINGS.proposal) != believed:
                continue
            basis = self._imagination.version, here.context, self._visited
            resting = self._clock < pursuit.rests_until or pursuit.basis == basis
            if resting or self._credit < pursuit.effort:
                continue
            if worth / (left / 2 + SETTINGS.overhead) <= best.rate:
                continue
            found = search.for_goal(goal, pursuit.effort, pursuit.is_spent)
            pursuit.searched(found, self._clock, basis)
            if not found.reached:
                worth *= SETTINGS.progress * (found.distance < pursuit.nearest - 1)
                worth = min(worth, 0.3 if found.exhausted else 1.0)
            if (rate := worth / (found.path.cost + SETTINGS.overhead)) > best.rate:
                source = "induced from a win" if believed else "proposed from the board"
                aim = f"{'' if found.reached else 'get ready to '}{goal.text(names)} ({source})"
                best = Plan(rate, found.path, aim, goal, found.distance)
                if found.reached and believed:
                    return best._replace(rate=inf)
        return best

    def _experiment(self, search: Search) -> Plan:
        precedents, curiosity, promise = self._imagination.precedents, self._curiosity, self._promise

        def worth(path: Path, action: Action, edge: Edge) -> float:
            here = path.node.survey
            if (here.key, action) in precedents:
                return 0.0
            return curiosity.worth(here, action, edge, promise[action])

        effort = min(max(self._credit / 4, SETTINGS.least_effort), SETTINGS.experiment_effort)
        rate, path = search.for_experiment(worth, effort, 1.0)
        if path is None or path.previous is None or path.action is None:
            return Plan(0.0)
        origin = path.previous.node
        edge = self._imagination.step(origin, path.action)
        fact = curiosity.question(origin.survey, path.action, edge)[1]
        aim = f"find out what happens if I {fact.text(self.theory.names)}"
        return Plan(rate / (1 + self._broken[aim] / 10), path, aim)
