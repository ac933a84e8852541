"""What moves in a level and what stands still: the terms in which goals are stated."""

import numpy as np

from ...envs.arc3.steps import Frame
from .backdrop import FREE, Backdrop
from .motion import Body, box_of, within
from .view import (
    AREA,
    BOTTOM,
    BOX,
    COLOUR,
    HEART,
    HIDDEN,
    LEFT,
    LOOK,
    PLACE,
    RIGHT,
    TOP,
    Ints,
    Mask,
    View,
)

LOOK_SLOTS = 65_521
GROUND_COLOUR_AREA = 800
COMMON_AREA = 100
"""A colour with more pixels than this is scenery, and no single thing."""
BORDER_SPAN = 48
"""A fixture as long as this is a border, and marks no place."""
LONGEST_STRIDE = 8


class Scenery:
    """Learns the looks that move, which carry over, and each level's fixtures, which do not."""

    first: View
    latest: View
    shown: Ints
    """(64, 64): the colours that each pixel has had, as bit masks."""
    ground: Mask
    """(17,): the colours of floors and walls."""
    dwindled: Mask
    """(17,): the colours that have become rarer when nothing moved."""
    repainted: Mask
    """(64, 64): the pixels that have changed when nothing moved."""
    loose: Mask
    """(n,): the first view's blobs that have moved, or look like some that have."""
    fixed: Mask
    """(n,): its other things, the fixtures."""
    pinned: Mask
    """(n,): the fixtures, and a mover's unmoved twins if nothing else of their colour is fixed."""

    def __init__(self) -> None:
        self._moving_looks = np.zeros(LOOK_SLOTS, bool)
        self._moving_colours = np.zeros(HIDDEN + 1, bool)
        self.backdrop = Backdrop()
        self.leads: dict[int, Ints] = {}
        """By colour, the (9,) largest blob of each body that has moved."""
        self.twins: set[int] = set()
        """The colours of which two like bodies have moved at once."""
        self.refills: frozenset[int] = frozenset()
        """The colours of things that fill the budget again when they are taken."""
        self.stride = 4.0
        """The pixels that a thing moves in one action."""
        self.version = 0
        """Rises whenever distances and contexts may have changed."""

    def begin(self, first: View) -> None:
        self.first = self.latest = first
        self.shown = 1 << first.pixels.astype(np.int64)
        self.ground = first.areas >= GROUND_COLOUR_AREA
        self.ground[HIDDEN] = True
        self.dwindled = np.zeros(HIDDEN + 1, bool)
        self.repainted = np.zeros_like(first.pixels, bool)
        self._moved, self._loads = np.zeros((2, len(first.blobs)), bool)
        self.backdrop.begin(first, self.ground)
        self._refresh()

    def observe(self, before: View, after: View, bodies: list[Body]) -> None:
        known = self._summary()
        self.latest, self.shown = after, self.shown | 1 << after.pixels.astype(np.int64)
        if bodies:
            self._note_moves(before, after, bodies)
        else:
            self.dwindled |= after.areas < before.areas
            self.repainted |= before.pixels != after.pixels
        if self._summary() != known:
            self._refresh()
        vacated = before.covered_by(bodies[0].before if bodies else ())
        waiting = self._loads[self.first.labels] & (after.pixels == self.first.pixels)
        self.backdrop.observe(after, vacated, self.covered(after) | waiting, self._moving_colours)

    def expect_pushing(self, load: Ints, colours: int) -> None:
        """Things like this (9,) blob are no fixtures, even if they touch. Nor are their details.

        `colours` has a bit for each colour of the whole thing.
        """
        blobs = self.first.blobs
        alike = (blobs[:, COLOUR] == load[COLOUR]) & (blobs[:, AREA] % load[AREA] == 0)
        sides = blobs[:, [RIGHT, BOTTOM]] - blobs[:, [LEFT, TOP]]
        alike &= (sides % (load[[RIGHT, BOTTOM]] - load[[LEFT, TOP]]) == 0).all(axis=1)
        for box in blobs[alike, BOX]:
            alike |= within(blobs, box) & (colours >> blobs[:, COLOUR] & 1 == 1)
        if (alike & self.fixed).any():
            self._loads |= alike & self.fixed
            self._refresh()

    def refilled(self, before: View, after: View) -> None:
        """The budget has risen on this step."""
        taken = np.flatnonzero((after.areas < before.areas) & ~self.ground)
        self.refills |= set(taken.tolist())
        self._refresh()

    @property
    def stirred(self) -> bool:
        """Whether anything has moved in this level."""
        return bool(self._moved.any())

    def movers(self, view: View) -> Mask:
        """(n,): which blobs of a view look like something that has moved."""
        return self._moving_looks[view.blobs[:, LOOK] % LOOK_SLOTS] & view.things

    def fixtures(self, view: View) -> Mask:
        """(n,): which blobs of a view are the first view's fixtures, in their places."""
        starts = self.first.labels.flat[view.blobs[:, HEART]]
        return self.fixed[starts] & (self.first.blobs[starts, LOOK] == view.blobs[:, LOOK])

    def covered(self, view: View) -> Mask:
        """(64, 64): the pixels of those blobs."""
        return self.movers(view)[view.labels]

    def moves(self, blob: Ints) -> bool:
        """Whether a (9,) blob is of a colour and a size that have moved."""
        lead = self.leads.get(int(blob[COLOUR]))
        return lead is not None and 0.5 < blob[AREA] / lead[AREA] < 2

    def stationary(self, fixtures: Mask) -> Frame:
        """(64, 64): the first view's ground, borders and these (n,) fixtures, and else `FREE`."""
        kept = (fixtures | ~(self.fixed | self.loose))[self.first.labels]
        return np.where(kept, self.first.pixels, np.uint8(FREE))

    def context(self, view: View) -> int:
        """A hash of how a view differs from the level's start, apart from where its movers are."""
        if view.key not in self._contexts:
            movers = self.covered(view) | self.loose[self.first.labels]
            differs = (view.pixels != self.first.pixels) & ~movers & ~self._fuel
            self._contexts[view.key] = hash((differs * (view.pixels + 1)).tobytes())
        return self._contexts[view.key]

    def beside(self, view: View, body: Body) -> frozenset[int]:
        """The colours around a body that has just moved."""
        left, top, right, bottom = box_of(view, body.after).tolist()
        around = view.pixels[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2]
        return frozenset(np.unique(around).tolist())

    def _note_moves(self, before: View, after: View, bodies: list[Body]) -> None:
        for body in bodies:
            old, new = before.blobs[list(body.before)], after.blobs[list(body.after)]
            # The pieces of a fixture that is being covered can pass for a mover of changing size.
            whole = abs(old[0, AREA] / new[0, AREA] - 1) < 0.15
            if _is_glimpse(body, bodies[0], before, after):
                continue
            if not (whole or self._moving_looks[old[0, LOOK] % LOOK_SLOTS]):
                continue
            self._moving_looks[np.append(old[:, LOOK], new[:, LOOK]) % LOOK_SLOTS] = True
            self._moving_colours[old[:, COLOUR]] = True
            starts = self.first.blobs[:, None, [COLOUR, PLACE]] == old[:, [COLOUR, PLACE]]
            self._moved |= starts.all(axis=2).any(axis=1)
            if not self.ground[old[0, COLOUR]]:
                self.leads[int(old[0, COLOUR])] = old[0]
        leads = before.blobs[[body.before[0] for body in bodies]]
        alone = np.count_nonzero(before.pixels != after.pixels) <= 2 * leads[:, AREA].sum()
        if len(leads) == 2 and leads[0, LOOK] == leads[1, LOOK] and alone:
            self.twins.add(int(leads[0, COLOUR]))
        stride = min(abs(bodies[0].dx) + abs(bodies[0].dy), LONGEST_STRIDE)
        self.stride += 0.3 * (stride - self.stride)

    def _summary(self) -> tuple[int, ...]:
        """Changes with what goals depend on. What grows at every step counts only as it doubles."""
        masks = (self._moved, self.movers(self.first), self.dwindled)
        growing = (
            int(self.repainted.sum()),
            int(np.bitwise_count(self.shown).sum()) - self.shown.size,
        )
        return len(self.leads), len(self.twins), *map(np.sum, masks), *map(int.bit_length, growing)

    def _refresh(self) -> None:
        first, colours = self.first, self.first.blobs[:, COLOUR]
        self.version += 1
        self._contexts: dict[int, int] = {}
        fuel = first.blobs[np.isin(colours, list(self.refills)), BOX].tolist()
        self._fuel = np.zeros_like(self.repainted)
        for left, top, right, bottom in fuel:
            self._fuel[top:bottom, left:right] = True
        self.loose = self._moved | self._loads | self.movers(first)
        self.backdrop.lift(self.loose[first.labels])
        spans = (first.blobs[:, [RIGHT, BOTTOM]] - first.blobs[:, [LEFT, TOP]]).max(axis=1)
        marks = first.things & ~self.ground[colours] & (spans < BORDER_SPAN)
        self.fixed = marks & ~self.loose
        self.pinned = self.fixed | (marks & ~self._moved & ~np.isin(colours, colours[self.fixed]))


def _is_glimpse(body: Body, largest: Body, before: View, after: View) -> bool:
    """Whether a small body is only what showed of a larger thing, as the largest went over it."""
    blob, lead = before.blobs[[body.before[0], largest.before[0]]]
    heir = after.labels.flat[blob[HEART]]
    swallowed = after.things[heir] and after.blobs[heir, AREA] > 6 * blob[AREA] > 6
    return bool(swallowed and blob[AREA] < lead[AREA])
