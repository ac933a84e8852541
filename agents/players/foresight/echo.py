"""An action changes the same pixels as it did before: switches, paint, selections."""

import numpy as np

from ..scenery import Scenery
from ..view import View
from .guess import ARROWS, Experience, Guess, control

REMEMBERED = 6


class Echo:
    """Carries an edge of the graph over to the states that agree on the pixels that it changed."""

    cost = 0.7

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._changes: dict[int, list[tuple[np.ndarray, np.ndarray, np.ndarray]]] = {}

    def begin_level(self) -> None:
        self._changes.clear()

    def learn(self, experience: Experience) -> None:
        before, after = experience.before.pixels, experience.after.pixels
        where = np.flatnonzero(before != after)
        if len(where) and not (experience.bodies and experience.action in ARROWS):
            changes = self._changes.setdefault(control(experience.before, experience.action), [])
            changes.insert(0, (where, before.flat[where], after.flat[where]))
            del changes[REMEMBERED:]

    def guess(self, view: View, action: int) -> Guess | None:
        changes = self._changes.get(control(view, action), [])
        pixels = view.pixels.ravel()
        for where, old, new in changes:
            if pixels[where].tobytes() == old.tobytes():
                return _painted(view, where, new)
        if not changes:
            return None
        # What a mover stands on may change unseen, and the mover is not part of the change.
        free = ~self._scenery.covered(view).ravel()
        for where, old, new in changes:
            shown = free[where]
            if shown.mean() > 0.6 and (pixels[where] == old)[shown].all():
                return _painted(view, where[shown], new[shown])
        # A switch is its own inverse, pixel by pixel.
        for where, old, new in changes[:1]:
            present = pixels[where]
            if ((present == old) | (present == new)).all():
                return _painted(view, where, np.where(present == old, new, old))
        return None


def _painted(view: View, where: np.ndarray, colours: np.ndarray) -> Guess:
    pixels = view.pixels.copy()
    pixels.flat[where] = colours
    return Guess(View(pixels))
