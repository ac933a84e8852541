"""Seeing that the view has moved over a larger board, and keeping the map of that board."""

import numpy as np

from ..compiled import inner, kernel
from ..grids import Frame, Ints, Vector
from .settings import SETTINGS


@inner
def _mismatches(before: Frame, after: Frame, dx: int, dy: int) -> tuple[int, int]:
    """Of the part of `after` that was in view: the pixels unlike `before` shifted, and still."""
    height, width = after.shape
    shifted = still = 0
    for y in range(max(-dy, 0), min(height - dy, height)):
        for x in range(max(-dx, 0), min(width - dx, width)):
            shifted += after[y, x] != before[y + dy, x + dx]
            still += after[y, x] != before[y, x]
    return shifted, still


@kernel
def _best_shift(before: Frame, after: Frame) -> tuple[int, int]:
    height, width = after.shape
    best, gain = (0, 0), SETTINGS.least_scrolled * height * width / 2
    for axis in range(2):
        reach = (height if axis else width) * 3 // 4
        for shift in range(-reach, reach + 1):
            dx, dy = shift * (1 - axis), shift * axis
            shifted, still = _mismatches(before, after, dx, dy)
            if shifted < SETTINGS.scroll_residue * still and still - 4 * shifted > gain:
                best, gain = (dx, dy), still - 4 * shifted
    return best


def find_scroll(before: Frame, after: Frame) -> Vector:
    """How far the view has moved along an axis, or (0, 0)."""
    changed = before != after
    if np.count_nonzero(changed) < max(SETTINGS.least_scrolled * changed.size, 12):
        return 0, 0
    spans = (np.ptp(np.flatnonzero(changed.any(axis=1 - axis))) for axis in (0, 1))
    wide = all(2 * span >= side for span, side in zip(spans, changed.shape, strict=True))
    return _best_shift(before, after) if wide else (0, 0)


def overlap(shape: tuple[int, ...], dx: int, dy: int) -> tuple[slice, slice]:
    """The part of a view that is still shown once it has moved."""
    return np.s_[max(dy, 0) : shape[0] + min(dy, 0), max(dx, 0) : shape[1] + min(dx, 0)]


def updated_atlas(atlas: Ints, view: Frame, camera: Vector, other: Vector) -> Ints:
    """The atlas, with the pixels of a view that do not show once it has moved by `other`."""
    outside = np.ones(view.shape, bool)
    outside[overlap(view.shape, *other)] = False
    ys, xs = np.nonzero(outside)
    atlas = atlas.copy()
    atlas[(ys + camera[1]) % len(atlas), (xs + camera[0]) % len(atlas)] = view[outside]
    return atlas
