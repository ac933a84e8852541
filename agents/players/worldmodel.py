"""The `worldmodel` player: it pursues goals in imagination, and explores where that fails."""

from math import inf

from ...envs.arc3.actions import FIRST_CLICK
from ...envs.arc3.steps import Frame
from .curiosity import INTERACT, Curiosity
from .events import Events
from .explorer import HOPELESS, RESTART, Explorer, Turn
from .foresight import Foresight
from .foresight.guess import ARROWS, Experience
from .goals.agenda import Agenda, Pursuit
from .goals.induction import TOLERANCE
from .goals.statement import Goal
from .graph import FATAL, UNTRIED, Route
from .motion import find_bodies
from .planner import SURE, Planner
from .scenery import Scenery
from .search import Position
from .view import View

ATTEMPT, OPEN = 450, 0.2
"""A level is begun afresh after so many actions, if this share of them found new states."""
MOST_STAKE = 20
SPELL = 150
"""In a level that drags on, every third spell of this many actions is the plain explorer's."""


class WorldModelPlayer(Explorer):
    """An explorer that also foresees untried actions, and has goals to take them towards."""

    @property
    def beliefs(self) -> list[Goal]:
        """The goals that wins have borne out, the most trusted first."""
        return sorted(self.agenda.beliefs, key=lambda goal: -self.agenda.beliefs[goal])

    def _begin_game(self) -> None:
        super()._begin_game()
        self._fresh_starts = 0
        self.scenery = Scenery()
        self.agenda = Agenda(self.scenery)
        self.foresight = Foresight(self.scenery)
        self._planner = Planner(self.scenery, self.agenda, self.foresight)

    def _begin_level(self, frame: Frame) -> None:
        self._pursuit: Pursuit | None = None
        self._planned = self._discovered = False
        self._probes = 0
        self._contexts: set[int] = set()
        self.agenda.begin_level()
        self._planner.begin_level()
        super()._begin_level(frame)

    def _redraw(self) -> None:
        self.scenery.begin(self.counters.view(self._first))
        self.foresight.begin_level()
        self._events = Events(self.scenery)
        self.foresight.laws.restart(self._first, self.scenery.first)
        super()._redraw()

    def _new_graph(self) -> None:
        self._curiosity = Curiosity(self.usefulness, self.scenery, self.foresight)
        self.agenda.forget_distances()
        super()._new_graph()

    def _observe(self, turn: Turn) -> None:
        self._planner.tick(self._pursuit)
        super()._observe(turn)

    def _interpret(self, seen: View, action: int | None) -> View:
        if action is None or action == RESTART or seen.key in self.graph.states:
            self._seen = seen
            return seen
        guess = self.foresight.drift.guess(self.view, action)
        earlier, self._seen = self._seen, seen
        expected, fixed = (
            guess.view if guess else self.view,
            self.scenery.fixed[self.scenery.first.labels],
        )
        return self.scenery.backdrop.reveal(self.view, earlier, expected, seen, fixed)

    def _enter(self, frame: Frame, action: int | None) -> None:
        super()._enter(frame, action)
        self._curiosity.catch_up(self.graph)

    def _gain(self, source: int, new: bool) -> float:
        return (1 + self._curiosity.novelty[-1]) / 2 if new else super()._gain(source, new)

    def _record(self, turn: Turn) -> None:
        before, known = self.view, len(self.graph.views)
        slot = self.graph.slot(self._state, turn.action)
        target = UNTRIED if slot is None else self.graph.targets[slot]
        super()._record(turn)
        self._discovered = self._state >= known
        if turn.action == RESTART or (turn.out_of_budget and not turn.lost):
            self.foresight.laws.restart(self._first, self.view)
        if turn.action == RESTART or turn.out_of_budget:
            return
        if target != self._state:
            self._learn(turn, before, slot)
        if not turn.lost:
            self.foresight.laws.follow(turn.action, self.view, news=target != self._state)

    def _learn(self, turn: Turn, before: View, slot: int | None) -> None:
        """Take in a step that the graph did not foretell."""
        if slot is not None:
            self._curiosity.tried(slot, turn.action, before is not self.view, turn.animated)
        if self.counters.refilled(turn.before, turn.after):
            self.scenery.refilled(before, self.view)
        bodies = find_bodies(before, self.view, turn.action >= FIRST_CLICK)
        self.scenery.observe(before, self.view, bodies)
        controls = len(self.foresight.controls.fixed)
        experience = Experience(before, turn.action, self.view, bodies, turn.lost)
        if self.foresight.learn(experience):
            self._planner.wake()
        if not self._discovered:
            return
        self._events.witness(self.view)
        if turn.action in ARROWS:
            if (context := self.scenery.context(self.view)) not in self._contexts:
                self._contexts.add(context)
                self.agenda.wake(thoroughly=self.foresight.accuracy > SURE)
        elif not (self._planned and self._route):
            self.agenda.wake(thoroughly=len(self.foresight.controls.fixed) > controls)
        if bodies and (slot := self.graph.slot(self._state, INTERACT)) is not None:
            situation = self.scenery.beside(self.view, bodies[0])
            self.graph.handles[slot] = self.usefulness.situated(situation)

    def _as_expected(self) -> bool:
        """A plan outlives a wrong detail, as long as the goal is as near as it should be."""
        for action, _ in list(self._route)[:1]:
            slot = self.graph.slot(self._state, action)
            if slot is not None and self.graph.targets[slot] in (FATAL, self._state):
                return False
            if self._planned and self._discovered and self.foresight.risk(self.view, action) == 1:
                return False
        if self._expected is None or super()._as_expected():
            return True
        if not (self._planned and self._discovered):
            return False
        if self._pursuit is None or self._expected.key in self.graph.states:
            return False
        measure = self._pursuit.measure
        return abs(measure(self.view) - measure(self._expected)) < TOLERANCE

    def _win(self, frames: tuple[Frame, ...]) -> None:
        super()._win(frames)
        self._fresh_starts = 0
        winning = [self.counters.view(frame) for frame in (*frames[:1], *frames[-3:])]
        if winning:
            winning.append(self._interpret(winning[0], self._action))
            bodies = find_bodies(self.view, winning[0], (self._action or 0) >= FIRST_CLICK)
            self.scenery.observe(self.view, winning[0], bodies)
        elif self._action is not None and (guess := self.foresight.guess(self.view, self._action)):
            winning = [guess.view]
        self.agenda.learn(self.graph.views, winning)

    def _plan(self) -> Route:
        if self._stuck():
            self._fresh_starts += 1
            self._begin_level(self._first)
            self._aim = "begin the level afresh, since what was believed of it has led nowhere"
            return [(RESTART, None)]
        if self._pursuit is not None:
            self._pursuit.distances(self.graph.views)
        record = self._pursuit is not None and self._pursuit.stalled == 0
        arrival = self._state if self._discovered and (self._planned or record) else None
        self._pursuit, self._planned = next(iter(self.agenda.pursuits()), None), False
        if self._roaming():
            return super()._plan()
        ways = self._ways()
        if (probe := self._arrow_to_probe()) is not None:
            return self._try(probe, ways)
        slots = self.graph.untried()
        nearness = self._nearness(slots, ways)
        slot, promise = self._curiosity.choose(
            self.graph, slots, self._promise(slots, nearness), nearness, self._pursuit, arrival
        )
        left, anew = self.counters.budget(self._frame, self._first)
        refills, stake = self.scenery.refills, self._stake()
        here = Position(self.graph, self.view, self._available, left, anew, refills, stake)
        if plan := self._planner.plan(here, self._events, promise):
            self._pursuit, self._planned, self._aim = plan.pursuit or self._pursuit, True, plan.aim
            return plan.route
        return self._unstick() if promise < HOPELESS else self._try(slot, ways)

    def _stake(self) -> float:
        """The length of the way here, if it has changed the board."""
        start = self.graph.views[self.graph.start]
        if self.scenery.context(self.view) == self.scenery.context(start):
            return 0.0
        return min(self.graph.ways(self.graph.start, inf).lengths[self._state], MOST_STAKE)

    def _stuck(self) -> bool:
        """Whether the level has dragged on, and is too large to be mapped in full."""
        long = len(self._turns) > ATTEMPT * (1 + self._fresh_starts / 2)
        nearing = self._pursuit is not None and self._pursuit.stalled < SPELL
        return long and not nearing and len(self.graph.views) > OPEN * len(self._turns)

    def _roaming(self) -> bool:
        """Whether to explore with no theory for a while, in case all of its beliefs mislead."""
        promising = self._pursuit is not None and self._pursuit.stalled < SPELL
        return (
            len(self._turns) // SPELL % 3 == 2 and not promising and self.foresight.accuracy < SURE
        )

    def _arrow_to_probe(self) -> int | None:
        """An arrow to press in order to find out what is being steered, if that is in doubt."""
        if not ARROWS.keys() & set(self._available):
            return None
        sure = self.scenery.stirred or (self._pursuit is not None and self._pursuit.induced)
        if sure and any(self.foresight.drift.guess(self.view, arrow) for arrow in ARROWS):
            self._probes = 0
            return None
        for arrow in self._rng.permutation(list(ARROWS)) if self._probes < len(ARROWS) else ():
            slot = self.graph.slot(self._state, arrow)
            if slot is not None and self.graph.targets[slot] == UNTRIED:
                self._probes += 1
                return slot
        return None
