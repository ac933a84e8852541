"""Which colours stop a moving thing, learned from what lay in its way."""

from collections.abc import Hashable

from ..scenery import Scenery
from ..view import View

SETTLED = 4
"""A small obstacle may be a door. It is a wall once it has held in this many contexts."""
UNTRIED_GROUND_DOUBT = 5.0
UNTRIED_THING_DOUBT = 0.5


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

    def doubt(self, mover: int, ahead: int, spot: Hashable, view: View) -> float | None:
        """The cost of the risk of being stopped, or None if the way is known to be barred."""
        untried = self.untried(mover, ahead)
        if not untried:
            return None if (spot, ahead) in self._spots else 0.0
        doubt = UNTRIED_GROUND_DOUBT if untried & self._ground else UNTRIED_THING_DOUBT
        for colours, contexts in self._stopped.get(mover, {}).items():
            blamed = self.untried(mover, colours)
            if blamed and not blamed & ~untried:
                wall = blamed & self._ground or len(contexts) >= SETTLED
                if wall or self._scenery.context(view) in contexts:
                    return None
                doubt += 2 * len(contexts)
        return doubt
