"""How well the theory has done, and so how much thought it is worth."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...worldmodel import Ending
from .imagination import Imagination
from .settings import SETTINGS


class Budget:
    """Effort for one purpose on one level: an initial amount, and more for each action."""

    def __init__(self, initial: float, per_action: float) -> None:
        self.credit, self.per_action = initial, per_action

    @contextmanager
    def charging(self, imagination: Imagination) -> Iterator[None]:
        """Charge whatever is imagined meanwhile."""
        before = imagination.effort
        yield
        self.credit -= imagination.effort - before


class Trust:
    """Tracks the theory's errors in one game, and the budgets for search. Goals and experiments
    have one each, so that neither starves."""

    def __init__(self) -> None:
        self.clock = self.wins = self.false_wins = self._true_wins = self._streak = 0

    def begin_level(self) -> None:
        """Open the level's budgets."""
        self._actions, self._error, self.restarts = 0, 0.0, 0
        initial = (
            SETTINGS.trusted_goal_budget
            if self._streak >= SETTINGS.streak
            else SETTINGS.goal_budget
        )
        self.goals = Budget(initial, SETTINGS.goal_effort_per_action)
        self.experiments = Budget(SETTINGS.experiment_budget, SETTINGS.experiment_effort_per_action)

    def learn(self, mispredicted: bool, ending: Ending, expected: Ending) -> None:
        """Count a real step, which the theory may have `mispredicted`."""
        self.clock, self._actions = self.clock + 1, self._actions + 1
        for budget in (self.goals, self.experiments):
            budget.credit += budget.per_action
        self._error += (mispredicted - self._error) / SETTINGS.period
        self._true_wins += expected == Ending.WIN == ending
        self.false_wins += expected == Ending.WIN != ending
        if ending == Ending.WIN:
            self.wins += 1
            self._streak = self._streak + 1 if self._error < SETTINGS.sound_error else 0

    @property
    def is_unreliable(self) -> bool:
        """Whether the theory errs so often that the way to a goal has to be felt out."""
        return self._error > SETTINGS.sound_error

    def may_give_up(self, age: int) -> bool:
        """Whether a life of this age may be restarted on the theory's word. An unreliable theory
        has to wait longer each time, since it may be wrong that there is no way on."""
        return not self.is_unreliable or age > SETTINGS.patience * min(self.restarts, 4)

    @property
    def foresees_wins(self) -> bool:
        """Whether the laws of winning have been right often enough to plan by."""
        return self._true_wins > 1 + SETTINGS.true_wins_per_false * self.false_wins

    @property
    def defers_to_graph(self) -> bool:
        """Whether to leave a level that drags on to the graph for a period, in case the theory
        misleads: one period in four, or two in three while the theory is often wrong."""
        period = self._actions // SETTINGS.period
        return period % 3 > 0 if self._error > SETTINGS.poor_error else period % 4 == 3

    @property
    def pauses_learning(self) -> bool:
        """Whether to stop revising a poor theory while the graph plays. It costs the most."""
        return self.defers_to_graph and self._error > SETTINGS.poor_error
