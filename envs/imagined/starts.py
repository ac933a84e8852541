"""Works out where imagined episodes begin, and which spaces they have."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from ..arc3.actions import ACTION_COUNT, SIDE
from ..arc3.steps import COLOURS
from ..errors import InputError
from ..gridworlds.imitation import Imitation
from ..gridworlds.readers.arrays import as_grid
from ..gridworlds.spaces import Grid


class Starts:
    """The first states of a frozen model's episodes. The other arguments are `ImaginedEnv`'s."""

    def __init__(
        self, model: Any, starts: Any, like: gymnasium.Env[Any, Any] | None, actions: int | None
    ) -> None:
        given, maps = _listed(starts, like), _maps_of(model)
        met = [state.view.astype(model.starts[-1].dtype) for state in maps] or [*model.starts]
        if not (given or met):
            raise InputError("This theory has met no board. Pass a first observation as `starts`.")
        self.imitation = None if like is None else Imitation(like, given, met)
        if self.imitation is None:
            grids = [*map(_bare_grid, given)] or [g for g in met if g.shape == met[-1].shape]
        else:
            grids = self.imitation.starts
        for grid in grids:
            if grid.shape != grids[0].shape:
                raise InputError(
                    f"All starts must have one shape, but one has {grid.shape} and another "
                    f"{grids[0].shape}."
                )
        self.states = maps if maps and not given else [_first_state(model, g) for g in grids]
        self.spaces = (
            self.imitation.spaces if self.imitation else _own_spaces(model, grids[0], actions)
        )
        """The observation space and the action space."""


def _maps_of(model: Any) -> list[Any]:
    """The first states of the boards that a model has mapped through a window. The latest is left
    out if there are others, since the model may have seen little of it."""
    maps = [state for state in model.openings if state.window]
    return maps[:-1] or maps


def _first_state(model: Any, grid: Grid) -> Any:
    model.reset(grid)
    return model.state


def _listed(starts: Any, like: gymnasium.Env[Any, Any] | None) -> Sequence[Any]:
    if starts is None:
        return []
    space = None if like is None else like.observation_space
    if isinstance(space, spaces.Tuple) and isinstance(starts, tuple) and starts in space:
        return [starts]
    several = isinstance(starts, list | tuple) and not (starts and isinstance(starts[0], list))
    return starts if several else [starts]


def _bare_grid(start: Any) -> Grid:
    if isinstance(start, Mapping):
        raise InputError("For observations that are dicts, pass the real environment as `like`.")
    return as_grid(start)


def _own_spaces(
    model: Any, grid: Grid, actions: int | None
) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    """The spaces that a model's experience suggests."""
    if model.theory.names is None and grid.shape == (SIDE, SIDE) and actions is None:
        return spaces.Box(0, COLOURS - 1, grid.shape, np.uint8), spaces.Discrete(ACTION_COUNT)
    if actions is None and not model.keys:
        raise InputError("Pass the real environment as `like`, or the number of `actions`.")
    dtype: Any = grid.dtype
    cells = np.asarray(model.state.level.catalogue.cells, np.int64)
    values = np.append(cells, [0, int(grid.min()), int(grid.max()), 255]).clip(
        max=np.iinfo(dtype).max
    )
    grids = spaces.Box(values.min(), values.max(), grid.shape, dtype)
    return grids, spaces.Discrete(actions or max(model.keys) + 1)
