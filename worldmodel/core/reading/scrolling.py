"""Notices that the view has moved, after which a picture has to be read afresh."""

import numpy as np

from ...grids import Ints
from .settings import Setting

LEAST_CHANGED = 0.07
"""The share of a picture that has to change before a scroll is looked for."""
MOST_LEFT = 0.4
"""A shift of the whole picture is a scroll if it leaves at most this share of the changes."""


def has_scrolled(before: Ints, after: Ints, setting: Setting) -> bool:
    """Whether a picture that has no lattice has shifted as a whole, along one axis."""
    if setting.lattice.pitch or before.ndim > 2:
        return False
    changed = np.mean(before != after)
    if changed < LEAST_CHANGED:
        return False
    for old, new in ((before, after), (after, before), (before.T, after.T), (after.T, before.T)):
        for far in range(1, len(old) * 2 // 3):
            is_alike = old[far:] == new[:-far]
            was_alike = old[far:] == new[far:]
            if np.mean(~is_alike) < MOST_LEFT * min(changed, np.mean(~was_alike)):
                return True
    return False
