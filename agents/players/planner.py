"""The `worldmodel` player: it pursues goals in imagination, and explores where that fails."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.arc3.actions import FIRST_CLICK
from ...envs.arc3.steps import Frame
from .explorer import HOPELESS, RESTART, Explorer, Turn
from .foresight import Foresight
from .foresight.drift import ARROWS, Drift
from .foresight.echo import Echo
from .foresight.guess import Experience
from .foresight.laws import Laws
from .foresight.shuffle import Shuffle
from .goals.agenda import Agenda, Pursuit
from .goals.induction import TOLERANCE
from .graph import MOST_SLOTS, UNTRIED, Route, Ways
from .motion import find_bodies
from .scenery import Scenery
from .search import Search
from .view import Ints, Mask, View

INTERACT = 5
WORK_PER_ACTION = 8
WORK_PER_LEVEL = 16_000
EFFORT = 800
GOALS_PER_PLAN = 4
APPRAISALS = 16
NEAR = 8.0


class WorldModelPlayer(Explorer):
    def _begin_game(self) -> None:
        super()._begin_game()
        self.scenery = Scenery()
        self.agenda = Agenda(self.scenery)
        self._shuffle = Shuffle()
        self._drift = Drift(self.scenery)
        self.laws = Laws(self.counters)
        self.foresight = Foresight([self.laws, self._shuffle, self._drift, Echo()])
        self._pursuit: Pursuit | None = None
        self._clock = 0

    def _begin_level(self, frame: Frame) -> None:
        self._work = float(WORK_PER_LEVEL)
        self._pursuit, self._probes = None, 0
        self.agenda.begin_level()
        super()._begin_level(frame)
        self.laws.restart(frame, self.view)

    def _redraw(self) -> None:
        self.scenery.begin(self.counters.view(self._first))
        self.foresight.begin_level()
        super()._redraw()

    def _new_graph(self) -> None:
        self._sightings: Counter[int] = Counter()
        self._novelty: list[float] = []
        self._foreseen = np.ones(MOST_SLOTS)
        self.agenda.forget_distances()
        super()._new_graph()

    def _enter(self, frame: Frame, action: int | None) -> None:
        super()._enter(frame, action)
        if self._state == len(self._novelty):
            self._novelty.append(self._rarity(self.view))
            self._sightings.update(self.view.marks()[self.view.things].tolist())

    def _interpret(self, seen: View, action: int | None) -> View:
        if action in (None, RESTART) or seen.key in self.graph.states:
            self._seen = seen
            return seen
        guess = self._drift.guess(self.view, action)
        earlier, self._seen = self._seen, seen
        return self.scenery.reveal(self.view, earlier, guess.view if guess else self.view, seen)

    def _rarity(self, view: View) -> float:
        """1 if a thing stands where it never stood, and less the more often all have been seen."""
        marks = view.marks()[view.things].tolist()
        return (1 + min(map(self._sightings.__getitem__, marks), default=0)) ** -0.5

    def _gain(self, source: int, new: bool) -> float:
        return 0.5 + 0.5 * self._novelty[-1] if new else super()._gain(source, new)

    def _record(self, turn: Turn) -> None:
        before, known = self.view, len(self.graph.views)
        slot = self.graph.slot(self._state, turn.action)
        target = None if slot is None else self.graph.targets[slot]
        super()._record(turn)
        if turn.action == RESTART or turn.out_of_budget or target == self._state:
            return
        if self._state >= known and turn.action not in ARROWS and self._aim.startswith("try"):
            self.agenda.wake()
        bodies = find_bodies(before, self.view)
        self.scenery.observe(before, self.view, bodies)
        self.foresight.learn(Experience(before, turn.action, self.view, bodies, turn.lost))
        if bodies and self._state >= known and (slot := self.graph.slot(self._state, INTERACT)):
            self.graph.handles[slot] = self.usefulness.situated(
                self.scenery.beside(self.view, bodies[0])
            )

    def _observe(self, action: int, frame: Frame, lost: bool) -> None:
        self._clock += 1
        self._work += WORK_PER_ACTION
        if self._pursuit is not None:
            self._pursuit.stalled += 1
        super()._observe(action, frame, lost)
        if action == RESTART:
            self.laws.restart(frame, self.view)
        elif not lost:
            self.laws.follow(action, frame, self.view)

    def _as_expected(self) -> bool:
        """A plan outlives a wrong detail, as long as the goal is as near as it should be."""
        if super()._as_expected():
            return True
        if (
            self._pursuit is None
            or self._expected is None
            or self._expected.key in self.graph.states
        ):
            return False
        measure = self._pursuit.measure
        return (
            self._state == len(self.graph.views) - 1
            and abs(measure(self.view) - measure(self._expected)) < TOLERANCE
        )

    def _win(self, frames: tuple[Frame, ...]) -> None:
        super()._win(frames)
        winning = [self.counters.view(frame) for frame in (*frames[:1], *frames[-3:])]
        winning += [self._interpret(view, self._action) for view in winning[:1]]
        if winning:
            self.scenery.observe(self.view, winning[0], find_bodies(self.view, winning[0]))
        elif self._action is not None and (guess := self.foresight.guess(self.view, self._action)):
            winning = [guess.view]
        self.agenda.learn(self.graph.views, winning)

    def _plan(self) -> Route:
        if self._pursuit is not None:
            self._pursuit.distances(self.graph.views)
        pursuits = self.agenda.pursuits()
        self._pursuit = pursuits[0] if pursuits else None
        ways = self._ways()
        if (probe := self._arrow_to_probe()) is not None:
            return self._try(probe, ways)
        slot, promise = self._most_promising(ways)
        for pursuit in [p for p in pursuits if p.rests_until <= self._clock][:GOALS_PER_PLAN]:
            if (
                pursuit.urge > promise and self._work > 0
                and (route := self._pursue(pursuit))
            ):
                self._pursuit = pursuit
                source = "from the last win" if pursuit.induced else "a hunch"
                self._aim = f"{pursuit.goal} ({source})"
                too_far = len(route) > self.counters.actions_left(self._frame) + 1
                return [(RESTART, None)] if too_far and not self._fresh else route
        if promise < HOPELESS:
            return self._unstick()
        return self._try(slot, ways)

    def _arrow_to_probe(self) -> int | None:
        """An arrow to press in order to find out what is being steered, if that is in doubt."""
        slots = [self.graph.slot(self._state, arrow) for arrow in self._rng.permutation(list(ARROWS))]
        untried = [slot for slot in slots if slot is not None and self.graph.targets[slot] == UNTRIED]
        steering = any(self.foresight.guess(self.view, arrow) for arrow in ARROWS)
        if steering and (self.scenery.stirred or (self._pursuit and self._pursuit.induced)):
            self._probes = 0
        elif untried and self._probes < len(ARROWS):
            self._probes += 1
            return untried[0]
        return None

    def _pursue(self, pursuit: Pursuit) -> Route:
        distances = pursuit.distances(self.graph.views)
        record, here = distances.min(), self.scenery.context(self.view)
        nearest = np.flatnonzero(distances < record + TOLERANCE)
        if all(self.scenery.context(self.graph.views[state]) != here for state in nearest):
            # Something has changed since, such as a key taken, so it is worth going back.
            record += 2 * TOLERANCE
        actions = self.foresight.actions(self._available)
        search = Search(
            self.graph,
            self.foresight,
            actions,
            pursuit.measure,
            self._essence(pursuit),
            self.scenery.stride,
        )
        effort = EFFORT * pursuit.faith
        route, reached = search.beat(self.view, record - TOLERANCE, min(effort, self._work / 8))
        self._work -= search.work
        if route and (pursuit.weight >= 1 or reached < NEAR or reached < record - 50):
            pursuit.failures = 0
            pursuit.plans += 1
            return route
        pursuit.failures += 1
        rest = (
            min(2 ** (pursuit.failures - 1), 64) if pursuit.weight >= 1 else 10 * pursuit.failures
        )
        pursuit.rests_until = self._clock + rest
        return []

    def _essence(self, pursuit: Pursuit) -> Callable[[View], Hashable]:
        """Tiles that the goal does not speak of are all alike."""
        blank = self._shuffle.colours.copy()
        blank[pursuit.goal.colours(self.scenery)] = False
        if not blank.any():
            return lambda view: view.key
        table = bytes(
            255 if colour < len(blank) and blank[colour] else colour for colour in range(256)
        )
        return lambda view: hash(view.pixels.tobytes().translate(table))

    def _most_promising(self, ways: Ways) -> tuple[int, float]:
        slots = self.graph.untried()
        if not len(slots):
            return -1, 0.0
        graph = self.graph
        interest = self._interest()[graph.sources[slots]]
        interest[self._unworked_controls()[graph.handles[slots]]] = 3.5
        hopes = self._promise(slots, ways) * interest
        promise = hopes * self._foreseen[slots]
        appraised = set()
        while (best := int(promise.argmax())) not in appraised and len(appraised) < APPRAISALS:
            appraised.add(best)
            self._foreseen[slots[best]] = self._appraise(slots[best])
            promise[best] = hopes[best] * self._foreseen[slots[best]]
        best = max(sorted(appraised), key=promise.__getitem__)
        return int(slots[best]), promise[best]

    def _unworked_controls(self) -> Mask:
        """(handles,): the fixtures that have never been clicked, and look like some that work."""
        tries, kin = self.usefulness.tries()
        slots = self.graph.slots(0)
        clicks = self.graph.actions[slots] >= FIRST_CLICK
        rows = self.scenery.first.labels.flat[self.graph.actions[slots][clicks] - FIRST_CLICK]
        controls = np.zeros(len(tries), bool)
        controls[self.graph.handles[slots][clicks]] = ~self.scenery.steered[rows]
        return controls & (tries == 0) & (kin > 0) & (self.usefulness.rates() > 0.7)

    def _interest(self) -> NDArray[np.float64]:
        """(states,): how new each state is, and how near to the most trusted goal."""
        interest = np.array(self._novelty)
        if (pursuit := self._pursuit) is not None:
            distances = pursuit.distances(self.graph.views)
            behind = (distances - distances.min()) / self.scenery.stride
            interest *= (1 + behind / 2) ** -min(pursuit.faith, 1.5)
        return interest

    def _appraise(self, slot: int) -> float:
        """The share of a slot's promise that is left once its outcome has been imagined."""
        action = int(self.graph.actions[slot])
        guess = self.foresight.guess(self.graph.views[self.graph.sources[slot]], action)
        if guess is None:
            return 1.0
        if guess.doubt:
            return 0.3
        if guess.view.key in self.graph.states:
            return 0.01 + 0.2 * (1 - max(self.foresight.trust(action))) ** 2
        return 0.2 * self._rarity(guess.view)
