"""What the model is given, frames and actions."""

import operator
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

LONGEST_SIDE = 128
VALUES = 4096
"""Colours are numbered from 0 to one below this."""
BYTE = 256
"""The numbers of a plain grid stand for themselves while they are all from 0 to one below this."""
MOST_KEYS = 256
MOST_CHANNELS = 32
MILLIONTHS = 10**6
"""Laws hold a reward as a whole number of these."""

EDGE = -1
"""The colour of what lies beyond the frame."""
CLICK = -1
"""The key of an action that points at a pixel."""
NO_KEY = -2

type Frame = NDArray[np.uint16]
"""(height, width) colours."""

type Ints = NDArray[np.integer]
type Mask = NDArray[np.bool_]
type Vector = tuple[int, int]


class Immutable:
    """A value that never changes, so that a deep copy of whatever holds it can share it."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class Ending(IntEnum):
    """What a step does to the level."""

    NONE = 0
    WIN = 1
    LOSE = 2


class Action(NamedTuple):
    """A key, or `CLICK` and a pixel."""

    key: int
    x: int = -1
    y: int = -1


type AnyAction = int | Sequence[int]
"""A key's number, or a triple (number, x, y)."""


class GridSpec(NamedTuple):
    """What a world's observations do not say of themselves. Their size is read from each board."""

    click: int = 6
    """The number that makes a triple (number, x, y) a click. A plain integer is always a key."""
    names: tuple[str, ...] | None = None
    """The names of the values from 0 up. By default they are `COLOUR_NAMES` in a world whose
    actions are triples, and `value N` in any other."""

    def action(self, action: AnyAction, shape: tuple[int, ...]) -> Action:
        """A checked action, with the position kept only for a click."""
        if isinstance(action, Action):
            return action
        try:
            plain = np.ndim(action) == 0
            key, x, y = map(operator.index, cast(Any, (action, 0, 0) if plain else action))
        except (TypeError, ValueError):
            raise ValueError(
                f"An action is an integer, or three integers (number, x, y), not {action!r}."
            ) from None
        if key == self.click and not plain:
            return _click(x, y, shape)
        if not 0 <= key < MOST_KEYS:
            raise ValueError(f"Keys run from 0 to {MOST_KEYS - 1}, not {key}.")
        if key == 0 and not plain:
            raise ValueError("The action (0, x, y) starts a board again. Call reset(frame) for it.")
        return Action(key)


COLOUR_NAMES = (
    *("white", "silver", "grey", "slate", "charcoal", "black", "magenta", "pink"),
    *("red", "blue", "cyan", "yellow", "orange", "maroon", "green", "purple"),
)


def _click(x: int, y: int, shape: tuple[int, ...]) -> Action:
    height, width = shape
    if not (0 <= x < width and 0 <= y < height):
        raise ValueError(f"The click at ({x}, {y}) is off the {width} by {height} frame.")
    return Action(CLICK, x, y)


def set_of(values: Iterable[int]) -> int:
    """Colours or keys as a bit mask. Its lowest bit is for `EDGE`, or `CLICK`."""
    return sum({1 << value + 1 for value in values})


def members(bits: int) -> list[int]:
    """The inverse of `set_of`."""
    return [number - 1 for number in range(bits.bit_length()) if bits >> number & 1]
