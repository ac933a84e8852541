"""A grid world's episodes as the levels of one game, which goes on for as long as it is played."""

import math
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import RecordConstructorArgs

from ..errors import InputError
from ..outcomes import EpisodeOutcome, Judge
from .declarations import attribute, declarations_of, declared
from .names import Names
from .readers import Reader, check_observations, reader_for
from .spaces import Grid, Picture, UnplayableError, actions_of, key_of
from .tileset import Tileset


@dataclass(frozen=True, slots=True, eq=False)
class GridStep:
    """One action in a grid world, and its reply."""

    game_id: str
    actions: range
    """The world's own numbers for its actions."""
    bounds: tuple[int, int]
    """The least and the greatest value that its grids may hold."""
    frames: tuple[Grid, ...]
    """The grid after the action and, if that ended the episode, the next episode's first."""
    key: int | None = None
    """The action, counted from 0. It is None where play begins."""
    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False
    outcome: EpisodeOutcome | None = None
    """How the episode ended, if it did."""
    forbidden: tuple[int, ...] = ()
    """The actions that the world's mask rules out next, counted from 0."""
    names: Names = field(default_factory=Names)
    tiles: Tileset = field(default_factory=Tileset)
    """The pictures of the cells seen so far, if the world has a look of its own."""

    @property
    def frame(self) -> Grid:
        """The grid to act on next."""
        return self.frames[-1]

    @property
    def allowed(self) -> tuple[int, ...]:
        """The actions that may be taken next, counted from 0."""
        return tuple(key for key in range(len(self.actions)) if key not in self.forbidden)

    def _contents(self) -> list[Any]:
        grids = [(grid.shape, grid.dtype, grid.tobytes()) for grid in self.frames]
        return [grids if f.name == "frames" else getattr(self, f.name) for f in fields(self)]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GridStep) and self._contents() == other._contents()


class GridWorld(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """A wrapper that plays any grid world as one endless game.

    It reads each observation as a grid, and begins the next episode in the step that ends one.

    So it never ends itself, and only its first episode is seeded. Observations, actions and
    rewards are the environment's own. `info` gains `levels_completed`, which counts wins,
    `outcome`, `grid_step`, an `action_mask` if it has none, and `final_obs` and `final_info` where
    an episode has ended.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], game_id: str | None = None) -> None:
        RecordConstructorArgs.__init__(self, game_id=game_id)
        super().__init__(env)
        self.actions = actions_of(env.action_space)
        check_observations(env)
        spec = env.unwrapped.spec
        self.game_id = game_id or (spec.id if spec else type(env.unwrapped).__name__)
        self._reader: Reader | None = None
        self._step: GridStep | None = None
        self._named: tuple[Names | None, Names] = None, Names()
        """The reader's names when they were last looked at, and all of the world's names."""

    @property
    def last_step(self) -> GridStep:
        """The last action, with its reply."""
        if self._step is None:
            raise ResetNeeded("Call reset() first.")
        return self._step

    @property
    def reader(self) -> Reader:
        """The reader that turns observations into grids.

        The first observation decides which it is.
        """
        if self._reader is None:
            raise ResetNeeded("Call reset() first.")
        return self._reader

    def draw(self, grid: Grid) -> Picture | None:
        """Draw any grid of this world in the world's own style, if that is known."""
        return self._own_draw(grid) if self._own_draw else self.reader.draw(grid)

    @cached_property
    def _own_draw(self) -> Callable[[Grid], Picture] | None:
        """The world's own `draw_grid`, if it has one.

        It is cached because every step asks for it.
        """
        return declared(self.env, "draw_grid")

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._reader = self._reader or reader_for(self.env, observation)
        self._wins, self._judge = 0, Judge()
        grid = self._first_grid(observation)
        self._step = GridStep(self.game_id, self.actions, self._reader.bounds, (grid,))
        return observation, self._told(observation, info)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        before, key = self.last_step, key_of(action, self.actions)
        observation, reward, terminated, truncated, info = self.env.step(self.actions[key])
        if not math.isfinite(reward := float(reward)):
            raise InputError(f"A reward must be a finite number, but {self.game_id} gave {reward}.")
        frames = (self.reader.grid(observation),)
        if frames[0].shape != before.frame.shape:
            raise UnplayableError(
                f"The grid of {self.game_id} changed its shape from {before.frame.shape} to "
                f"{frames[0].shape} within an episode. Pad its observations to one shape."
            )
        success = None if info.get("is_success") is None else bool(info["is_success"])
        outcome = self._judge.outcome(reward, bool(terminated), bool(truncated), success)
        if outcome:
            # The environment may draw the next episode in the same buffer.
            final = {"final_obs": deepcopy(observation), "final_info": dict(info)}
            observation, info = self.env.reset()
            frames, info = (*frames, self._first_grid(observation)), info | final
        flags = {"terminated": bool(terminated), "truncated": bool(truncated), "outcome": outcome}
        self._step = replace(before, frames=frames, key=key, reward=reward, **flags)
        self._wins += outcome is EpisodeOutcome.WON
        return observation, reward, False, False, self._told(observation, info)

    def _first_grid(self, observation: Any) -> Grid:
        self.reader.begin()
        return self.reader.grid(observation)

    def _told(self, observation: Any, info: dict[str, Any]) -> dict[str, Any]:
        mask = self._mask(observation, info)
        forbidden = tuple(np.flatnonzero(mask == 0).tolist()) if mask.any() else ()
        tiles = self.last_step.tiles
        for grid in self.last_step.frames:
            tiles = tiles.with_cells_of(grid, self.draw)
        step = replace(self.last_step, forbidden=forbidden, names=self._names(), tiles=tiles)
        self._step = step
        own = {"levels_completed": self._wins, "outcome": step.outcome, "grid_step": step}
        return {"action_mask": mask} | info | own

    def _mask(self, observation: Any, info: dict[str, Any]) -> Grid:
        """Find the mask of allowed actions.

        Gymnasium has it in `info`, RLlib in the observation, and SB3 behind a method.
        """
        given: Any = info.get("action_mask")
        if given is None and isinstance(observation, Mapping):
            given = observation.get("action_mask")
        if given is None and callable(method := attribute(self.env, "action_masks")):
            given = method()
        if given is None:
            return np.ones(len(self.actions), np.int8)
        mask = np.asarray(given, bool)
        if mask.shape != (len(self.actions),):
            raise UnplayableError(
                f"The action mask of {self.game_id} has the shape {mask.shape}, and the world "
                f"has {len(self.actions)} actions. A wrapper of actions must change the mask too."
            )
        return mask.astype(np.int8)

    def _names(self) -> Names:
        read, names = self._named
        if read is not self.reader.names:
            read = self.reader.names
            names = declarations_of(self.env).names_for(
                read, len(self.actions), self.last_step.frame
            )
            self._named = read, names
        return names
