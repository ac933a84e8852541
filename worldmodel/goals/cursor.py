"""The crosses and ripples that many games draw at a click, which are no part of the board."""

from typing import cast

import numpy as np
from scipy import ndimage

from ..grids import CLICK, Action, Frame, Mask
from .margins import MARGIN

NEAR = 3
"""Off the board, only strokes this near the click are the cursor's, and the rest are displays."""


def _thick(mask: Mask, side: int) -> Mask:
    return np.asarray(ndimage.binary_opening(mask, np.ones((side, side), bool)), bool)


class Cursor:
    """Belongs to one level. Only on a board with no fine detail can a cursor be told from that."""

    def __init__(self, first: Frame, board: Mask) -> None:
        solid = ~board
        for colour in np.unique(first[board]):
            solid |= _thick((first == colour) | ~board, 3) & (first == colour)
        self._plain = bool(solid[MARGIN:-MARGIN, MARGIN:-MARGIN].all()) and not board.all()
        self._board, self._reach = board, np.zeros_like(board)

    def erase(self, before: Frame, action: Action, frame: Frame) -> Frame:
        """The frame without the strokes, one pixel thick, that have come since a click."""
        if action.key == CLICK and self._plain:
            x, y, self._reach = action.x, action.y, self._board.copy()
            self._reach[max(y - NEAR, 0) : y + NEAR + 1, max(x - NEAR, 0) : x + NEAR + 1] = True
        strokes = (frame != before) & self._reach
        for colour in np.unique(frame[strokes]):
            own = frame == colour
            kept = ndimage.binary_propagation(_thick(own, 2), np.ones((3, 3), bool), own)
            strokes &= np.logical_not(kept)
        if not strokes.any():
            return frame
        return frame[*cast(np.ndarray, ndimage.distance_transform_edt(strokes, None, False, True))]
