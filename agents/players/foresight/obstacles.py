"""Which colours stop or kill a moving thing, learned from what lay in its way."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from ..scenery import COMMON_AREA, Scenery
from ..view import Mask, View
from .habits import SECOND_LOAD, Found

WALL_OCCASIONS = (16, 3)
"""An obstacle may be a door, until it has held so often: if its colour is rare, and if common."""
UNTRIED_DOUBT = 0.5


class Passage(NamedTuple):
    """Whether a way is thought to be open, and the cost in actions of being unsure."""

    open: bool
    doubt: float


class Obstacles:
    """For each colour of mover. Sets of colours are bit masks."""

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._passed: dict[int, int] = defaultdict(int)
        self._stopped: dict[int, dict[int, set[Hashable]]] = defaultdict(dict)
        self.deadly: dict[int, set[int]] = {}
        """The sets of colours ahead of a mover on the steps that lost."""
        self._triggers = 0
        """The colours whose entering has changed something else, and may do so differently."""

    def begin_level(self) -> None:
        self._spots: set[Hashable] = set()
        self._ground = _bits(self._scenery.ground)
        self._common = _bits(self._scenery.first.areas > COMMON_AREA) | 1 << SECOND_LOAD

    def untried(self, body: Found) -> int:
        """The colours in its way that it has never passed."""
        return body.ahead & ~self._passed[body.colour]

    def meets_thing(self, body: Found) -> bool:
        return bool(body.ahead & ~self._common)

    def passed(self, body: Found) -> None:
        self._passed[body.colour] |= body.ahead
        self._spots.discard((body.spot, body.ahead))

    def entered(self, body: Found, before: View, after: View) -> None:
        if self._scenery.context(before) == self._scenery.context(after):
            self._triggers &= ~body.ahead
        elif self._scenery.covered(before).sum() == self._scenery.covered(after).sum():
            self._triggers |= body.ahead & ~self._common

    def stopped(self, body: Found, view: View, lost: bool) -> None:
        """Blame the colours ahead or, if all of them have been passed before, the spot."""
        if not (blamed := self.untried(body)):
            self._spots.add((body.spot, body.ahead))
            return
        occasions = self._stopped[body.colour].setdefault(body.ahead, set())
        occasions.add(self._occasion(blamed, body, view))
        if lost:
            self.deadly.setdefault(body.colour, set()).add(body.ahead)

    def kills(self, body: Found) -> bool:
        return any(self._blamed(body, colours) for colours in self.deadly.get(body.colour, ()))

    def is_walled(self, body: Found, view: View) -> bool:
        """Whether what lies ahead is known to stop it, and not to kill it."""
        return self.judge(body, view) == Passage(False, 0.0) and not self.kills(body)

    def judge(self, body: Found, view: View) -> Passage:
        if not (untried := self.untried(body)):
            doubt = UNTRIED_DOUBT * bool(body.ahead & self._triggers)
            return Passage((body.spot, body.ahead) not in self._spots, doubt)
        doubt = UNTRIED_DOUBT
        for colours, occasions in self._stopped[body.colour].items():
            if blamed := self._blamed(body, colours):
                enough = WALL_OCCASIONS[not blamed & ~self._common]
                wall = blamed & self._ground or len(occasions) >= enough
                if wall or self._occasion(blamed, body, view) in occasions:
                    return Passage(False, 0.0)
                doubt += min(len(occasions), 3)
        # A wide expanse is likelier to be wall than floor.
        return Passage(not untried & self._ground, doubt)

    def _blamed(self, body: Found, colours: int) -> int:
        """Those of a past obstacle's `colours` that were never passed, if all are ahead now."""
        blamed = colours & ~self._passed[body.colour]
        return 0 if blamed & ~body.ahead else blamed

    def _occasion(self, blamed: int, body: Found, view: View) -> Hashable:
        """A rare colour that barred one way may be a key's or a door's at another."""
        return self._scenery.context(view), None if blamed & self._common else body.spot


def _bits(colours: Mask) -> int:
    return sum(1 << colour for colour in colours.nonzero()[0].tolist())
