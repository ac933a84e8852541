"""Which untried action of the graph is most worth trying, given all that can be foreseen of it."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ...envs.arc3.actions import FIRST_CLICK
from .foresight import Foresight
from .foresight.guess import ARROWS
from .goals.agenda import Pursuit
from .goals.induction import TOLERANCE
from .graph import MOST_SLOTS, UNTRIED, Graph
from .scenery import Scenery
from .usefulness import Usefulness
from .view import AREA, COLOUR, HEART, LOOK, Ints, Mask, View

APPRAISALS = 16
"""The most slots whose outcome is imagined for one choice."""
NEW_CONTROL = 3.5
"""The interest of an unworked control, which comes before any goal: plans need to know them all."""
SMALLEST_CONTROL = 9
INTERACT = 5
SUBMISSION, MOST_SUBMITS = 0.6, 3
"""Where a plan ends, it may take ACTION5, or a button that has only played an animation, to win."""
TEASE = 0.25
"""The least use that is granted to such a button."""
WORKING = 0.7
"""The use above which a look counts as a control."""


class Curiosity:
    """Belongs to one graph."""

    def __init__(self, usefulness: Usefulness, scenery: Scenery, foresight: Foresight) -> None:
        self._usefulness, self._scenery, self._foresight = usefulness, scenery, foresight
        self._sightings: Counter[int] = Counter()
        self._unforeseen = np.ones(MOST_SLOTS, np.float32)
        self._cells: dict[tuple[int, int], int] = {}
        self._cell_of = np.zeros(MOST_SLOTS, np.int32)
        self._cell_tries = np.zeros(MOST_SLOTS, np.float32)
        self._looks: set[int] = set()
        self._arrivals: Counter[int] = Counter()
        self._urgency = np.zeros(MOST_SLOTS, np.float32)
        self._teases: set[int] = set()
        """The actions that have played an animation and left all as it was."""
        self._interacts: bool | None = None
        """Whether ACTION5 has done anything, once it has been tried."""
        self.novelty: list[float] = []
        """For each state, its rarity when it was first seen."""

    def catch_up(self, graph: Graph) -> None:
        for state in range(len(self.novelty), len(graph.views)):
            view, slots, cells = graph.views[state], graph.slots(state), self._cells
            self.novelty.append(self._rarity(view))
            marks = view.marks()[view.things].tolist()
            rarest = min(marks, key=self._sightings.__getitem__, default=0)
            self._sightings.update(marks)
            self._greet(graph, state)
            handles = graph.handles[slots].tolist()
            self._cell_of[slots] = [cells.setdefault((rarest, h), len(cells)) for h in handles]

    def _greet(self, graph: Graph, state: int) -> None:
        """A thing that has appeared out of nothing may be a new control, and is clicked soon."""
        view, scenery = graph.views[state], self._scenery
        for blob in view.blobs[view.things] if state else ():
            was = scenery.first.pixels.flat[blob[HEART]]
            new = blob[LOOK] not in self._looks and blob[AREA] >= SMALLEST_CONTROL
            if new and was != blob[COLOUR] and not scenery.moves(blob):
                self._arrivals[blob[COLOUR]] += 1
                if (slot := graph.slot(state, FIRST_CLICK + blob[HEART])) is not None:
                    self._urgency[slot] = NEW_CONTROL / self._arrivals[blob[COLOUR]] ** 2
        self._looks.update(view.blobs[:, LOOK].tolist())

    def tried(self, slot: int, action: int, changed: bool, animated: bool) -> None:
        """Count a try against the same handle in all states whose rarest thing is the same."""
        self._cell_tries[self._cell_of[slot]] += 1
        if animated and not changed and action not in ARROWS:
            self._teases.add(action)
        if action == INTERACT:
            self._interacts = self._interacts or changed

    def choose(
        self,
        graph: Graph,
        slots: Ints,
        promise: NDArray[np.float64],
        nearness: NDArray[np.float64],
        guide: Pursuit | None,
        arrival: int | None,
    ) -> tuple[int, float]:
        """The best of the untried `slots` and its worth.

        `promise` is what the explorer expects of them, and `arrival` where a plan has just ended.
        """
        if not len(slots):
            return -1, 0.0
        interest = self._interest(graph, guide)[graph.sources[slots]]
        interest /= np.sqrt(1 + 2 * self._cell_tries[self._cell_of[slots]])
        fresh = (self._usefulness.tries()[1] == 0)[graph.handles[slots]]
        fresh &= graph.actions[slots] >= FIRST_CLICK
        interest[fresh] = interest[fresh].clip(1)
        interest[self._unworked_controls(graph)[graph.handles[slots]]] = NEW_CONTROL
        hopes = promise * interest
        hopes = np.maximum(hopes, self._urgency[slots] * nearness)
        if len(self._teases) <= MOST_SUBMITS:
            # Whether a submission wins cannot be foreseen from those that have not.
            teases = np.isin(graph.actions[slots], list(self._teases))
            rates = self._usefulness.rates()[graph.handles[slots[teases]]]
            hopes[teases] *= np.maximum(TEASE / rates, 1)
        worth = hopes * self._unforeseen[slots]
        appraised: list[int] = []
        while (best := int(worth.argmax())) not in appraised and len(appraised) < APPRAISALS:
            appraised.append(best)
            self._unforeseen[slots[best]] = self._appraise(graph, slots[best])
            worth[best] = hopes[best] * self._unforeseen[slots[best]]
        best = max(appraised, key=worth.item)
        if worth[best] < SUBMISSION and (slot := self._submission(graph, arrival)) is not None:
            return slot, SUBMISSION
        return int(slots[best]), float(worth[best])

    def _submission(self, graph: Graph, arrival: int | None) -> int | None:
        actions = sorted(self._teases) if len(self._teases) <= MOST_SUBMITS else []
        if self._interacts is not False:
            actions.append(INTERACT)
        slots = (graph.slot(arrival, action) for action in actions if arrival is not None)
        return next((s for s in slots if s is not None and graph.targets[s] == UNTRIED), None)

    def _rarity(self, view: View) -> float:
        """1 if a thing stands where it never stood, and less the more often all have been seen."""
        marks = view.marks()[view.things].tolist()
        return (1 + min(map(self._sightings.__getitem__, marks), default=0)) ** -0.5

    def _interest(self, graph: Graph, guide: Pursuit | None) -> NDArray[np.float64]:
        """(states,): how new each state is, and how near to the most trusted goal."""
        interest = np.array(self.novelty) ** 0.7
        if guide is not None:
            distances = guide.distances(graph.views)
            behind = distances - distances.min()
            nearest = behind < TOLERANCE
            interest[nearest] = interest[nearest].clip(min(guide.faith, 1) / nearest.sum() ** 0.5)
            interest *= (1 + behind / self._scenery.stride / 2) ** -min(guide.faith, 1.5)
        return interest

    def _unworked_controls(self, graph: Graph) -> Mask:
        """(handles,): the fixtures that have never been clicked, and look like some that work."""
        tries, kin = self._usefulness.tries()
        slots = graph.slots(0)
        clicks = graph.actions[slots] >= FIRST_CLICK
        rows = self._scenery.first.labels.flat[graph.actions[slots][clicks] - FIRST_CLICK]
        controls = np.zeros(len(tries), bool)
        controls[graph.handles[slots][clicks]] = ~self._scenery.loose[rows]
        return controls & (tries == 0) & (kin > 0) & (self._usefulness.rates() > WORKING)

    def _appraise(self, graph: Graph, slot: int) -> float:
        """The share of a slot's promise that is left once its outcome has been imagined."""
        action = int(graph.actions[slot])
        guess = self._foresight.guess(graph.views[graph.sources[slot]], action)
        if (
            guess is None
            or self._urgency[slot]
            or (action in self._teases and len(self._teases) <= MOST_SUBMITS)
        ):
            return 1.0
        if guess.doubt:
            untried = action >= FIRST_CLICK and not self._usefulness.tries()[0][graph.handles[slot]]
            return 1.0 if untried else 0.4
        wrong = 1 - max(self._foresight.trust[action].values()) ** 2
        if guess.view.key in graph.states:
            return 0.005 + 0.3 * wrong**2
        return 0.2 * self._rarity(guess.view) ** 0.5 + 0.8 * wrong**2
