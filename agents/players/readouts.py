"""Find digits that count actions: a small patch near the edge that never shows a picture twice."""

from dataclasses import dataclass, field

import numpy as np
from scipy import ndimage

from ...envs.arc3.actions import CLICK, SIDE, Action
from ...envs.arc3.steps import Frame
from .view import Mask, boxes_of, grown

SHORTEST, TALLEST, WIDEST = 3, 10, 24
MARGIN = 12
TICKS, CAUSES = 4, 3
"""A patch must change on this many steps, and under this many different actions."""
MOST_CHANGES = 12
STROKES_APART = (1, 2)
DIGITS_APART = (2, 4)


@dataclass
class Suspect:
    """The changes between two colours in one place."""

    where: Mask
    frames: list[Frame] = field(default_factory=list)
    causes: set[Action] = field(default_factory=set)

    def counts(self, ink: int) -> bool:
        """A thing that moves or turns keeps its area, and a switch comes back to where it was."""
        if len(self.frames) <= TICKS or len(self.causes) < CAUSES:
            return False
        pictures = [frame[_box(self.where)] for frame in self.frames]
        areas = {int(np.sum(picture == ink)) for picture in pictures}
        fresh = len({picture.tobytes() for picture in pictures}) == len(pictures)
        return fresh and len(areas) > 2 and all(_is_glyph(picture, ink) for picture in pictures)


class Readouts:
    """`mask` is (64, 64). It grows when a number that was found gains a digit."""

    def __init__(self) -> None:
        self.mask: Mask = np.zeros((SIDE, SIDE), bool)
        self._suspects: dict[tuple[int, ...], Suspect] = {}
        self._palettes: set[tuple[int, ...]] = set()

    def learn(self, before: Frame, action: Action, after: Frame, changed: Mask) -> bool:
        """Watch one step, in which these unmasked pixels changed, and say whether the mask grew."""
        former, self._suspects, grew = self._suspects, {}, False
        if not changed.any():
            self._suspects = former
        for palette, where in _patches(before, after, changed):
            suspect = former.get(palette)
            if suspect is None or not (
                _beside(where, suspect.where) and _fits(where | suspect.where)
            ):
                suspect = Suspect(where, [before])
            suspect.where = suspect.where | where
            suspect.frames = [*suspect.frames[-TICKS:], after]
            if action[0] != CLICK or not _beside(where, _point(*action[1:])):
                suspect.causes.add(action)
            self._suspects[palette] = suspect
            ink = min(palette, key=lambda colour: np.sum(after == colour))
            if suspect.counts(ink) or (palette in self._palettes and _beside(where, self.mask)):
                self._cover(suspect.where, after == ink)
                self._palettes.add(palette)
                grew = True
        return grew

    def _cover(self, where: Mask, inked: Mask) -> None:
        """Mask the whole number, of which `where` may be only some strokes of the last digit."""
        for box in boxes_of(grown(where | inked, STROKES_APART)):
            number = np.zeros_like(where)
            number[box] = (where | inked)[box]
            if where[box].any():
                self.mask[_box(number if _fits(number) else where)] = True


def _patches(before: Frame, after: Frame, changed: Mask) -> list[tuple[tuple[int, ...], Mask]]:
    """The small changes near the top or the bottom that involve only two colours."""
    boxes, found = boxes_of(grown(changed, STROKES_APART)), []
    for rows, columns in boxes if len(boxes) <= MOST_CHANGES else ():
        where = np.zeros_like(changed)
        where[rows, columns] = changed[rows, columns]
        palette = tuple(np.union1d(before[where], after[where]).tolist())
        outer = rows.stop <= MARGIN or rows.start >= SIDE - MARGIN
        if len(palette) == 2 and outer and _fits(where):
            found.append((palette, where))
    return found


def _is_glyph(picture: Frame, ink: int) -> bool:
    """Whether it is some thin strokes on a plain ground."""
    strokes = picture == ink
    thin = not ndimage.binary_erosion(strokes, np.ones((3, 3), bool)).any()
    return thin and len(picture) >= SHORTEST and len(np.unique(picture)) == 2


def _point(x: int, y: int) -> Mask:
    mask = np.zeros((SIDE, SIDE), bool)
    mask[y, x] = True
    return mask


def _box(mask: Mask) -> tuple[slice, ...]:
    return ndimage.find_objects(mask.view(np.int8))[0]


def _fits(mask: Mask) -> bool:
    rows, columns = _box(mask)
    return rows.stop - rows.start <= TALLEST and columns.stop - columns.start <= WIDEST


def _beside(mask: Mask, other: Mask) -> bool:
    return bool((grown(mask, DIGITS_APART) & other).any())
