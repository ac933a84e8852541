"""What moves in a level and what stands still: the terms in which goals are stated."""

import numpy as np
from numpy.typing import NDArray

from .motion import Body, box_of
from .view import AREA, COLOUR, HIDDEN, LOOK, PLACE, Mask, View

LOOK_SLOTS = 65_521
GROUND_COLOUR_AREA = 800
FREE = HIDDEN + 1
"""In a map of colours, a pixel that has none."""


class Scenery:
    """Learns the looks that move, which carry over, and each level's fixtures, which do not."""

    def __init__(self) -> None:
        self._moving_looks = np.zeros(LOOK_SLOTS, bool)
        self.version = 0
        """Rises whenever distances and contexts may have changed."""
        self.stride = 4.0
        """The pixels that a thing moves in one action."""
        self.leads: dict[int, int] = {}
        """The colour and area of the largest blob of each body that has moved."""

    def begin(self, first: View) -> None:
        self.first = first
        self.ground: Mask = first.areas >= GROUND_COLOUR_AREA
        """(17,): the colours of floors and walls."""
        self.ground[HIDDEN] = True
        self.backdrop = first.pixels.copy()
        """(64, 64): what lies beneath the movers, or `FREE` where that has not been seen."""
        self.dwindled: Mask = np.zeros(HIDDEN + 1, bool)
        """(17,): the colours that have become rarer when nothing moved."""
        self._moved = np.zeros(len(first.blobs), bool)
        self._rows = {
            (c, p): row for row, (c, p) in enumerate(first.blobs[:, [COLOUR, PLACE]].tolist())
        }
        self._refresh()

    def observe(self, before: View, after: View, bodies: list[Body]) -> None:
        known = self._summary()
        if not bodies:
            self.dwindled |= after.areas < before.areas
        for body in bodies:
            old = before.blobs[list(body.before)]
            looks = np.append(old[:, LOOK], after.blobs[list(body.after), LOOK]) % LOOK_SLOTS
            rows = [
                row
                for key in old[:, [COLOUR, PLACE]].tolist()
                if (row := self._rows.get(tuple(key))) is not None
            ]
            self._moving_looks[looks] = self._moved[rows] = True
            if not self.ground[old[0, COLOUR]]:
                self.leads[int(old[0, COLOUR])] = int(old[0, AREA])
        if bodies:
            self.stride += 0.3 * (min(abs(bodies[0].dx) + abs(bodies[0].dy), 8) - self.stride)
        if self._summary() != known:
            self._refresh()
        np.copyto(self.backdrop, after.pixels, where=~self._covered(after))

    def movers(self, view: View) -> Mask:
        """(n,): which blobs of a view look like something that has moved."""
        return self._moving_looks[view.blobs[:, LOOK] % LOOK_SLOTS] & view.things

    def context(self, view: View) -> int:
        """A hash of how a view differs from the level's start, apart from where its movers are."""
        if view.key not in self._contexts:
            differs = (view.pixels != self.first.pixels) & ~self._covered(view) & ~self._vacated
            self._contexts[view.key] = hash((differs * (view.pixels + 1)).tobytes())
        return self._contexts[view.key]

    def beside(self, view: View, body: Body) -> frozenset[int]:
        """The colours around a body that has just moved."""
        left, top, right, bottom = box_of(view, body.after).tolist()
        around = view.pixels[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2]
        return frozenset(np.unique(around).tolist())

    def _summary(self) -> tuple[int, ...]:
        loose = self._moved | self.movers(self.first)
        return len(self.leads), self._moved.sum(), loose.sum(), self.dwindled.sum()

    def _covered(self, view: View) -> Mask:
        return self.movers(view)[view.labels]

    def _refresh(self) -> None:
        first, colours = self.first, self.first.blobs[:, COLOUR]
        self.version += 1
        self._contexts: dict[int, int] = {}
        loose = self._moved | self.movers(first)
        self._vacated = loose[first.labels]
        self.backdrop[self._vacated & (self.backdrop == first.pixels)] = FREE
        self.fixed: Mask = first.things & ~loose & ~self.ground[colours]
        """(n,): the first view's things that are not known to move."""
        self.pinned: Mask = self.fixed | (
            first.things
            & ~self._moved
            & ~self.ground[colours]
            & ~np.isin(colours, colours[self.fixed])
        )
        """(n,): also the unmoved twins of a mover, if nothing else of their colour is fixed."""

    def stationary(self, rows: Mask) -> NDArray[np.uint8]:
        """(64, 64): the colours of these blobs of the first view and of its ground, else `FREE`."""
        kept = (rows | ~self.first.things)[self.first.labels]
        return np.where(kept, self.first.pixels, np.uint8(FREE))
