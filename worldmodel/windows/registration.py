"""Lays each view over the one before it, to find how the window has moved."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..grids import Ints
from ..language.windows import Pan
from ..language.words import NO_WAY, WAYS
from .sight import Vantage

WRONG_BITS = 5
"""What it costs to describe a cell that has changed."""
ODD_PAN_BITS = 12
"""What it costs to say that a key has moved the window otherwise than it usually does."""


class Pose(NamedTuple):
    """Where a window's pivot lies on a map, and how many quarter turns to the left it has made."""

    y: int
    x: int
    turns: int = 0

    def after(self, pan: Pan) -> "Pose":
        """The pose that a pan leads to."""
        dy, dx = (0, 0) if pan.way == NO_WAY else WAYS[(pan.way + self.turns) % 4]
        return Pose(self.y + dy, self.x + dx, (self.turns + pan.turns) % 4)

    def places(self, shape: tuple[int, ...], pivot: tuple[int, int]) -> tuple[Ints, Ints]:
        """The map's row and column under each cell of a window."""
        dy, dx = np.indices(shape) - np.reshape(pivot, (2, 1, 1))
        for _ in range(self.turns):
            dy, dx = -dx, dy
        return self.y + dy, self.x + dx


@lru_cache(maxsize=256)
def _sources(shape: tuple[int, int], pivot: tuple[int, int]) -> Ints:
    """(pans, cells): where each cell was in the view before, or -1 if that did not show it."""
    sources = []
    for pan in Pan:
        ys, xs = Pose(*pivot).after(pan).places(shape, pivot)
        was_shown = (ys >= 0) & (ys < shape[0]) & (xs >= 0) & (xs < shape[1])
        was_shown &= (ys != pivot[0]) | (xs != pivot[1])
        sources.append(np.where(was_shown, ys * shape[1] + xs, -1).ravel())
    return np.array(sources)


class Overlay(NamedTuple):
    """How well each pan explains some steps. Each array is (steps, pans)."""

    wrong: Ints
    """How many cells differ from those that they are laid over."""
    new: Ints
    """The bits of the cells that have come into sight, each one at most, and fewer for a value
    that fills most of the views."""
    entered: Ints
    """The value that the viewer has stepped on to, or `unseen`."""

    @property
    def bits(self) -> Ints:
        """What it costs to describe each later view, given the earlier."""
        return WRONG_BITS * self.wrong + self.new


def overlay_views(vantage: Vantage, before: Ints, after: Ints) -> Overlay:
    """Compare two stacks of views. The pivot is left out, since it shows the viewer."""
    _, height, width = before.shape
    sources, pivot = _sources((height, width), vantage.pivot), np.dot(vantage.pivot, (width, 1))
    was = np.where(sources >= 0, before.reshape(len(before), -1)[:, sources], vantage.unseen)
    now = after.reshape(len(after), 1, -1)
    shows, is_known, entered = now != vantage.unseen, was != vantage.unseen, was[..., pivot]
    shows[..., pivot] = False
    # What blocks sight is seldom walked into. It is likelier to have changed where it stands.
    wrong = (shows & is_known & (was != now)).sum(axis=2) + 2 * np.isin(entered, [*vantage.opaque])
    shares = np.bincount(now[shows], minlength=now.max() + 1) / max(shows.sum(), 1)
    new = np.rint((~is_known * shows * -np.log2(shares[now].clip(0.5))).sum(axis=2)).astype(int)
    return Overlay(wrong, new, entered)


def likeliest_pan(vantage: Vantage, before: Ints, after: Ints, usual: Pan, ground: int) -> Pan:
    """How the window has moved between two views, after a key that has a `usual` pan. If a view
    would be the same either way, the viewer is taken to turn, and to walk on to `ground`."""
    wrong, new, entered = (part[0] for part in overlay_views(vantage, before[None], after[None]))
    bits = WRONG_BITS * wrong + new + ODD_PAN_BITS
    is_free = usual.turns or entered[usual] == ground or (before != after).any()
    bits[usual] = WRONG_BITS * wrong[usual] + (-1 if is_free else 1)
    bits[Pan.STAY] = WRONG_BITS * wrong[Pan.STAY]
    return Pan(bits.argmin())
