"""Pixels that may be meant to agree: a panel's and its model's, or a board's two halves."""

from itertools import permutations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from ..boards.lattice import Lattice
from ..grids import Frame, Ints, Mask
from .settings import SETTINGS

type Box = tuple[slice, slice]

NO_PAIRS = np.zeros((0, 4), np.int64)


def find_panels(board: Frame) -> list[tuple[Box, Box]]:
    """Each box that stands out from the commonest colours, with each other of its proportions."""
    common = np.argsort(-np.bincount(board.ravel()), kind="stable").tolist()
    rim = int(np.bincount(board[[0, -1]].ravel()).argmax())
    boxes: dict[str, Box] = {}
    for ground in [
        [rim],
        *([rim, other] for other in common[: SETTINGS.most_dividers]),
        common[:3],
    ]:
        figure = ~np.isin(board, ground)
        joined = np.logical_or(figure, ndimage.binary_closing(figure, np.ones((3, 3), bool)))
        for mask in (joined, figure):
            labels = np.zeros(mask.shape, np.int32)
            ndimage.label(mask, output=labels)
            found = ndimage.find_objects(labels)
            boxes |= {
                str(box): box for box in found if min(board[box].shape) >= SETTINGS.smallest_panel
            }
    return [
        (canvas, model)
        for canvas, model in permutations(list(boxes.values())[: SETTINGS.most_panels], 2)
        if _proportional(board[canvas].shape, board[model].shape)
        and any(a.stop <= b.start or b.stop <= a.start for a, b in zip(canvas, model, strict=True))
        and np.ptp(board[model])
    ]


def _proportional(canvas: tuple[int, ...], model: tuple[int, ...]) -> bool:
    (height, width), (rows, columns) = canvas, model
    return height * columns == width * rows and not (height % rows and rows % height)


def matching(panels: list[tuple[Box, Box]], first: Frame, latest: Frame, changed: Mask) -> Ints:
    """(k, 4): the pixels of the likeliest panel that changes, each with its fixed model's."""
    best, pairs = 0.0, NO_PAIRS
    for canvas, model in panels:
        if changed[canvas].mean() > SETTINGS.least_changed and not changed[model].any():
            likeness = np.isin(first[model], [first[canvas], latest[canvas]]).mean()
            if (
                likeness > SETTINGS.least_likeness
                and (score := likeness * first[canvas].size) > best
            ):
                shape = np.minimum(first[canvas].shape, first[model].shape)
                best, pairs = score, np.hstack([_points(box, shape) for box in (canvas, model)])
    return pairs


def miniature(board: Frame, lattice: Lattice) -> Ints:
    """(k, 4): the centre of each cell, with its pixel in a small picture of the same cells in
    another order. There are none unless the frame holds such a picture."""
    pitch, left, top = lattice
    ys, xs = (
        np.arange(a + pitch // 2, n, pitch) for a, n in zip((top, left), board.shape, strict=True)
    )
    cells = board[np.ix_(ys, xs)]
    if (
        pitch < max(cells.shape)
        or min(cells.shape) < SETTINGS.smallest_panel
        or len(np.unique(cells)) < 3
    ):
        return NO_PAIRS
    for scale in (1, 2):
        size = (len(ys) - 1) * scale + 1, (len(xs) - 1) * scale + 1
        windows = sliding_window_view(board, size)[..., ::scale, ::scale]
        contents = np.sort(windows.reshape(*windows.shape[:2], -1))
        varied = np.count_nonzero(np.diff(windows), axis=(2, 3)) > cells.size / 2
        for y, x in np.argwhere(varied & (contents == np.sort(cells, None)).all(axis=2))[:1]:
            small = np.meshgrid(x + scale * np.arange(len(xs)), y + scale * np.arange(len(ys)))
            return np.stack([*np.meshgrid(xs, ys), *small], axis=-1).reshape(-1, 4)
    return NO_PAIRS


def _points(box: Box, shape: Ints) -> Ints:
    """(k, 2): the x and y of the centres of a box's cells, if it has so many."""
    ys, xs = (
        side.start + (2 * np.arange(count) + 1) * (side.stop - side.start) // (2 * count)
        for side, count in zip(box, shape.tolist(), strict=True)
    )
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)


def mirroring(board: Frame, mask: Mask) -> Ints:
    """(k, 4): the pixels on one side of a line that divides the board, each with its mirror's."""
    for upright in (True, False):
        image, inside = (board, mask) if upright else (board.T, mask.T)
        height, width = image.shape
        core, ground = image[height // 4 : -height // 4], np.bincount(board[mask]).argmax()
        lines = np.flatnonzero((core == core[:1]).all(axis=0) & (core[:1] != ground).all(axis=0))
        lines = lines[(lines > width // 3) & (lines < width - width // 3)]
        if len(lines) and np.ptp(lines) + 1 == len(lines):
            ys, xs = np.nonzero(inside[:, : lines[0]])
            others = lines[0] + lines[-1] - xs
            kept = (others < width) & inside[ys, others.clip(max=width - 1)]
            columns = (xs, ys, others, ys) if upright else (ys, xs, ys, others)
            return np.stack(columns, axis=1)[kept]
    return NO_PAIRS
