"""A theory as a Gymnasium environment, in which a policy can train with no real step."""

from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from .arc3.actions import ACTION_COUNT, RESET, SIDE, decode
from .arc3.steps import COLOURS
from .errors import InputError, check_render_mode
from .gridworlds.imitation import Imitation
from .gridworlds.readers.arrays import as_grid
from .gridworlds.spaces import Grid, actions_of, key_of
from .loading import load
from .options import known_options
from .palette import CELL_PALETTE, shades

PICTURE_SIDE = 512


class ImaginedEnv(gymnasium.Env[Any, SupportsIndex]):
    """Steps by a theory's laws. Each episode begins on one of `starts`, drawn at random.

    A win or a loss terminates, and rewards are the laws'. A win that no law pays for earns 1.
    `info["guess"]` is true of a step that the theory is unsure of.

    Args:
        model: A `SymbolicWorldModel` that has learned, or a `Theory`. It is left as it is.
        starts: A first observation, or a list of them. By default those that the model has met.
            A world that is read from text shows no board in its observations, so give its grids.
        like: The real environment, whose spaces this one takes. It is never stepped or reset.
            Entries of a `Dict` that are no part of the grid stay as they were at the start. For a
            world that is read from text or from a picture, the observations are the grids.
        actions: How many actions there are, if neither `like` nor the model tells.
        max_steps: The steps after which an episode is truncated.
        win_reward: What every win pays, whatever the laws say.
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
        win_reward: float | None = None,
        render_mode: str | None = None,
    ) -> None:
        check_render_mode(render_mode, self.metadata["render_modes"])
        self.max_steps, self.win_reward, self.render_mode = max_steps, win_reward, render_mode
        self._has_record = hasattr(model, "imagine")
        self._model = _frozen(model)
        given, met = _listed(starts, like), list(self._model.starts)
        if not (given or met):
            raise InputError("This theory has met no board. Pass a first observation as `starts`.")
        self._imitation = None if like is None else Imitation(like, given, met)
        if self._imitation is None:
            grids = [*map(_bare_grid, given)] or [g for g in met if g.shape == met[-1].shape]
            self.observation_space, self.action_space = _own_spaces(self._model, grids[0], actions)
        else:
            grids = self._imitation.starts
            self.observation_space, self.action_space = self._imitation.spaces
        for grid in grids:
            if grid.shape != grids[0].shape:
                raise InputError(f"A start has the shape {grid.shape}, not {grids[0].shape}.")
        is_arc = self.action_space == spaces.Discrete(ACTION_COUNT)
        self._actions = None if is_arc else actions_of(self.action_space)
        self._dtype = grids[0].dtype
        self._starts = [self._first_state(grid) for grid in grids]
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
        reward = outcome.reward
        if outcome.ending.name == "WIN":
            reward = (reward or 1.0) if self.win_reward is None else self.win_reward
        info = self._info(outcome.confidence, outcome.known)
        if not self._has_record:
            # No file says how well each situation was predicted, so its laws are taken on trust.
            known = bool(outcome.laws)
            info = self._info(1.0 if known else outcome.confidence, known)
        return self._observation(), float(reward), ended, late and not ended, info

    def render(self) -> Any:
        if self.render_mode is None or self._state is None:
            return None
        picture = CELL_PALETTE[shades(self._state.grid)]
        scale = PICTURE_SIDE // max(picture.shape[:2])
        return picture.repeat(scale, axis=0).repeat(scale, axis=1)

    def _first_state(self, grid: Grid) -> Any:
        self._model.reset(grid)
        return self._model.state

    def _observation(self) -> Any:
        grid = self._state.grid.astype(self._dtype)
        if self._imitation is None:
            return grid.astype(self.observation_space.dtype)
        return self._imitation.observation(grid, self._level)

    def _info(self, confidence: float, known: bool) -> dict[str, Any]:
        return {"level": self._level, "guess": not known, "confidence": float(confidence)}


def _frozen(model: Any) -> Any:
    if hasattr(model, "imagine"):
        return model.frozen()
    # It is loaded late, since no environment imports the world model.
    return load("rulegym.worldmodel:SymbolicWorldModel")(model).frozen()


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
    model.reset(grid)
    cells = np.asarray(model.state.level.catalogue.cells, np.int64)
    values = np.append(cells, [0, int(grid.min()), int(grid.max()), 255]).clip(
        max=np.iinfo(dtype).max
    )
    grids = spaces.Box(values.min(), values.max(), grid.shape, dtype)
    return grids, spaces.Discrete(actions or max(model.keys) + 1)
