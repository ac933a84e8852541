"""Watches a world's first steps for a window. It costs little where there is none."""

from collections import Counter, deque
from math import gcd

import numpy as np

from ..boards.catalogue import Catalogue
from ..boards.lattice import SMALL_SIDE
from ..grids import CLICK, Ints
from ..language.windows import Pan, Window
from .fitting import Steps, fit_window
from .lens import Lens
from .registration import overlay_views
from .shifts import has_shifted

MOST_FITS, MOST_STEPS = 24, 80
"""A window is sought at most so many times, each time in so many of the latest changes."""
LEAST_SHIFTS = 0.25
"""The share of some key's changes that have to look like shifts, before a window is sought."""
FEW_CHANGES = 2
"""An action may well change so many cells without moving the window."""


def _pitch(grid: Ints) -> int:
    """The side of the largest plain squares of which a grid is made."""
    pixels = np.atleast_3d(grid)
    rows = np.flatnonzero((pixels[1:] != pixels[:-1]).any(axis=(1, 2))) + 1
    columns = np.flatnonzero((pixels[:, 1:] != pixels[:, :-1]).any(axis=(0, 2))) + 1
    return gcd(*grid.shape[:2], *rows.tolist(), *columns.tolist())


class Surveyor:
    """Holds the best `window` so far, which is None for a world that seems to be in full view."""

    def __init__(self, channels: int) -> None:
        self.window: Window | None = None
        self._catalogue, self._fits = Catalogue(channels, is_layered=False), 0
        self._steps = deque[tuple[int, Ints, Ints]](maxlen=MOST_STEPS)
        self._first, self._pitch = np.zeros((0, 0), int), 0
        self._changes, self._shifts = Counter[int](), Counter[int]()
        self._values = set[int]()
        """Those that the latest fit has met."""

    @property
    def is_done(self) -> bool:
        """Whether no later step can change its mind."""
        return self._fits >= MOST_FITS or max(self._first.shape[:2]) > SMALL_SIDE * self._pitch

    def begin(self, grid: Ints) -> None:
        """Note a board's first grid. With no window, another size begins the search anew."""
        if grid.shape != self._first.shape and self.window is None:
            self._first, self._pitch = grid, _pitch(grid)
            self._steps.clear()

    def see(self, key: int, before: Ints, after: Ints) -> None:
        """Note a step, and fit a window again if the step speaks against the present finding."""
        if key == CLICK or after.shape != self._first.shape or np.array_equal(before, after):
            return
        if self._pitch > 1:
            self._pitch = gcd(self._pitch, _pitch(after))
        self._steps.append((key, before, after))
        if not self.is_done and self._is_telling(key, before, after):
            self._fit()

    def _view(self, grid: Ints) -> Ints:
        return self._catalogue.values(grid[:: self._pitch, :: self._pitch])

    def _is_telling(self, key: int, before: Ints, after: Ints) -> bool:
        if self.window is None:
            is_shift = has_shifted(before, after, range(self._pitch, self._pitch + 1))
            self._changes[key] += 1
            self._shifts[key] += is_shift
            return is_shift and self._shifts[key] >= LEAST_SHIFTS * self._changes[key]
        old, new = self._view(before), self._view(after)
        if self.window.pitch != self._pitch:
            return True
        if not self.window.opaque and not self._values.issuperset(new.ravel().tolist()):
            return True
        vantage, usual = Lens(self.window, self._catalogue).vantage, dict(self.window.pans).get(key)
        wrong = overlay_views(vantage, old[None], new[None]).wrong[0]
        if usual is None:
            return wrong[Pan.STAY] > FEW_CHANGES or 0 == wrong.min() < wrong[Pan.STAY] - 1
        return min(wrong[usual], wrong[Pan.STAY]) > 0

    def _fit(self) -> None:
        keys, before, after = zip(*self._steps, strict=True)
        steps = Steps(np.array(keys), *(np.array([*map(self._view, s)]) for s in (before, after)))
        found = fit_window(steps, self._view(self._first), self._catalogue)
        self.window = found and found._replace(pitch=self._pitch)
        self._fits, self._values = self._fits + 1, {*np.unique(steps[1:]).tolist()}
