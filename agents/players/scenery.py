"""What moves in a level and what stands still: the terms in which goals are stated."""

import numpy as np
from numpy.typing import NDArray

from .motion import Body, box_of
from .view import AREA, BOTTOM, COLOUR, HIDDEN, LEFT, LOOK, PLACE, RIGHT, TOP, Ints, Mask, View

LOOK_SLOTS = 65_521
GROUND_COLOUR_AREA = 800
BORDER_SPAN = 48
SAMPLES = 16
FREE = HIDDEN + 1
"""In a map of colours, a pixel that has none."""


class Scenery:
    """Learns the looks that move, which carry over, and each level's fixtures, which do not."""

    def __init__(self) -> None:
        self._moving_looks = np.zeros(LOOK_SLOTS, bool)
        self._moving_colours = np.zeros(HIDDEN + 1, bool)
        self.twins: set[int] = set()
        """The colours of which two like bodies have moved at once."""
        self.version = 0
        """Rises whenever distances and contexts may have changed."""
        self.stride = 4.0
        """The pixels that a thing moves in one action."""
        self.leads: dict[int, Ints] = {}
        """By colour, the (9,) largest blob of each body that has moved."""

    def begin(self, first: View) -> None:
        self.first = first
        self.ground: Mask = first.areas >= GROUND_COLOUR_AREA
        """(17,): the colours of floors and walls."""
        self.ground[HIDDEN] = True
        self.backdrop = first.pixels.copy()
        """(64, 64): what lies beneath the movers, or `FREE` where that has not been seen."""
        self.dwindled: Mask = np.zeros(HIDDEN + 1, bool)
        """(17,): the colours that have become rarer when nothing moved."""
        self.repainted: Mask = np.zeros_like(first.pixels, bool)
        """(64, 64): the pixels that have changed when nothing moved."""
        self.samples = [first]
        """The level's first few views."""
        self._moved = np.zeros(len(first.blobs), bool)
        self._rows = {
            (c, p): row for row, (c, p) in enumerate(first.blobs[:, [COLOUR, PLACE]].tolist())
        }
        self._refresh()

    def observe(self, before: View, after: View, bodies: list[Body]) -> None:
        known = self._summary()
        if not bodies:
            self.dwindled |= after.areas < before.areas
            self.repainted |= before.pixels != after.pixels
        if len(self.samples) < SAMPLES and before.key != after.key:
            self.samples.append(after)
        for body in bodies:
            old = before.blobs[list(body.before)]
            whole = abs(old[0, AREA] / after.blobs[body.after[0], AREA] - 1) < 0.15
            if not (whole or self._moving_looks[old[0, LOOK] % LOOK_SLOTS]):
                continue
            looks = np.append(old[:, LOOK], after.blobs[list(body.after), LOOK]) % LOOK_SLOTS
            rows = [
                row
                for key in old[:, [COLOUR, PLACE]].tolist()
                if (row := self._rows.get(tuple(key))) is not None
            ]
            self._moving_looks[looks] = self._moved[rows] = True
            self._moving_colours[old[:, COLOUR]] = True
            if not self.ground[old[0, COLOUR]]:
                self.leads[int(old[0, COLOUR])] = old[0]
        if len(bodies) == 2:
            one, other = before.blobs[[body.before[0] for body in bodies]]
            if one[LOOK] == other[LOOK]:
                self.twins.add(int(one[COLOUR]))
        if bodies:
            self.stride += 0.3 * (min(abs(bodies[0].dx) + abs(bodies[0].dy), 8) - self.stride)
        if self._summary() != known:
            self._refresh()
        # A mover that is cut or merged has a strange look, and must not be taken for backdrop.
        strays = self._moving_colours[after.pixels] & (after.pixels != self.first.pixels)
        np.copyto(
            self.backdrop,
            after.pixels,
            where=~(self._covered(after) | strays & ~self.ground[after.pixels]),
        )

    @property
    def stirred(self) -> bool:
        """Whether anything has moved in this level."""
        return bool(self._moved.any())

    def reveal(self, before: View, earlier: View, expected: View, seen: View) -> View:
        """What is `seen`, with the movers that have slipped beneath fixtures drawn on top.

        `before` is the last such drawing and `earlier` what was seen then. The movers are where
        they were `expected` if the part of that which can be checked has come true.
        """
        ground, now = self.ground, seen.pixels
        moved = expected.pixels != before.pixels
        cleared = moved & ground[expected.pixels]
        if not (cleared.any() and np.mean(ground[now[cleared]]) > 0.7):
            expected, moved = before, np.zeros_like(moved)
        veiled = (before.pixels != earlier.pixels) & (now == earlier.pixels) & ~moved
        beneath = (self.backdrop == self.first.pixels) & self.fixed[self.first.labels]
        slipped = moved & beneath & (expected.pixels != self.backdrop) & ~ground[now]
        hidden = (slipped | veiled) & ~ground[expected.pixels] & ~ground[now]
        if not hidden.any():
            return seen
        # A mover that shows in full elsewhere was stopped short, and is not beneath anything.
        missing = before.areas - seen.areas
        wanted = np.bincount(expected.pixels[hidden], minlength=len(missing))
        hidden &= (2 * missing >= wanted)[expected.pixels]
        return View(np.where(hidden, expected.pixels, now))

    def movers(self, view: View) -> Mask:
        """(n,): which blobs of a view look like something that has moved."""
        return self._moving_looks[view.blobs[:, LOOK] % LOOK_SLOTS] & view.things

    def moves(self, blob: Ints) -> bool:
        """Whether a (9,) blob is of a colour and a size that have moved."""
        lead = self.leads.get(int(blob[COLOUR]))
        return lead is not None and 0.5 < blob[AREA] / lead[AREA] < 2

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
        return (
            len(self.leads),
            len(self.twins),
            self._moved.sum(),
            loose.sum(),
            self.dwindled.sum(),
            int(self.repainted.sum()).bit_length(),
            len(self.samples).bit_length(),
        )

    def _covered(self, view: View) -> Mask:
        return self.movers(view)[view.labels]

    def _refresh(self) -> None:
        first, colours = self.first, self.first.blobs[:, COLOUR]
        self.version += 1
        self._contexts: dict[int, int] = {}
        loose = self._moved | self.movers(first)
        self.steered: Mask = loose
        self._vacated = loose[first.labels]
        self.backdrop[self._vacated & (self.backdrop == first.pixels)] = FREE
        spans = (first.blobs[:, RIGHT : BOTTOM + 1] - first.blobs[:, LEFT : TOP + 1]).max(axis=1)
        marks = first.things & ~self.ground[colours] & (spans < BORDER_SPAN)
        self.fixed: Mask = marks & ~loose
        """(n,): the first view's things that are not known to move."""
        self.pinned: Mask = self.fixed | (
            marks & ~self._moved & ~np.isin(colours, colours[self.fixed])
        )
        """(n,): also the unmoved twins of a mover, if nothing else of their colour is fixed."""

    def stationary(self, rows: Mask) -> NDArray[np.uint8]:
        """(64, 64): the colours of these blobs of the first view, its ground and its borders, else `FREE`."""
        kept = (rows | ~(self.fixed | self.steered))[self.first.labels]
        return np.where(kept, self.first.pixels, np.uint8(FREE))
