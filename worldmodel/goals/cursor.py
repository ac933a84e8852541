"""The mark that many games draw where they were last clicked, which is no part of the board."""

from typing import cast

import numpy as np
from scipy import ndimage

from ..grids import CLICK, Action, Frame, Mask
from .margins import MARGIN

REACH = 3
LARGEST = 13
"""The most pixels that one colour of a cursor has."""
_AROUND = np.ones((3, 3), bool)


class Cursor:
    """Belongs to one level. Only on a board with no fine detail can a cursor be told from that."""

    def __init__(self, first: Frame, mask: Mask) -> None:
        solid = np.zeros_like(mask)
        for colour in np.unique(first[mask]):
            solid |= ndimage.binary_opening((first == colour) | ~mask, _AROUND) & (first == colour)
        self._plain = bool((solid | ~mask)[MARGIN:-MARGIN, MARGIN:-MARGIN].all()) and not mask.all()
        self._click: Action | None = None

    def erase(self, before: Frame, action: Action, frame: Frame) -> Frame:
        """The frame without the new, thin strokes that lie wholly around the last click."""
        self._click = action if action.key == CLICK else self._click
        if not (self._plain and self._click):
            return frame
        x, y, frame = self._click.x, self._click.y, np.pad(frame, REACH + 1, "edge")
        box = np.s_[y : y + 2 * REACH + 3, x : x + 2 * REACH + 3]
        window, old = frame[box], np.pad(before, REACH + 1, "edge")[box]
        strokes = np.zeros(window.shape, bool)
        for colour in np.unique(window[window != old]):
            labels = np.zeros(window.shape, np.int32)
            ndimage.label(window == colour, _AROUND, labels)
            for label, own in enumerate(ndimage.find_objects(labels), 1):
                part = labels == label
                block = part[own].all() and min(part[own].shape) > 1
                if part[1:-1, 1:-1].sum() == part.sum() <= LARGEST and not block:
                    strokes |= part & (window != old)
        if strokes.any():
            nearest = ndimage.distance_transform_edt(strokes, None, False, True)
            window[:] = window[*cast(np.ndarray, nearest)]
        return frame[REACH + 1 : -REACH - 1, REACH + 1 : -REACH - 1].copy()
