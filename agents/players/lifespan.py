"""The budget of a game that shows it in digits, learned from the ages at which lives end."""

from math import inf

SHORTEST = 8


class Lifespan:
    """Belongs to one level."""

    def __init__(self) -> None:
        self._age = self._oldest = 0
        self._last_steps: set[int] = set()
        self._ended_at = 0
        self._limit = inf

    @property
    def limit(self) -> float:
        """Infinite until two different steps have lost at the same age."""
        return self._limit

    @property
    def actions_left(self) -> float:
        return self._limit - self._age

    def restart(self) -> None:
        self._age = 0

    def ran_out(self, step: int, lost: bool) -> bool:
        """Count a step, named by a hash, and say whether it lost from old age alone."""
        self._age += 1
        old, self._oldest = self._age >= max(self._oldest, SHORTEST), max(self._oldest, self._age)
        if self._age > self._limit:
            self._limit = inf
        if not (lost and old) or (step in self._last_steps and self._age != self._limit):
            return False
        if self._age == self._ended_at:
            self._limit = self._age
        self._ended_at = self._age
        self._last_steps.add(step)
        return True
