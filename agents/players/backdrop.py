"""What lies beneath the movers, and the movers that have slipped beneath something else."""

import numpy as np
from numba import njit

from ...envs.arc3.actions import SIDE
from ...envs.arc3.steps import Frame
from .view import HIDDEN, Mask, View

FREE = HIDDEN + 1
"""In a map of colours, a pixel that has none."""
MOST_KEPT = 20_000


class Backdrop:
    """`pixels` is (64, 64), and `FREE` where what lies beneath a mover has not been seen."""

    def __init__(self) -> None:
        self.taken = np.zeros(FREE + 1, bool)
        """The colours of things that are gone once a mover has been on them."""

    def begin(self, first: View, ground: Mask) -> None:
        self._first, self._ground = first, ground
        self.pixels: Frame = first.pixels.copy()
        self._beneath: dict[int, Frame] = {}
        self._forget_taken()

    def lift(self, movers: Mask) -> None:
        """These (64, 64) pixels of the first view have turned out to be movers."""
        self.pixels[movers & (self.pixels == self._first.pixels)] = FREE
        self._forget_taken()

    def observe(self, view: View, vacated: Mask, covered: Mask, moving_colours: Mask) -> None:
        """Take in a view, given the (64, 64) pixels that a mover has left and that movers cover."""
        now, ground = view.pixels, self._ground
        # A mover that is cut or merged has a strange look, and must not be taken for backdrop.
        covered = covered | (moving_colours & ~ground)[now] & (now != self._first.pixels)
        vacated = vacated & ~covered & (self.pixels != FREE)
        was, became = self.pixels[vacated], now[vacated]
        self.taken[was[(was != became) & ~(ground | moving_colours)[was]]] = True
        self.taken[was[was == became]] = False
        np.copyto(self.pixels, now, where=~covered)
        self._forget_taken()
        self.note(view, self.pixels.copy())

    def note(self, view: View, beneath: Frame) -> None:
        """Keep a view's own backdrop, since a door may be open in one view and shut in another."""
        if len(self._beneath) > MOST_KEPT:
            self._beneath.clear()
        self._beneath[view.key] = beneath

    def uncovered(self, view: View) -> Frame:
        """(64, 64): what the movers of a view will uncover as they leave."""
        own = self._beneath.get(view.key)
        return self._left_behind if own is None else _mend(own, self._left_behind, self.taken)

    def hand_on(self, view: View, heir: View) -> None:
        if heir.key not in self._beneath and view.key in self._beneath:
            self.note(heir, self._beneath[view.key])

    def reveal(self, before: View, earlier: View, expected: View, seen: View, fixed: Mask) -> View:
        """What is `seen`, with the movers that are beneath the (64, 64) `fixed` pixels on top.

        `before` is the last such drawing and `earlier` what was seen then. The movers are where
        they were `expected` if the part of that which can be checked has come true.
        """
        ground, now = self._ground, seen.pixels
        moved = expected.pixels != before.pixels
        cleared = moved & ground[expected.pixels]
        if not (cleared.any() and np.mean(ground[now[cleared]]) > 0.7):
            expected, moved = before, np.zeros_like(moved)
        stayed = (before.pixels != earlier.pixels) & (now == earlier.pixels) & ~moved
        beneath = fixed & (self.pixels == self._first.pixels)
        slipped = moved & beneath & (expected.pixels != self.pixels)
        hidden = (slipped | stayed) & ~ground[expected.pixels] & ~ground[now]
        if not hidden.any():
            return seen
        # A mover that shows in full elsewhere was stopped short, and is not beneath anything.
        missing = before.areas - seen.areas
        wanted = np.bincount(expected.pixels[hidden], minlength=len(missing))
        hidden &= (2 * missing >= wanted)[expected.pixels]
        return View(np.where(hidden, expected.pixels, now))

    def _forget_taken(self) -> None:
        self._left_behind = np.where(self.taken[self.pixels], np.uint8(FREE), self.pixels)


@njit(cache=True)
def _mend(own: Frame, usual: Frame, taken: Mask) -> Frame:
    """`own`, with the `usual` colours where it has none, and without the colours that are taken."""
    mended = own.copy()
    for y in range(SIDE):
        for x in range(SIDE):
            if own[y, x] == FREE:
                mended[y, x] = usual[y, x]
            elif taken[own[y, x]]:
                mended[y, x] = FREE
    return mended
