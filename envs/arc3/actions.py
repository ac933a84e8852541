"""ARC-AGI-3 actions, and their indices in the environment's `Discrete(4103)`."""

import operator
from collections.abc import Iterable
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

type Action = tuple[int, int, int]
"""An action as (ARC action number, x, y). Both coordinates are 0 unless it is a click."""

SIDE = 64
RESET: Action = (0, 0, 0)
CLICK = 6
KEYS = (0, 1, 2, 3, 4, 5, 7)
"""The ARC action numbers of the first indices: RESET, ACTION1 to ACTION5, and undo."""
FIRST_CLICK = len(KEYS)
ACTION_COUNT = FIRST_CLICK + SIDE * SIDE


def encode(action: Action) -> int:
    """The index of an action. A click that is off the board is refused."""
    number, x, y = map(operator.index, action)
    if number in KEYS:
        return KEYS.index(number)
    if number != CLICK:
        raise InputError(f"ARC action numbers run from 0 to 7, not {number}.")
    if not (0 <= x < SIDE and 0 <= y < SIDE):
        raise InputError(f"The click at ({x}, {y}) is off the {SIDE} by {SIDE} board.")
    return FIRST_CLICK + SIDE * y + x


def decode(index: SupportsIndex) -> Action:
    """The action at an index, in Python ints whatever kind of integer is given."""
    try:
        position = operator.index(index)
    except TypeError:
        raise InputError(
            f"An action must be one integer from 0 to {ACTION_COUNT - 1}, not {index!r}. "
            "rulegym.envs.arc3.actions.encode((number, x, y)) gives it."
        ) from None
    if not 0 <= position < ACTION_COUNT:
        raise InputError(f"Actions run from 0 to {ACTION_COUNT - 1}, not {position}.")
    if position < FIRST_CLICK:
        return KEYS[position], 0, 0
    y, x = divmod(position - FIRST_CLICK, SIDE)
    return CLICK, x, y


def mask_of(available: Iterable[int]) -> NDArray[np.bool_]:
    """Return a mask, (4103,), of the indices that these ARC action numbers allow.

    RESET is always allowed.
    """
    numbers = {0, *available}
    mask = np.full(ACTION_COUNT, CLICK in numbers)
    mask[:FIRST_CLICK] = [number in numbers for number in KEYS]
    return mask


def available_in(mask: NDArray[np.bool_] | NDArray[np.int8]) -> tuple[int, ...]:
    """The ARC action numbers that a (4103,) mask allows, in order and without RESET."""
    return tuple(number for number in range(1, 8) if mask[encode((number, 0, 0))])


def describe(action: Action) -> str:
    """The action's official name, with a click's position."""
    number, x, y = action
    if number == CLICK:
        return f"ACTION6 ({x}, {y})"
    return f"ACTION{number}" if number else "RESET"
