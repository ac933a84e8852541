"""The symbolic world model as a source of foresight, within a budget of learning."""

import numpy as np

from ....envs.arc3.actions import decode
from ....envs.arc3.steps import Frame
from ....worldmodel import State, SymbolicWorldModel, Theory
from ..view import HIDDEN, View
from .guess import Experience, Guess

IGNORANCE_DOUBT = 1.0
CREDIT_PER_LEVEL, CREDIT_PER_STEP, CREDIT_TO_WAKE = 80.0, 0.06, 25.0
"""A revision costs 1, and more on a crowded board. With no credit left, the theory sleeps."""
TEST_COST, REWARD = 0.15, 1.0
"""It pays a little for each new step, and earns by being alone right."""
CROWD = 40
SOUND = 3
"""The changes that a law must have explained to be carried to the next level."""
LEAST_COST, COST_PER_LAW, RECOGNITION_COST = 3.0, 0.08, 8.0
LONGEST_DESCENT = 60
MOST_STATES = 6_000


class Laws:
    """Keeps the model's state, hidden parts and all, behind each view that it saw or imagined.

    The model is shown the counters as they were at first, since the player reads those itself.
    """

    def __init__(self) -> None:
        self.model = SymbolicWorldModel()
        self.cost = LEAST_COST

    def begin_level(self) -> None:
        """Keep the sound laws. The others, and the last level's history, would only slow it."""
        theory = self.model.theory
        sound = tuple(law for law in theory.laws if law.held >= SOUND)
        self.model = SymbolicWorldModel(Theory(sound, controls=theory.controls))
        self._seen: dict[int, State] = {}
        self._imagined: dict[int, State] = {}
        self._origins: dict[int, tuple[View, int]] = {}
        self._credit, self._awake = CREDIT_PER_LEVEL, CREDIT_PER_LEVEL > 0

    def reward(self) -> None:
        """The theory has foreseen a change that no analogy did."""
        self._credit += REWARD

    def restart(self, frame: Frame, view: View) -> None:
        """Follow the game to a new board."""
        self._counters, self._crowding = frame, 1 + len(view.blobs) / CROWD
        self.model.reset(self._frame(view))
        self._seen[view.key] = self.model.state

    def follow(self, action: int, view: View, news: bool) -> None:
        """Follow a real step, and learn from it if it is `news`."""
        self._credit += CREDIT_PER_STEP * news
        if not self._awake:
            if self._credit >= CREDIT_TO_WAKE:
                self._awake = True
                self.restart(self._counters, view)
            return
        laws = self.model.theory.laws
        (self.model.learn if news else self.model.follow)(decode(action), self._frame(view))
        self._credit -= self._crowding * (1 if self.model.theory.laws != laws else TEST_COST * news)
        self._seen[view.key], self._awake = self.model.state, self._credit > 0

    def learn(self, experience: Experience) -> None:
        """The theory learns in `follow`, which is also given the steps that are no news."""

    def adopt(self, before: View, action: int, after: View) -> None:
        """Note another source's guess, so that the theory can go on from it."""
        if len(self._origins) > MOST_STATES:
            self._origins.clear()
        self._origins.setdefault(after.key, (before, action))

    def has_state(self, view: View) -> bool:
        """Whether a guess would be spared the work of perceiving the view."""
        return view.key in self._seen or view.key in self._imagined

    def guess(self, view: View, action: int) -> Guess | None:
        self.cost = LEAST_COST + COST_PER_LAW * len(self.model.theory) * self._crowding
        if len(self._imagined) > MOST_STATES:
            self._imagined.clear()
        if not self._awake or (state := self._state(view, LONGEST_DESCENT)) is None:
            return None
        outcome = self.model.imagine(state, decode(action))
        imagined = View(np.where(view.pixels == HIDDEN, view.pixels, outcome.state.frame))
        self._imagined.setdefault(imagined.key, outcome.state)
        return Guess(imagined, 0.0 if outcome.known else IGNORANCE_DOUBT)

    def _state(self, view: View, depth: int) -> State | None:
        state = self._seen.get(view.key) or self._imagined.get(view.key)
        if state is None and depth and view.key in self._origins:
            before, action = self._origins[view.key]
            if (earlier := self._state(before, depth - 1)) is not None:
                state = self.model.recognise(earlier, decode(action), self._frame(view))
                self._imagined[view.key] = state
                self.cost += RECOGNITION_COST * self._crowding
        return state

    def _frame(self, view: View) -> Frame:
        return np.where(view.pixels == HIDDEN, self._counters, view.pixels)
