"""A change recurs wherever its surroundings recur: things that turn, levels that rise, arms."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import ndimage

from ....envs.arc3.actions import SIDE
from ....envs.arc3.steps import Frame
from ..view import HIDDEN, Ints, Mask, View
from .guess import ARROWS, Experience, Guess, control

REMEMBERED = 8
LARGEST_CHANGE = 500
MOST_PARTS = 4
WRONG_GUESS = 2
SLACK = 0.2
"""The share of the pixels around one part of a change that may differ."""
NOWHERE = 10**9
X, Y, OLD, NEW = range(4)


@dataclass(eq=False)
class Precedent:
    """Patterns are (k, 4) pixels that changed or border on one, those of rare colours first."""

    whole: Ints
    parts: list[Ints]
    merit: int = 0
    """Right guesses add to it, and it is forgotten when wrong ones have used that up."""


class Rewrite:
    """Finds a precedent again as a whole, anywhere, or else each part of it in line with itself."""

    cost = 1.0

    def __init__(self) -> None:
        self.begin_level()

    def begin_level(self) -> None:
        self._precedents: dict[int, list[Precedent]] = {}

    def learn(self, experience: Experience) -> None:
        before, after = experience.before, experience.after
        changed = before.pixels != after.pixels
        precedents = self._precedents.setdefault(control(before, experience.action), [])
        if (found := _apply(precedents, before)) is not None:
            precedent, guess = found
            precedent.merit += 1 if guess.key == after.key else -WRONG_GUESS
            precedents[:] = sorted((p for p in precedents if p.merit >= 0), key=lambda p: -p.merit)
            if guess.key == after.key:
                return
        if experience.steered or not 0 < changed.sum() <= LARGEST_CHANGE:
            return
        around = np.asarray(ndimage.binary_dilation(changed), bool) & (before.pixels != HIDDEN)
        labels = np.zeros(around.shape, np.int32)
        ndimage.label(around, output=labels)
        count = int(labels.max())
        apart = count <= MOST_PARTS and experience.action not in ARROWS
        parts = [_pattern(experience, labels == part + 1) for part in range(count * apart)]
        precedents[REMEMBERED - 1 :] = [Precedent(_pattern(experience, around), parts)]

    def guess(self, view: View, action: int) -> Guess | None:
        found = _apply(self._precedents.get(control(view, action), []), view)
        return Guess(found[1]) if found else None


def _apply(precedents: list[Precedent], view: View) -> tuple[Precedent, View] | None:
    for precedent in precedents:
        pixels = view.pixels.copy()
        if _rewrite(view.pixels, precedent.whole, 0, False, pixels):
            return precedent, View(pixels)
    for precedent in (precedent for precedent in precedents if precedent.parts):
        pixels = view.pixels.copy()
        if all(_rewrite(view.pixels, p, _slack(p), True, pixels) for p in precedent.parts):
            return precedent, View(pixels)
    return None


def _pattern(experience: Experience, where: Mask) -> Ints:
    y, x = where.nonzero()
    old, new = experience.before.pixels[where], experience.after.pixels[where]
    order = np.argsort(experience.before.areas[old], kind="stable")
    return np.column_stack([x, y, old, new]).astype(np.int64)[order]


@njit(cache=True)
def _slack(pattern: Ints) -> int:
    return int(SLACK * np.sum(pattern[:, OLD] == pattern[:, NEW]))


@njit(cache=True)
def _rewrite(pixels: Frame, pattern: Ints, slack: int, in_line: bool, out: Frame) -> bool:
    """Draw the change on `out` where it fits `pixels` best, and say whether it fits anywhere."""
    best, shift = NOWHERE, (0, 0)
    across = range(-pattern[:, X].min(), SIDE - pattern[:, X].max())
    for dy in range(-pattern[:, Y].min(), SIDE - pattern[:, Y].max()):
        for dx in range(1) if in_line and dy else across:
            misses = 0
            for i in range(len(pattern)):
                if pixels[pattern[i, Y] + dy, pattern[i, X] + dx] != pattern[i, OLD]:
                    misses += 1 if pattern[i, OLD] == pattern[i, NEW] else slack + 1
                    if misses > slack:
                        break
            cost = SIDE * misses + abs(dx) + abs(dy)
            if misses <= slack and cost < best:
                best, shift = cost, (dx, dy)
    for i in range(len(pattern) if best < NOWHERE else 0):
        if pattern[i, OLD] != pattern[i, NEW]:
            out[pattern[i, Y] + shift[1], pattern[i, X] + shift[0]] = pattern[i, NEW]
    return best < NOWHERE
