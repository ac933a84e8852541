"""Tell what an untried action will do, by whichever source has lately been right about its kind.

The first source is the theory. Where it is poor, four analogies carry the graph's edges over to
states in which they have not been taken.
"""

from collections.abc import Sequence

import numpy as np

from ....envs.arc3.actions import FIRST_CLICK
from ..counters import Counters
from ..scenery import Scenery
from ..view import COLOUR, HEART, LOOK, PLACE, View
from .drift import Drift
from .echo import Echo
from .guess import ARROWS, Experience, Guess, Source, control
from .laws import Laws
from .shuffle import Shuffle
from .summon import Summon

UNDO_INDEX = FIRST_CLICK - 1
FIRST_TRUST = 0.6
LEAST_TRUST = 0.25
RATE = 0.2
"""How far one outcome moves the trust in a source."""
THRIFT = 0.01
"""Of sources that are about as trusted, the cheaper speaks, and leaves more work for search."""
CREDIT_FOR_MOVES = 0.8
MOST_PIECES = 4
MOST_CACHED = 8_000


class Foresight:
    """Each real step tests every source, and the most trusted of them speaks."""

    def __init__(self, scenery: Scenery, counters: Counters) -> None:
        self.laws, self.shuffle, self.drift = Laws(counters), Shuffle(), Drift(scenery)
        self._summon, self._echo = Summon(scenery), Echo(scenery)
        analogies = [self.shuffle, self._summon, self.drift, self._echo]
        self._sources: list[Source] = [self.laws, *analogies]
        self._trust: dict[int, list[float]] = {}
        self._guesses: dict[tuple[int, int], Guess | None] = {}
        self._controls: dict[int, int] = {}
        self._pieces: set[int] = set()
        self._scenery = scenery
        self.work = 0.0
        """The cost of all guesses so far."""
        self.accuracy = 0.0
        """The recent share of changes that were foreseen exactly."""

    def begin_level(self) -> None:
        self._guesses.clear()
        self._controls.clear()
        for trust in self._trust.values():
            trust[:] = [max(value, LEAST_TRUST + 0.1) for value in trust]
        for source in self._sources:
            source.begin_level()

    def actions(self, view: View, available: Sequence[int]) -> list[int]:
        """The action indices worth imagining: the keys, and the clicks that may do something."""
        actions = [key for key in available if key < UNDO_INDEX] + list(self._controls.values())
        if self._pieces and self.trust(FIRST_CLICK)[0] >= FIRST_TRUST:
            blobs = view.blobs[:, [LOOK, HEART]].tolist()
            pieces = [FIRST_CLICK + heart for look, heart in blobs if look in self._pieces]
            actions += pieces[:MOST_PIECES]
        if self.trust(FIRST_CLICK)[self._sources.index(self._summon)] >= LEAST_TRUST:
            actions += self._summon.clicks(view)
        return actions

    def trust(self, action: int) -> list[float]:
        """For each source, how right it has lately been about this kind of action."""
        kind = 1 if action in ARROWS else min(action, FIRST_CLICK)
        if kind not in self._trust:
            self._trust[kind] = [FIRST_TRUST] * len(self._sources)
        return self._trust[kind]

    def guess(self, view: View, action: int) -> Guess | None:
        """None where nothing trustworthy is known."""
        if (view.key, action) not in self._guesses:
            if len(self._guesses) > MOST_CACHED:
                self._guesses.clear()
            self._guesses[view.key, action] = self._consult(view, action)
        return self._guesses[view.key, action]

    def learn(self, experience: Experience) -> None:
        before, action = experience.before, experience.action
        if action == UNDO_INDEX:
            return
        believed, trust = self.guess(before, action), self.trust(action)
        merits = [0.0] * len(trust)
        for index, source in enumerate(self._sources):
            guess = source.guess(before, action)
            if guess is not None and not guess.doubt:
                merits[index] = _merit(guess.view, experience)
                trust[index] += RATE * (merits[index] - trust[index])
            source.learn(experience)
        exact = believed is not None and believed.view.key == experience.after.key
        if before.key != experience.after.key:
            if merits[0] == 1 and max(merits[1:]) < 0.5:
                self.laws.reward()
            self.accuracy += RATE / 2 * (exact - self.accuracy)
            if action >= FIRST_CLICK and before.things[before.labels.flat[action - FIRST_CLICK]]:
                self._note_click(before, action)
        if believed is None or believed.doubt or not exact:
            self._guesses.clear()

    def _note_click(self, view: View, action: int) -> None:
        """A click has worked: on a control if that has not moved, or else on a piece."""
        blob = view.under(action)
        if self._scenery.moves(blob):
            self._pieces.add(int(blob[LOOK]))
        else:
            self._controls.setdefault(control(view, action), action)

    def _consult(self, view: View, action: int) -> Guess | None:
        """The most trusted guess. If that is in doubt, one from a source that is sure."""
        if self.drift.loses(view, action):
            return Guess(view)
        trust, doubtful = self.trust(action), None
        ranks = [
            THRIFT * source.cost - own for source, own in zip(self._sources, trust, strict=True)
        ]
        for index in sorted(range(len(trust)), key=ranks.__getitem__):
            source = self._sources[index]
            # An echo of an arrow knows nothing of obstacles, so it cannot settle a doubt.
            blind = doubtful and source is self._echo and action in ARROWS
            if trust[index] < LEAST_TRUST or blind:
                continue
            if (guess := source.guess(view, action)) is not None:
                self.work += source.cost
                if not guess.doubt:
                    return guess
                doubtful = doubtful if doubtful and source is self.laws else guess
        return doubtful


def _merit(guess: View, experience: Experience) -> float:
    """1 for the exact picture, and most of that for putting what moved in the right places."""
    after = experience.after
    if guess.key == after.key:
        return 1.0
    if not experience.bodies:
        return 0.0
    leads = after.blobs[[body.after[0] for body in experience.bodies]]
    guessed = guess.blobs[guess.labels.flat[leads[:, HEART]]]
    placed = (guessed[:, [COLOUR, PLACE]] == leads[:, [COLOUR, PLACE]]).all(axis=1)
    return CREDIT_FOR_MOVES * float(np.mean(placed) + 3 * placed.any()) / 4
