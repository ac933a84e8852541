"""An action changes the same pixels as it did before: switches, paint, selections."""

import numpy as np
from numba import njit

from ..scenery import Scenery
from ..view import HIDDEN, Mask, View
from .guess import Experience, Guess, control

REMEMBERED = 12
LEAST_DYED = 0.85


class Echo:
    """Carries an edge of the graph over to the states that agree on the pixels that it changed."""

    cost = 0.7

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._changes: dict[int, list[tuple[np.ndarray, np.ndarray, np.ndarray]]] = {}

    def begin_level(self) -> None:
        self._changes.clear()
        self._stifled: set[int] = set()
        """The controls that have done nothing while a mover stood on what they change."""

    def learn(self, experience: Experience) -> None:
        before, after = experience.before.pixels, experience.after.pixels
        where = np.flatnonzero(before != after)
        name = control(experience.before, experience.action)
        if not len(where) and self._obstructed(experience.before, name):
            self._stifled.add(name)
        if not len(where) or experience.steered:
            return
        guess = self.guess(experience.before, experience.action)
        if guess is None or guess.view.key != experience.after.key:
            changes = self._changes.setdefault(name, [])
            changes.insert(0, (where, before.flat[where], after.flat[where]))
            del changes[REMEMBERED:]

    def _obstructed(self, view: View, name: int) -> bool:
        covered = self._scenery.covered(view).ravel()
        return any(0 < covered[where].mean() < 0.4 for where, *_ in self._changes.get(name, [])[:1])

    def guess(self, view: View, action: int) -> Guess | None:
        changes = self._changes.get(name := control(view, action), [])
        pixels = view.pixels.ravel()
        for where, old, new in changes:
            if pixels[where].tobytes() == old.tobytes():
                return _painted(view, where, new)
        if not changes:
            return None
        if name in self._stifled and self._obstructed(view, name):
            return Guess(view)
        for where, old, new in changes:
            if len(dyed := _dyed(pixels[where], old, new, self._scenery.ground)):
                return _painted(view, where, dyed)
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


@njit(cache=True)
def _dyed(present: np.ndarray, old: np.ndarray, new: np.ndarray, ground: Mask) -> np.ndarray:
    """`new`, if `present` is nearly `old` with one colour for a strange one, and else nothing."""
    swaps = np.zeros((HIDDEN + 1, HIDDEN + 1), np.int64)
    for was, now in zip(old, present):  # noqa: B905
        swaps[was, now] += was != now and not (ground[was] or ground[now])
    was, now = divmod(swaps.argmax(), HIDDEN + 1)
    fits = np.mean(np.where(old == was, now, old) == present) >= LEAST_DYED
    if not (fits and swaps.any()) or (old == now).sum() > (1 - LEAST_DYED) * len(old):
        return new[:0]
    return np.where(new == was, now, new).astype(np.uint8)
