"""Notices that a whole picture has shifted, which is the first sign of a window."""

import numpy as np

from ..grids import Ints

LEAST_CHANGED = 0.07
"""The share of a picture that has to change before a shift is looked for."""
MOST_LEFT = 0.4
"""A shift of the whole picture leaves at most this share of the changes unexplained."""


def _share_unlike(one: Ints, other: Ints) -> float:
    differs = one != other
    return float(np.mean(differs.any(axis=2) if differs.ndim == 3 else differs))


def has_shifted(before: Ints, after: Ints, distances: range) -> bool:
    """Whether a picture has shifted as a whole along one axis, by any of some distances."""
    changed = _share_unlike(before, after)
    if changed < LEAST_CHANGED:
        return False
    across = before.swapaxes(0, 1), after.swapaxes(0, 1)
    for old, new in ((before, after), (after, before), across, across[::-1]):
        for far in distances:
            if far >= len(old) * 2 // 3:
                break
            left = _share_unlike(old[far:], new[:-far])
            if left < MOST_LEFT * changed and left < MOST_LEFT * _share_unlike(
                old[far:], new[far:]
            ):
                return True
    return False
