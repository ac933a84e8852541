"""A theory as a Gymnasium environment, in which a policy can train with no real step."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from .arc3.actions import ACTION_COUNT, RESET, SIDE, decode
from .arc3.steps import COLOURS
from .errors import InputError, unknown_name
from .gridworlds.spaces import Grid, Layout, actions_of, key_of
from .loading import load
from .options import known_options
from .palette import CELL_PALETTE, shades

PICTURE_SIDE = 512


class ImaginedEnv(gymnasium.Env[Any, SupportsIndex]):
    """Steps by a theory's laws. Each episode begins on one of `starts`, drawn at random.

    A win terminates and pays `win_reward`, a loss terminates, and other rewards are the laws'.
    `info["guess"]` is true of a step that the theory is unsure of.

    Args:
        model: A `SymbolicWorldModel` that has learned, or a `Theory`. It is left as it is.
        starts: A first observation, or a list of them. By default those that the model has met.
        like: The real environment, whose spaces this one takes. It is never stepped or reset.
            Entries of a `Dict` other than the grid stay as they were at the start.
        actions: How many actions there are, if neither `like` nor the model tells.
        max_steps: The steps after which an episode is truncated.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        model: Any,
        starts: Any = None,
        *,
        like: gymnasium.Env[Any, Any] | None = None,
        actions: int | None = None,
        max_steps: int = 500,
        win_reward: float = 1.0,
        render_mode: str | None = None,
    ) -> None:
        if render_mode is not None and render_mode not in self.metadata["render_modes"]:
            raise unknown_name("render mode", render_mode, self.metadata["render_modes"])
        self.max_steps, self.win_reward, self.render_mode = max_steps, win_reward, render_mode
        self._has_record = hasattr(model, "imagine")
        self._model = _frozen(model)
        self._layout = Layout() if like is None else Layout.of(like)
        given = _listed(starts)
        grids = [self._grid(start) for start in given] or list(self._model.starts)
        if not grids:
            raise InputError("This theory has met no board. Pass a first observation as `starts`.")
        if like is None:
            grids = grids if given else [grid for grid in grids if grid.shape == grids[-1].shape]
            self.observation_space, self.action_space = _own_spaces(self._model, grids[0], actions)
        else:
            self.observation_space = deepcopy(like.observation_space)
            self.action_space = deepcopy(like.action_space)
        is_arc = self.action_space == spaces.Discrete(ACTION_COUNT)
        self._actions = None if is_arc else actions_of(self.action_space)
        self._starts = [self._first_state(grid) for grid in grids]
        self._others = [self._rest(start) for start in given or grids]
        self._state: Any = None
        self._level = self._steps = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """The option `level` picks one of the starts, counted from 0."""
        super().reset(seed=seed)
        levels = range(len(self._starts))
        level = known_options(options, "level").get("level", self.np_random.integers(len(levels)))
        if level not in levels:
            raise InputError(f"There are levels 0 to {levels[-1]}, and no level {level!r}.")
        self._level, self._state, self._steps = int(level), self._starts[level], 0
        return self._observation(), self._info(1.0, known=True)

    def step(self, action: SupportsIndex) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._state is None:
            raise ResetNeeded("Call reset() first.")
        chosen = decode(action) if self._actions is None else key_of(action, self._actions)
        self._steps += 1
        late = self._steps >= self.max_steps
        if chosen == RESET:
            self._state = self._starts[self._level]
            return self._observation(), 0.0, False, late, self._info(1.0, known=True)
        outcome = self._model.imagine(self._state, chosen)
        self._state, ended = outcome.state, outcome.ending.name != "NONE"
        reward = self.win_reward if outcome.ending.name == "WIN" else outcome.reward
        if not self._has_record:
            # No file says how well each situation was predicted, so only the laws' records count.
            least = min((law.confidence for law in outcome.laws), default=outcome.confidence)
            outcome = replace(outcome, confidence=least)
        info = self._info(outcome.confidence, outcome.known)
        return self._observation(), float(reward), ended, late and not ended, info

    def render(self) -> Any:
        if self.render_mode is None or self._state is None:
            return None
        picture = CELL_PALETTE[shades(self._model.write(self._state.frame))]
        scale = PICTURE_SIDE // max(picture.shape[:2])
        return picture.repeat(scale, axis=0).repeat(scale, axis=1)

    def _grid(self, start: Any) -> Grid:
        """A `Dict` observation's grid may be given alone."""
        if not isinstance(start, Mapping):
            return replace(self._layout, key=None).grid(start)
        if self._layout.key not in start:
            raise InputError(
                "For observations that are dicts, pass the real environment as `like`."
            )
        return self._layout.grid(start)

    def _first_state(self, grid: Grid) -> Any:
        shown = replace(self._layout, key=None).observation(grid, self._grid_space)
        if shown.shape != self._grid_space.shape:
            raise InputError(f"A start has the shape {shown.shape}, not {self._grid_space.shape}.")
        self._model.reset(grid)
        return self._model.state

    @property
    def _grid_space(self) -> spaces.Space[Any]:
        return self._layout.space(self.observation_space)

    def _rest(self, start: Any) -> dict[str, Any]:
        """What a `Dict` holds beside the grid. Where that was not given, any value of its space."""
        if self._layout.key is None:
            return {}
        if not isinstance(start, Mapping):
            (space := deepcopy(self.observation_space)).seed(0)
            start = space.sample()
        return {key: deepcopy(value) for key, value in start.items() if key != self._layout.key}

    def _observation(self) -> Any:
        grid, others = self._model.write(self._state.frame), deepcopy(self._others[self._level])
        return self._layout.observation(grid, self.observation_space, others)

    def _info(self, confidence: float, known: bool) -> dict[str, Any]:
        return {"level": self._level, "guess": not known, "confidence": float(confidence)}


def _frozen(model: Any) -> Any:
    if hasattr(model, "imagine"):
        return model.frozen()
    # It is loaded late, since no environment imports the world model.
    return load("rulegym.worldmodel:SymbolicWorldModel")(model).frozen()


def _listed(starts: Any) -> Sequence[Any]:
    if starts is None:
        return []
    several = isinstance(starts, list | tuple) and not (starts and isinstance(starts[0], list))
    return starts if several else [starts]


def _own_spaces(
    model: Any, grid: Grid, actions: int | None
) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    """The spaces that a model's experience suggests."""
    if model.theory.names is None and grid.shape == (SIDE, SIDE) and actions is None:
        return spaces.Box(0, COLOURS - 1, grid.shape, np.uint8), spaces.Discrete(ACTION_COUNT)
    if actions is None and not model.keys:
        raise InputError("Pass the real environment as `like`, or the number of `actions`.")
    dtype: Any = grid.dtype
    values = np.append(np.asarray(model.theory.cells, np.int64), [0, min(255, np.iinfo(dtype).max)])
    grids = spaces.Box(values.min(), values.max(), grid.shape, dtype)
    return grids, spaces.Discrete(actions or max(model.keys) + 1)
