"""The symbolic world model as a source of foresight, within a budget of learning."""

from ....envs.arc3.actions import decode
from ....envs.arc3.steps import Frame
from ....worldmodel import State, SymbolicWorldModel
from ..counters import Counters
from ..view import View
from .guess import Experience, Guess

IGNORANCE_DOUBT = 1.0
CREDIT_PER_LEVEL = 200
"""Following a step costs 1 and revising the theory costs more. It earns by being alone right."""
REVISION_COST = 5
REWARD, MOST_REWARDS = 7, 90
MOST_STATES = 6_000


class Laws:
    """Keeps the model's state, hidden parts and all, behind each view that it saw or imagined."""

    cost = 8.0

    def __init__(self, counters: Counters) -> None:
        self.model = SymbolicWorldModel()
        self._counters = counters
        self._seen: dict[int, State] = {}
        self._imagined: dict[int, State] = {}
        self._credit = self._rewards = 0
        self._following = False

    def begin_level(self) -> None:
        self._seen.clear()
        self._imagined.clear()
        self._credit, self._rewards = CREDIT_PER_LEVEL, 0

    def reward(self) -> None:
        """The theory has foreseen a change that no analogy did."""
        self._rewards += 1
        self._credit += REWARD if self._rewards <= MOST_REWARDS else 0

    def restart(self, frame: Frame, view: View) -> None:
        """Follow the game to a new board, if there is credit for it."""
        self._following = self._credit > 0
        if self._following:
            self.model.reset(frame)
            self._seen[view.key] = self.model.state

    def follow(self, action: int, frame: Frame, view: View) -> None:
        """Learn from a step. This takes the frame whole, since the theory reads counters too."""
        self._following &= self._credit > 0
        if self._following:
            theory = self.model.theory
            self.model.learn(decode(action), frame)
            self._credit -= 1 if self.model.theory is theory else REVISION_COST
            self._seen[view.key] = self.model.state

    def learn(self, experience: Experience) -> None:
        """The theory learns in `follow`, which is also given the steps that are no news."""

    def guess(self, view: View, action: int) -> Guess | None:
        state = self._seen.get(view.key) or self._imagined.get(view.key)
        if state is None:
            return None
        outcome = self.model.imagine(state, decode(action))
        imagined = self._counters.view(outcome.state.frame)
        if len(self._imagined) > MOST_STATES:
            self._imagined.clear()
        self._imagined[imagined.key] = outcome.state
        return Guess(imagined, 0.0 if outcome.known else IGNORANCE_DOUBT)
