"""Decides whether a three-dimensional array has its channels first or last."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from scipy.special import xlogy

from ..spaces import OUR_WRAPPERS, unplayable

MOST_CHANNELS = 32
FEW_CHANNELS = 4
NARROWEST_BOARD = 3
CLEAR_BITS, CLEAR_RATIO = 12.0, 2.0
"""The margins by which an axis clearly holds the channels.

It must explain this many bits more than the other axis, and this many times as much.
"""


def has_channels_first(space: spaces.Space[Any], seen: NDArray[Any], named: int = 0) -> bool:
    """Weigh the evidence of a space, of an observation and of a number of `named` channels.

    A board that is read along the wrong axis gives wrong laws in silence, so a doubt is refused.
    """
    first, middle, last = seen.shape
    signs = [
        (first == named, last == named),
        (first <= MOST_CHANNELS, last <= MOST_CHANNELS),
        (_has_own_bounds(space, 0), _has_own_bounds(space, 2)),
        (_is_one_hot(seen, 0), _is_one_hot(seen, 2)),
        (first < NARROWEST_BOARD, last < NARROWEST_BOARD),
        _weigh_values_and_shape(seen),
    ]
    for for_first, for_last in signs:
        if for_first != for_last:
            return for_first
    raise unplayable(
        "observation",
        space,
        f"It may be {middle} by {last} cells with {first} channels, or {first} by {middle} with "
        f"{last}. Say which, with --wrapper {OUR_WRAPPERS}:ChannelsFirst or "
        f"{OUR_WRAPPERS}:ChannelsLast.",
    )


def _weigh_values_and_shape(seen: NDArray[Any]) -> tuple[bool, bool]:
    """Whether there is a case for channels first, and for channels last.

    Values alone can mislead, as where a board's rows are lanes, and so can a shape alone.
    """
    first, middle, last = seen.shape
    ahead, behind = _explained_bits(seen, 0), _explained_bits(seen, 2)
    for_first, for_last = _is_clearly_more(ahead, behind), _is_clearly_more(behind, ahead)
    for_first |= first <= FEW_CHANNELS < min(middle, last)
    for_last |= last <= FEW_CHANNELS < min(first, middle)
    # A square board counts where the values lean its way, and against clear values too.
    square_first = middle == last != first and (ahead >= behind or for_last)
    square_last = middle == first != last and (behind >= ahead or for_first)
    if not (for_first or for_last or square_first or square_last):
        return False, behind > ahead + CLEAR_BITS  # Gymnasium's convention needs less support.
    return for_first or square_first, for_last or square_last


def _slices(array: NDArray[Any], axis: int) -> NDArray[Any]:
    return np.moveaxis(array, axis, 0).reshape(array.shape[axis], -1)


def _has_own_bounds(space: spaces.Space[Any], axis: int) -> bool:
    """Whether the space allows other values at each place along this axis, and no other."""
    highs = getattr(space, "high", getattr(space, "nvec", None))
    if highs is None:
        return False
    slices = _slices(highs, axis)
    return bool((slices == slices[:, :1]).all() and (slices != slices[0]).any())


def _is_one_hot(seen: NDArray[Any], axis: int) -> bool:
    return seen.shape[axis] > 1 and bool((np.count_nonzero(seen, axis) == 1).all())


def _explained_bits(seen: NDArray[Any], axis: int) -> float:
    """The bits that are saved by coding each slice along an axis with frequencies of its own.

    Channels differ in what they hold, whereas one row of a board is much like another.
    """
    values = np.unique(seen, return_inverse=True)[1].reshape(seen.shape)
    apart = sum(_bits(part) for part in _slices(values, axis))
    return max(_bits(values.ravel()) - apart, 0.0)


def _bits(values: NDArray[np.intp]) -> float:
    """Return the bits that it takes to code values, after stating their frequencies."""
    counts = np.bincount(values)
    stated = (np.count_nonzero(counts) - 1) * np.log(len(values)) / 2
    return float(stated - xlogy(counts, counts / len(values)).sum()) / np.log(2)


def _is_clearly_more(bits: float, other: float) -> bool:
    return bits > max(other + CLEAR_BITS, other * CLEAR_RATIO)
