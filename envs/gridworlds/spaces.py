"""What a grid is, and what RuleGym needs to know of Gymnasium's spaces."""

import operator
from collections.abc import Iterator, Mapping
from functools import reduce
from textwrap import shorten
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..errors import InputError

type Grid = NDArray[np.integer]
"""A grid of integers, (height, width) or (height, width, channels)."""
type Picture = NDArray[np.uint8]
"""A picture in red, green and blue, (height, width, 3)."""
type Entry = tuple[str | int, ...]
"""The keys that lead to one part of a `Dict` or a `Tuple`. A plain space has none."""

LONGEST_SIDE = 128
MOST_ACTIONS = 256
LARGEST_VALUE = 2**31 - 1

WRAPPERS = "gymnasium.wrappers"
OUR_WRAPPERS = "rulegym.envs.gridworlds"


class UnplayableError(InputError):
    """A world's actions or observations are not those of a grid world."""


def unplayable(kind: str, space: spaces.Space[Any], advice: str) -> UnplayableError:
    """The error for an action space or an observation space, with what to do about it."""
    return UnplayableError(f"Cannot play the {kind} space {shorten(str(space), 300)}. {advice}")


def differing(one: Grid, other: Grid) -> NDArray[np.bool_]:
    """Return a mask, (height, width), of the cells in which two grids differ in any channel."""
    return (one != other).reshape(*one.shape[:2], -1).any(axis=2)


def read_only(grid: Grid) -> Grid:
    """Make an array read-only, and return it."""
    grid.flags.writeable = False
    return grid


def entries_of(space: spaces.Space[Any], within: Entry = ()) -> Iterator[tuple[Entry, Any]]:
    """Each plain space inside a `Dict` or a `Tuple`, to any depth, with the keys to it."""
    if not isinstance(space, spaces.Dict | spaces.Tuple):
        yield within, space
        return
    parts = space.spaces
    entries = parts.items() if isinstance(parts, Mapping) else enumerate(parts)
    for key, inner in entries:
        yield from entries_of(inner, (*within, key))


def entry_in(observation: Any, entry: Entry) -> Any:
    """One part of an observation."""
    return reduce(operator.getitem, entry, observation)


def with_entry(observation: Any, entry: Entry, value: Any) -> Any:
    """A copy of an observation in which one part is replaced."""
    if not entry:
        return value
    key, inner = entry[0], with_entry(observation[entry[0]], entry[1:], value)
    if isinstance(key, str):
        return {**observation, key: inner}
    return (*observation[:key], inner, *observation[key + 1 :])


def is_numeric(space: spaces.Space[Any]) -> bool:
    """Whether a space holds one number, or an array of them."""
    kinds = spaces.Box | spaces.MultiBinary | spaces.MultiDiscrete | spaces.Discrete
    return isinstance(space, kinds)


def is_integer(space: spaces.Space[Any]) -> bool:
    """Whether a space holds integers or booleans."""
    return is_numeric(space) and np.dtype(space.dtype).kind in "iub"


def is_plane(space: spaces.Space[Any]) -> bool:
    """Whether a space holds arrays with the two or three axes of a grid or a picture."""
    return is_numeric(space) and len(space.shape or ()) in (2, 3)


def has_plane(space: spaces.Space[Any]) -> bool:
    """Whether some part of an observation may be a grid or a picture."""
    return any(is_plane(inner) for _, inner in entries_of(space))


def bounds_of(space: spaces.Space[Any]) -> tuple[int, int]:
    """The least and the greatest value that a numeric space allows, within 32 bits."""
    if isinstance(space, spaces.Box):
        low, high = float(space.low.min()), float(space.high.max())
    elif isinstance(space, spaces.MultiDiscrete):
        low, high = space.start.min(), (space.start + space.nvec).max() - 1
    elif isinstance(space, spaces.Discrete):
        low, high = space.start, space.start + space.n - 1
    else:
        low, high = 0, 1
    return int(max(low, -LARGEST_VALUE)), int(min(high, LARGEST_VALUE))


def actions_of(space: spaces.Space[Any]) -> range:
    """Return the actions of a `Discrete` space. Any other space is refused, with advice."""
    if isinstance(space, spaces.Discrete):
        if space.n <= MOST_ACTIONS:
            return range(int(space.start), int(space.start + space.n))
        advice = f"A grid world has at most {MOST_ACTIONS} actions. For ARC-AGI-3, use --games."
    elif isinstance(space, spaces.Box):
        advice = f"Actions must be Discrete. Try --wrapper '{WRAPPERS}:DiscretizeAction(bins=3)'."
    else:
        advice = (
            "Actions must be Discrete. Give --wrapper a gymnasium.ActionWrapper of your own, or a "
            f"function that applies {WRAPPERS}:TransformAction, to number them."
        )
    raise unplayable("action", space, advice)


def key_of(action: Any, actions: range) -> int:
    """Turn one of an environment's own actions into its number, counted from 0."""
    try:
        return actions.index(operator.index(action))
    except (TypeError, ValueError):
        raise InputError(
            f"An action must be one integer from {actions[0]} to {actions[-1]}, not {action!r}."
        ) from None
