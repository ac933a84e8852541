"""What the model is given: frames and actions."""

import operator
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

SIDE = 64
COLOUR_COUNT = 16
EDGE = COLOUR_COUNT
"""The colour that a probe reads beyond the frame."""

INTERACT, CLICK, UNDO = 5, 6, 7
ACTIONS = range(1, 8)
HEADINGS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
"""The directions that ARC-AGI-3's interface gives its four arrow keys."""

type Frame = NDArray[np.uint8]
"""(64, 64) colours."""

type Ints = NDArray[np.integer]
type Mask = NDArray[np.bool_]

type Action = tuple[int, int, int]
"""ARC action number, x, y."""


def as_frame(frame: ArrayLike) -> Frame:
    """A checked copy of a frame that came from outside."""
    array = np.asarray(frame)
    if array.shape != (SIDE, SIDE):
        raise ValueError(f"A frame has shape (64, 64), not {array.shape}.")
    if array.dtype.kind not in "iu":
        raise ValueError(f"A frame holds integers, not {array.dtype}.")
    if array.min() < 0 or array.max() >= COLOUR_COUNT:
        raise ValueError(f"Colours run from 0 to 15; found {array.min()} to {array.max()}.")
    return np.array(array, dtype=np.uint8, order="C")


def as_action(action: Sequence[int]) -> Action:
    """A checked action, with the position kept only for a click."""
    try:
        number, x, y = map(operator.index, action)
    except (TypeError, ValueError):
        raise ValueError(f"An action is three integers (number, x, y), not {action!r}.") from None
    if number not in ACTIONS:
        raise ValueError(
            f"Actions run from 1 to 7, not {number}. After a RESET, call reset(frame)."
        )
    if number != CLICK:
        return number, 0, 0
    if not (0 <= x < SIDE and 0 <= y < SIDE):
        raise ValueError(f"The click at ({x}, {y}) is off the 64 by 64 frame.")
    return number, x, y


def on_frame(xs: Ints, ys: Ints, *others: Ints) -> tuple[Ints, ...]:
    """Pixels' xs, ys and any other columns, without those that lie off the frame."""
    inside = (xs | ys) & -SIDE == 0
    return tuple(column[inside] for column in (xs, ys, *others))


def places(xs: Ints, ys: Ints) -> Ints:
    """One number for each pixel, on the frame or off it, so that sets of them compare."""
    return ys * 1024 + xs


def digest(data: bytes) -> int:
    """A 31-bit fingerprint that is the same in every process and release."""
    return zlib.crc32(data) >> 1


def members(bits: int) -> list[int]:
    """The numbers in a set that is held as a bit mask."""
    return [number for number in range(bits.bit_length()) if bits >> number & 1]
