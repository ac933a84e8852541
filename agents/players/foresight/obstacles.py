"""Which colours stop a moving thing, learned from what lay in its way."""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from ..scenery import Scenery
from ..view import Mask, View

SETTLED = 6
"""A small obstacle may be a door. It is a wall once it has held on this many occasions."""
COMMON_AREA = 100
RISK = 3.0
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
        self._stopped: dict[int, dict[int, set[Hashable]]] = {}
        self.deadly: dict[int, set[int]] = {}
        """The sets of colours ahead of a mover on the steps that lost."""
        self._triggers = 0
        """The colours whose entering has changed something else, which may go differently again."""
        self._spots: set[Hashable] = set()

    def begin_level(self) -> None:
        self._spots.clear()
        self._risks: Counter[Hashable] = Counter()
        self._ground = _bits(self._scenery.ground)
        self._common = _bits(self._scenery.first.areas > COMMON_AREA)

    def untried(self, mover: int, ahead: int) -> int:
        """The colours in `ahead` that this mover has never passed."""
        return ahead & ~self._passed.get(mover, 0)

    def passed(self, mover: int, ahead: int, spot: Hashable) -> None:
        self._passed[mover] = self._passed.get(mover, 0) | ahead
        self._spots.discard((spot, ahead))

    def entered(self, ahead: int, before: View, after: View) -> None:
        if self._scenery.context(before) == self._scenery.context(after):
            self._triggers &= ~ahead
        elif self._scenery.covered(before).sum() == self._scenery.covered(after).sum():
            self._triggers |= ahead & ~self._common

    def stopped(self, mover: int, ahead: int, spot: Hashable, view: View) -> None:
        """Blame the colours ahead or, if all of them have been passed before, the spot."""
        if self.untried(mover, ahead):
            occasions = self._stopped.setdefault(mover, {}).setdefault(ahead, set())
            occasions.add(self._occasion(self.untried(mover, ahead), spot, view))
        else:
            self._spots.add((spot, ahead))

    def risked(self, spot: Hashable) -> None:
        """A step here has lost, which may have been a matter of timing."""
        self._risks[spot] += 1

    def killed(self, mover: int, ahead: int, spot: Hashable, view: View) -> None:
        self.stopped(mover, ahead, spot, view)
        if self.untried(mover, ahead):
            self.deadly.setdefault(mover, set()).add(ahead)

    def kills(self, mover: int, ahead: int) -> bool:
        """Whether the way holds all that was new on some step that lost."""
        blamed = (self.untried(mover, colours) for colours in self.deadly.get(mover, ()))
        return any(colours and not colours & ~ahead for colours in blamed)

    def judge(self, mover: int, ahead: int, spot: Hashable, view: View) -> Passage:
        untried = self.untried(mover, ahead)
        if not untried:
            doubt = UNTRIED_DOUBT * bool(ahead & self._triggers) + RISK * self._risks[spot]
            return Passage((spot, ahead) not in self._spots, doubt)
        doubt = UNTRIED_DOUBT
        for colours, occasions in self._stopped.get(mover, {}).items():
            blamed = self.untried(mover, colours)
            if blamed and not blamed & ~untried:
                wall = blamed & self._ground or len(occasions) >= SETTLED
                if wall or self._occasion(blamed, spot, view) in occasions:
                    return Passage(False, 0.0)
                doubt += len(occasions)
        # A wide expanse is likelier to be wall than floor.
        return Passage(not untried & self._ground, doubt)

    def _occasion(self, blamed: int, spot: Hashable, view: View) -> Hashable:
        """A rare colour that barred one way may be a key's or a door's at another."""
        return self._scenery.context(view), None if blamed & self._common else spot


def _bits(colours: Mask) -> int:
    return sum(1 << colour for colour in colours.nonzero()[0].tolist())
