"""A grid world's episodes as the levels of one game, which goes on for as long as it is played."""

import math
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from ..errors import InputError
from ..outcomes import Outcome
from .spaces import Grid, Layout, actions_of, bounds_of, key_of


@dataclass(frozen=True, slots=True, eq=False)
class GridStep:
    """One action in a grid world, and its reply."""

    game_id: str
    actions: range
    """The world's own numbers for its actions."""
    bounds: tuple[int, int]
    """The least and the greatest value that its grids may hold."""
    frames: tuple[Grid, ...]
    """The grid that the action left and, if that ended the episode, the next one's first."""
    key: int | None = None
    """The action, counted from 0. It is None where play begins."""
    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False

    @property
    def frame(self) -> Grid:
        """The grid to act on next."""
        return self.frames[-1]

    @property
    def outcome(self) -> Outcome | None:
        """How the episode ended, if it did. To terminate with a positive reward is to win."""
        if self.terminated:
            return Outcome.WON if self.reward > 0 else Outcome.LOST
        return Outcome.TRUNCATED if self.truncated else None

    @property
    def reward_apart_from_win(self) -> float:
        """What laws of reward are to predict. A win's own pay often falls with the time taken."""
        return 0.0 if self.outcome is Outcome.WON else self.reward


class GridWorld(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Begins the next episode, with no seed, in the step that ends one, and so never ends itself.

    Observations, actions and rewards are the environment's own. `info` gains `levels_completed`,
    which counts wins, `outcome`, `grid_step`, an `action_mask` if it has none, and `final_obs`
    where an episode has ended.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], game_id: str | None = None) -> None:
        super().__init__(env)
        self.actions, self.layout = actions_of(env.action_space), Layout.of(env)
        spec = env.unwrapped.spec
        self.game_id = game_id or (spec.id if spec else type(env.unwrapped).__name__)
        self._step: GridStep | None = None
        self._wins = 0

    @property
    def last_step(self) -> GridStep:
        """The last action, with its reply."""
        if self._step is None:
            raise ResetNeeded("Call reset() first.")
        return self._step

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        bounds = bounds_of(self.layout.space(self.observation_space))
        self._step = GridStep(self.game_id, self.actions, bounds, (self.layout.grid(observation),))
        self._wins = 0
        return observation, self._told(info)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        before, key = self.last_step, key_of(action, self.actions)
        observation, reward, terminated, truncated, info = self.env.step(self.actions[key])
        if not math.isfinite(reward := float(reward)):
            raise InputError(f"The environment {self.game_id} gave the reward {reward}.")
        frames = (self.layout.grid(observation),)
        if terminated or truncated:
            # The environment may draw the next episode in the same buffer.
            final = {"final_obs": deepcopy(observation), "final_info": dict(info)}
            observation, info = self.env.reset()
            frames, info = (*frames, self.layout.grid(observation)), info | final
        flags = {"terminated": bool(terminated), "truncated": bool(truncated)}
        self._step = replace(before, frames=frames, key=key, reward=reward, **flags)
        self._wins += self._step.outcome is Outcome.WON
        return observation, reward, False, False, self._told(info)

    def _told(self, info: dict[str, Any]) -> dict[str, Any]:
        step, mask = self.last_step, np.ones(len(self.actions), np.int8)
        own = {"levels_completed": self._wins, "outcome": step.outcome, "grid_step": step}
        return {"action_mask": mask} | info | own
