"""Which spaces make a grid world, and where the grid lies in an observation."""

import operator
from dataclasses import dataclass
from textwrap import shorten
from typing import Any, Self

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..errors import InputError

type Grid = NDArray[np.integer]
"""(height, width), or (height, width, channels)."""

LONGEST_SIDE = 128
MOST_ACTIONS = 256
FEW_CHANNELS = 3
"""A last axis that is no longer than this holds channels, even where it equals the width."""

_WRAPPERS = "gymnasium.wrappers"


class ChannelsFirst(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Declares that a grid is (channels, height, width), where its shape suggests otherwise."""

    channels_first = True


class ChannelsLast(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Declares that a grid is (height, width, channels), where its shape suggests otherwise."""

    channels_first = False


@dataclass(frozen=True)
class Layout:
    """Where a world's observations hold their grid."""

    key: str | None = None
    """The grid's key in a `Dict`."""
    channels_first: bool = False

    @classmethod
    def of(cls, env: gymnasium.Env[Any, Any]) -> Self:
        """The layout of an environment, which may declare `channels_first`."""
        declares = env.has_wrapper_attr("channels_first")
        declared = bool(env.get_wrapper_attr("channels_first")) if declares else None
        return cls.of_space(env.observation_space, declared)

    @classmethod
    def of_space(cls, space: spaces.Space[Any], channels_first: bool | None = None) -> Self:
        """The layout of an observation space. One with no grid gets a message on what to do."""
        key = _grid_key(space) if isinstance(space, spaces.Dict) else None
        inner = space[key] if isinstance(space, spaces.Dict) and key is not None else space
        if not _is_grid(inner):
            raise _refusal("observation", space, _observation_advice(inner))
        shape = inner.shape or ()
        first = len(shape) == 3 and (
            _looks_first(shape) if channels_first is None else channels_first
        )
        if max(shape[1:] if first else shape[:2]) > LONGEST_SIDE:
            raise _refusal(
                "observation",
                space,
                f"A grid has at most {LONGEST_SIDE} cells a side. If these are pixels, use the "
                "environment's own wrapper or option for symbolic observations.",
            )
        return cls(key, first)

    def space(self, whole: Any) -> spaces.Space[Any]:
        """The grid's own part of an observation space."""
        return whole if self.key is None else whole[self.key]

    def grid(self, observation: Any) -> Grid:
        """A read-only copy of an observation's grid, with any channels last."""
        seen = np.asarray(observation if self.key is None else observation[self.key])
        if seen.ndim not in (2, 3) or (seen.dtype.kind not in "iub" and (seen % 1).any()):
            raise InputError(
                f"The environment gave an observation of shape {seen.shape} and type "
                f"{seen.dtype}, which is not the grid of integers that its space promises."
            )
        dtype = {"b": np.uint8, "f": np.int64}.get(seen.dtype.kind, seen.dtype)
        grid = np.array(np.moveaxis(seen, 0, -1) if self.channels_first else seen, dtype, order="C")
        grid.flags.writeable = False
        return grid

    def observation(self, grid: Grid, space: spaces.Space[Any], others: Any = None) -> Any:
        """The inverse of `grid`. The other entries of a `Dict` are those of `others`."""
        turned = np.moveaxis(grid, -1, 0) if self.channels_first else grid
        array = np.array(turned, self.space(space).dtype, order="C")
        return array if self.key is None else {**(others or {}), self.key: array}


def differing(one: Grid, other: Grid) -> NDArray[np.bool_]:
    """(height, width): the cells in which two grids differ, in any channel."""
    return (one != other).reshape(*one.shape[:2], -1).any(axis=2)


def bounds_of(space: spaces.Space[Any]) -> tuple[int, int]:
    """The least and the greatest value that a grid's space allows."""
    if isinstance(space, spaces.Box):
        return int(space.low.min()), int(space.high.max())
    if isinstance(space, spaces.MultiDiscrete):
        return int(space.start.min()), int((space.start + space.nvec).max()) - 1
    return 0, 1


def actions_of(space: spaces.Space[Any]) -> range:
    """The actions of a `Discrete`. Any other space gets a message on what to do."""
    if isinstance(space, spaces.Discrete):
        if space.n <= MOST_ACTIONS:
            return range(int(space.start), int(space.start + space.n))
        advice = f"A grid world has at most {MOST_ACTIONS} actions. For ARC-AGI-3, use --games."
    elif isinstance(space, spaces.Box):
        advice = f"Actions must be Discrete. Try --wrapper '{_WRAPPERS}:DiscretizeAction(bins=3)'."
    else:
        advice = (
            "Actions must be Discrete. Give --wrapper a gymnasium.ActionWrapper of your own, or a "
            f"function that applies {_WRAPPERS}:TransformAction, to number them."
        )
    raise _refusal("action", space, advice)


def key_of(action: Any, actions: range) -> int:
    """An action of an environment's own, counted from 0."""
    try:
        return actions.index(operator.index(action))
    except (TypeError, ValueError):
        raise InputError(
            f"An action is one integer from {actions[0]} to {actions[-1]}, not {action!r}."
        ) from None


def _is_array(space: spaces.Space[Any]) -> bool:
    return isinstance(space, spaces.Box | spaces.MultiBinary | spaces.MultiDiscrete)


def _is_plane(space: spaces.Space[Any]) -> bool:
    return _is_array(space) and len(space.shape or ()) in (2, 3)


def _is_grid(space: spaces.Space[Any]) -> bool:
    return _is_plane(space) and np.dtype(space.dtype).kind in "iub"


def _grid_key(space: spaces.Dict) -> str | None:
    """The key of the one grid, or else of an entry that a wrapper could make one."""
    grids = [key for key, inner in space.spaces.items() if _is_grid(inner)]
    if len(grids) > 1:
        raise _refusal(
            "observation",
            space,
            f"It holds several grids: {', '.join(grids)}. Keep one, with --wrapper "
            f"""'{_WRAPPERS}:FilterObservation(filter_keys=["{grids[0]}"])'.""",
        )
    return next(iter(grids), None)


def _looks_first(shape: tuple[int, ...]) -> bool:
    """Channels are few; or else the board is square; or else they are the shorter end."""
    first, middle, last = shape
    if last <= min(first, FEW_CHANNELS) or first == middle != last:
        return False
    return first != last and (middle == last or first < last)


def _observation_advice(space: spaces.Space[Any]) -> str:
    reshape = f"--wrapper '{_WRAPPERS}:ReshapeObservation(shape=(HEIGHT, WIDTH))'"
    if _is_plane(space):
        wrapper = f'{_WRAPPERS}:DtypeObservation(dtype="int64")'
        hint = f"If its values are whole, add --wrapper '{wrapper}'."
    elif isinstance(space, spaces.Discrete):
        hint = f"If it numbers cells, add --wrapper {_WRAPPERS}:FlattenObservation {reshape}."
    elif isinstance(space, spaces.Box) and np.dtype(space.dtype).kind in "iub":
        hint = f"If it is a grid in another shape, add {reshape}."
    else:
        hint = (
            "Give --wrapper a gymnasium.ObservationWrapper of your own, or a function that applies "
            f"{_WRAPPERS}:TransformObservation, to draw one."
        )
    return f"It must be a grid of integers, with or without channels, alone or in a Dict. {hint}"


def _refusal(kind: str, space: spaces.Space[Any], advice: str) -> InputError:
    return InputError(f"Cannot play the {kind} space {shorten(str(space), 300)}. {advice}")
