"""A click selects a thing: a small mark leaves the thing that wore it, and appears on this one."""

import numpy as np

from ....envs.arc3.actions import FIRST_CLICK
from ..motion import within
from ..view import AREA, BOTTOM, BOX, COLOUR, HEART, LEFT, LOOK, RIGHT, TOP, Ints, View, grown
from .guess import Experience, Guess

MOST_WEARERS = 8


class Badge:
    """Learns the mark's look, and the builds of the things that may wear it, in any colour."""

    cost = 0.8

    def __init__(self) -> None:
        self._look: int | None = None
        self._builds: set[int] = set()

    def begin_level(self) -> None:
        """What can be selected is the same on every level."""

    def clicks(self, view: View) -> list[int]:
        """Action indices for the things that could be selected."""
        if not self._builds:
            return []
        blobs = zip(_build(view.blobs).tolist(), view.blobs[:, HEART].tolist(), strict=True)
        wearers = [FIRST_CLICK + heart for build, heart in blobs if build in self._builds]
        return wearers[:MOST_WEARERS]

    def learn(self, experience: Experience) -> None:
        if experience.action < FIRST_CLICK:
            return
        before, after = experience.before, experience.after
        clicked = before.under(experience.action)
        for row in np.flatnonzero(within(after.blobs, clicked[BOX])) if experience.bodies else ():
            old = before.only(after.blobs[row, LOOK])
            if old is None or 2 * before.blobs[old, AREA] > clicked[AREA]:
                continue
            if _handed_on(before, old, clicked).key == after.key != before.key:
                wearer = after.in_place_of(before.blobs[old])
                self._look = int(after.blobs[row, LOOK])
                self._builds |= {int(_build(clicked)), int(_build(wearer))}

    def guess(self, view: View, action: int) -> Guess | None:
        if action < FIRST_CLICK or self._look is None:
            return None
        clicked, row = view.under(action), view.only(self._look)
        if row is None or int(_build(clicked)) not in self._builds:
            return None
        return Guess(_handed_on(view, row, clicked))


def _build(blobs: Ints) -> Ints:
    """A number for the area and the sides of each (..., 9) blob."""
    width, height = blobs[..., RIGHT] - blobs[..., LEFT], blobs[..., BOTTOM] - blobs[..., TOP]
    return blobs[..., AREA] << 14 | width << 7 | height


def _handed_on(view: View, row: int, wearer: Ints) -> View:
    """The view with the blob in `row` painted over, and drawn in the middle of `wearer`."""
    mark, pixels = view.labels == row, view.pixels.copy()
    pixels[mark] = np.bincount(pixels[grown(mark, (1, 1)) & ~mark]).argmax()
    dx, dy = (wearer[BOX] - view.blobs[row, BOX]).reshape(2, 2).sum(axis=0) // 2
    pixels[np.roll(mark, (dy, dx), (0, 1))] = view.blobs[row, COLOUR]
    return View(pixels)
