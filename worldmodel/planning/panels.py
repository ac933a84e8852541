"""Finds the cells that may be meant to be alike: a panel's and its model's, or a board's halves."""

from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from ..boards.lattice import Lattice
from ..grids import Frame, Ints, Mask
from ..worlds.state import State
from .kit import ANY_VALUE

SMALLEST_PANEL, MOST_PANELS, MOST_DIVIDERS = 3, 40, 4
"""The shortest side of a panel, how many boxes are compared, and how many of the commonest colours
are tried as the ground between them."""
LEAST_CHANGED, LEAST_LIKENESS = 0.03, 0.4
"""The share of a panel that has to have changed, and the share of its model whose colours it has to
have shown."""
NO_PAIRS = np.zeros((0, 4), np.int64)

type Box = tuple[slice, slice]


class Panels:
    """The counterparts of one level's cells. Only a picture has any."""

    def __init__(self, first: State, board: Mask) -> None:
        self._first, self._board, self._changed = first.frame, board, np.zeros_like(board)
        self._is_picture = not (first.level.is_map or first.level.catalogue.channels)
        self._floor = int(np.bincount(self._first[board], minlength=1).argmax())
        self._miniature = self._mirroring = NO_PAIRS
        if self._is_picture:
            self._miniature = _miniature(self._first, first.level.lattice)
            self._mirroring = _mirroring(self._first, board, self._floor, first.level.lattice)
        self._list(self._miniature)

    def _list(self, matching: Ints) -> None:
        parts = (matching, (False, ANY_VALUE)), (self._mirroring, (True, self._floor))
        self.twins: Any = np.vstack(
            [np.hstack([p, np.tile(more, (len(p), 1))]) for p, more in parts]
        )
        """(k, 6): the rows of `kit.SurveyKit.twins`."""

    @cached_property
    def _boxes(self) -> list[tuple[Box, Box]]:
        return _boxes(self._first)

    def note(self, state: State) -> None:
        """Take in a real board, which shows which panel is the one to work on."""
        if not self._is_picture or len(self._miniature):
            return
        changed = self._changed | (self._board & (state.frame != self._first))
        if not np.array_equal(changed, self._changed):
            self._changed = changed
            self._list(_matching(self._boxes, self._first, state.frame, changed))

    def unlike(self, state: State, is_mirrored: bool) -> Ints:
        """(k, 2): the x and y of the cells that differ from their counterparts."""
        twins = self.twins[self.twins[:, 4] == is_mirrored]
        one, other = (state.frame[twins[:, y], twins[:, y - 1]] for y in (1, 3))
        differs = (one == self._floor) != (other == self._floor) if is_mirrored else one != other
        return twins[differs, :4].reshape(-1, 2)


def _boxes(board: Frame) -> list[tuple[Box, Box]]:
    """Each box that stands out from the commonest colours, with each other of its proportions."""
    common = np.argsort(-np.bincount(board.ravel()), kind="stable").tolist()
    rim, boxes = int(np.bincount(board[[0, -1]].ravel()).argmax()), dict[str, Box]()
    for ground in [[rim], *([rim, other] for other in common[:MOST_DIVIDERS]), common[:3]]:
        figure = ~np.isin(board, ground)
        joined = np.logical_or(figure, ndimage.binary_closing(figure, np.ones((3, 3), bool)))
        for mask in (joined, figure):
            labels = np.zeros(mask.shape, np.int32)
            ndimage.label(mask, output=labels)
            found = ndimage.find_objects(labels)
            boxes |= {str(box): box for box in found if min(board[box].shape) >= SMALLEST_PANEL}
    return [
        (panel, model)
        for panel, model in permutations([*boxes.values()][:MOST_PANELS], 2)
        if _are_proportional(board[panel].shape, board[model].shape)
        and any(a.stop <= b.start or b.stop <= a.start for a, b in zip(panel, model, strict=True))
        and np.ptp(board[model])
    ]


def _are_proportional(panel: tuple[int, ...], model: tuple[int, ...]) -> bool:
    (height, width), (rows, columns) = panel, model
    return height * columns == width * rows and not (height % rows and rows % height)


def _matching(boxes: list[tuple[Box, Box]], first: Frame, latest: Frame, changed: Mask) -> Ints:
    """(k, 4): the cells of the likeliest panel that changes, each with its fixed model's."""
    best, pairs = 0.0, NO_PAIRS
    for panel, model in boxes:
        if changed[panel].mean() > LEAST_CHANGED and not changed[model].any():
            likeness = np.isin(first[model], [first[panel], latest[panel]]).mean()
            if likeness > LEAST_LIKENESS and (score := likeness * first[panel].size) > best:
                shape = np.minimum(first[panel].shape, first[model].shape)
                best, pairs = score, np.hstack([_points(box, shape) for box in (panel, model)])
    return _thinned(pairs, first, latest)


def _thinned(pairs: Ints, *frames: Frame) -> Ints:
    """The pairs of a rectangle, without the rows and columns that only repeat the one before."""
    if not len(pairs):
        return pairs
    grid = pairs.reshape(len(np.unique(pairs[:, 1])), -1, 4)
    values = np.dstack([f[grid[..., y], grid[..., y - 1]] for f in frames for y in (1, 3)])
    rows, columns = (
        np.r_[True, np.diff(values, axis=axis).any(axis=(1 - axis, 2))] for axis in (0, 1)
    )
    return grid[np.ix_(rows, columns)].reshape(-1, 4)


def centres_along(length: int, count: int) -> Ints:
    """The centres of so many equal cells along a side."""
    return (2 * np.arange(count) + 1) * length // (2 * count)


def _points(box: Box, shape: Ints) -> Ints:
    """(k, 2): the x and y of the centres of a box's cells, if it has so many."""
    ys, xs = (
        side.start + centres_along(side.stop - side.start, count)
        for side, count in zip(box, shape.tolist(), strict=True)
    )
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)


def _miniature(board: Frame, lattice: Lattice) -> Ints:
    """(k, 4): the centre of each cell, with its pixel in a small picture of the same cells in
    another order. There are none unless the frame holds such a picture."""
    pitch, left, top = lattice
    ys, xs = (
        np.arange(a + pitch // 2, n, pitch) for a, n in zip((top, left), board.shape, strict=True)
    )
    cells = board[np.ix_(ys, xs)]
    if pitch < max(cells.shape) or min(cells.shape) < SMALLEST_PANEL or len(np.unique(cells)) < 3:
        return NO_PAIRS
    for scale in (1, 2):
        size = (len(ys) - 1) * scale + 1, (len(xs) - 1) * scale + 1
        windows = sliding_window_view(board, size)[..., ::scale, ::scale]
        contents = np.sort(windows.reshape(*windows.shape[:2], -1))
        varied = np.count_nonzero(np.diff(windows), axis=(2, 3)) > cells.size / 2
        if len(found := np.argwhere(varied & (contents == np.sort(cells, None)).all(axis=2))):
            y, x = found[0]
            small = np.meshgrid(x + scale * np.arange(len(xs)), y + scale * np.arange(len(ys)))
            return np.stack([*np.meshgrid(xs, ys), *small], axis=-1).reshape(-1, 4)
    return NO_PAIRS


def _mirroring(board: Frame, mask: Mask, floor: int, lattice: Lattice) -> Ints:
    """(k, 4): the cells on one side of a line that divides the board, each with its image."""
    pitch, left, top = lattice
    centres = np.zeros_like(mask)
    centres[(top + pitch // 2) % pitch :: pitch, (left + pitch // 2) % pitch :: pitch] = True
    for is_upright in (True, False):
        image, inside = (board, mask & centres) if is_upright else (board.T, (mask & centres).T)
        height, width = image.shape
        core = image[height // 4 : -height // 4]
        lines = np.flatnonzero((core == core[:1]).all(axis=0) & (core[:1] != floor).all(axis=0))
        lines = lines[(lines > width // 3) & (lines < width - width // 3)]
        if len(lines) and np.ptp(lines) + 1 == len(lines):
            ys, xs = np.nonzero(inside[:, : lines[0]])
            others = lines[0] + lines[-1] - xs
            kept = (others < width) & (mask if is_upright else mask.T)[
                ys, others.clip(max=width - 1)
            ]
            columns = (xs, ys, others, ys) if is_upright else (ys, xs, ys, others)
            return np.stack(columns, axis=1)[kept]
    return NO_PAIRS
