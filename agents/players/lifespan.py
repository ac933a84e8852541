"""How many actions a life has, learned from the ages at which lives end."""

from collections.abc import Hashable
from math import inf

from ...worldmodel import State
from .settings import SETTINGS


class Lifespan:
    """Tells a life that ran out from one that its last step lost, within one level."""

    def __init__(self) -> None:
        self.age, self.limit = 0, inf
        self._oldest = self._tick = 0
        self._last_steps: dict[int, Hashable] = {}

    @property
    def actions_left(self) -> float:
        """Infinite until a life has been seen to run out."""
        return self.limit - self.age

    def ran_out(self, step: Hashable, before: State, after: State, lost: bool) -> bool:
        """Count a step, and say whether it ended the life because the budget was gone."""
        self.age += 1
        if self.age > self.limit:
            self.limit = inf
        old, self._oldest = self.age >= self._oldest, max(self._oldest, self.age)
        empty = refilled = False
        for bar, spent in before.readings.items():
            self._tick = max(self._tick, after.readings.get(bar, spent) - spent)
            empty |= bar.length - spent <= self._tick
            refilled |= after.readings.get(bar, spent) < spent
        ended = empty and (lost or refilled)
        if lost and old and not before.readings and self.age >= SETTINGS.shortest_life:
            ended |= self._last_steps.setdefault(self.age, step) != step or self.age == self.limit
        if ended:
            self.limit = self.age
        if refilled:
            self.age = 0
        return ended
