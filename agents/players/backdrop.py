"""What lies beneath the movers, and the movers that have slipped beneath something else."""

import numpy as np

from ...envs.arc3.steps import Frame
from .view import HIDDEN, Mask, View

FREE = HIDDEN + 1
"""In a map of colours, a pixel that has none."""


class Backdrop:
    """`pixels` is (64, 64), and `FREE` where what lies beneath a mover has not been seen."""

    def __init__(self) -> None:
        self._taken = np.zeros(FREE + 1, bool)
        """The colours of things that are gone once a mover has been on them."""

    def begin(self, first: View, ground: Mask) -> None:
        self._first, self._ground = first, ground
        self.pixels: Frame = first.pixels.copy()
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
        self._taken[was[(was != became) & ~(ground | moving_colours)[was]]] = True
        self._taken[was[was == became]] = False
        np.copyto(self.pixels, now, where=~covered)
        self._forget_taken()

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
        self.left_behind: Frame = np.where(self._taken[self.pixels], np.uint8(FREE), self.pixels)
        """(64, 64): what a mover will uncover as it leaves."""
