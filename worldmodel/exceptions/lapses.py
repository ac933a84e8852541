"""Writes a step down as an exception, and carries an exception out."""

import numpy as np
from scipy import ndimage

from ..boards.catalogue import CLEAR
from ..grids import CLICK, Action, Ending, Ints, Mask
from ..language.contents import Lapse
from ..language.pictures import Picture
from ..reading.figures import cut_out
from ..worlds.state import State

MOST_CHANGED = 500
"""A step that changes more cells has drawn the board anew, and says nothing of other boards."""
LARGEST_TARGET = 300
"""A click on a larger patch is a click on a place, and not on a thing."""


def rim_depth(shape: tuple[int, ...]) -> int:
    """How far the surroundings of a change reach, and how deep a rim may hold displays. It is 3
    in a picture of 64 by 64, and 0 on a board of 20 by 20."""
    return min(shape[:2]) // 21


def grown(mask: Mask, steps: int) -> Mask:
    """A mask, with all that lies within so many steps of it, diagonals included."""
    return np.asarray(ndimage.maximum_filter(mask, 2 * steps + 1), bool)


def target_of(values: Ints, action: Action) -> Mask:
    """The patch that an action clicks. The mask is empty for a key, or if the patch is large."""
    if action.key != CLICK or values[action.y, action.x] == CLEAR:
        return np.zeros(values.shape, bool)
    owners = np.zeros(values.shape, np.int32)
    ndimage.label(values == values[action.y, action.x], output=owners)
    target = owners == owners[action.y, action.x]
    return target & (target.sum() <= LARGEST_TARGET)


def lapse_of(before: State, action: Action, board: Ints, ending: Ending, reward: int) -> Lapse:
    """A real step as an exception."""
    catalogue = before.level.catalogue
    lapse = Lapse(before.fingerprint, action, None, ending=ending, reward=reward)
    old, new = catalogue.values(before.board), catalogue.values(board)
    if not (is_changed := old != new).any():
        return lapse
    change, corner = cut_out(catalogue, new, is_changed)
    lapse = lapse._replace(change=change, corner=corner)
    if ending or is_changed.sum() > MOST_CHANGED:
        return lapse
    is_near = grown(is_changed, max(rim_depth(old.shape), 1)) | target_of(old, action)
    if action.key == CLICK:
        is_near[action.y, action.x] = True
    scene, corner = cut_out(catalogue, old, is_near)
    return lapse._replace(scene=scene, scene_corner=corner, level=before.moment.level)


def redrawn(board: Ints, picture: Picture | None, corner: tuple[int, int]) -> Ints:
    """A board with a picture drawn on it, if that fits."""
    board = board.copy()
    if picture and (np.add(picture.size, corner) <= board.shape[:2]).all():
        ys, xs = np.nonzero(picture.marks >= 0)
        board[ys + corner[0], xs + corner[1]] = np.array(picture.colours)[picture.marks[ys, xs]]
    return board
