"""Which colours stop a moving thing, learned from what lay in its way."""

from collections.abc import Hashable
from typing import NamedTuple

from ..scenery import Scenery
from ..view import View

SETTLED = 4
"""A small obstacle may be a door. It is a wall once it has held in this many contexts."""
UNTRIED_DOUBT = 0.5


class Passage(NamedTuple):
    """Whether a way is thought to be open, and the cost in actions of being unsure."""

    open: bool
    doubt: float


class Obstacles:
    """For each colour of mover. Sets of colours are bit masks."""

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._passed: dict[int, int] = {}
        self._stopped: dict[int, dict[int, set[int]]] = {}
        self._spots: set[Hashable] = set()

    def begin_level(self) -> None:
        self._spots.clear()
        self._ground = sum(1 << int(c) for c in self._scenery.ground.nonzero()[0])

    def untried(self, mover: int, ahead: int) -> int:
        """The colours in `ahead` that this mover has never passed."""
        return ahead & ~self._passed.get(mover, 0)

    def passed(self, mover: int, ahead: int, spot: Hashable) -> None:
        self._passed[mover] = self._passed.get(mover, 0) | ahead
        self._spots.discard((spot, ahead))

    def stopped(self, mover: int, ahead: int, spot: Hashable, view: View) -> None:
        """Blame the colours ahead or, if all of them have been passed before, the spot."""
        if self.untried(mover, ahead):
            contexts = self._stopped.setdefault(mover, {}).setdefault(ahead, set())
            contexts.add(self._scenery.context(view))
        else:
            self._spots.add((spot, ahead))

    def judge(self, mover: int, ahead: int, spot: Hashable, view: View) -> Passage:
        untried = self.untried(mover, ahead)
        if not untried:
            return Passage((spot, ahead) not in self._spots, 0.0)
        doubt = UNTRIED_DOUBT
        for colours, contexts in self._stopped.get(mover, {}).items():
            blamed = self.untried(mover, colours)
            if blamed and not blamed & ~untried:
                wall = blamed & self._ground or len(contexts) >= SETTLED
                if wall or self._scenery.context(view) in contexts:
                    return Passage(False, 0.0)
                doubt += 2 * len(contexts)
        # A wide expanse is likelier to be wall than floor.
        return Passage(not untried & self._ground, doubt)
