"""Many imagined episodes at a time, as a native vector environment."""

from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..errors import InputError, check_render_mode
from ..infos import with_masks
from ..options import known_options
from .episodes import METADATA, EpisodeSlots

type Mask = NDArray[np.bool_]


class ImaginedVectorEnv(VectorEnv[Any, Any, NDArray[Any]]):
    """Many `ImaginedEnv`s that are stepped together. It takes that one's arguments too.

    One generator draws the starts and the chance of them all, so `reset` takes one seed.

    Args:
        num_envs: How many environments there are.
        autoreset_mode: When an episode that has ended gives way to the next. Stable-Baselines3
            needs the default, and Gymnasium's wrappers of observations need `"NextStep"`.
    """

    def __init__(
        self,
        model: Any,
        starts: Any = None,
        *,
        num_envs: int = 1,
        like: gymnasium.Env[Any, Any] | None = None,
        actions: int | None = None,
        max_steps: int | None = None,
        win_reward: float | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
    ) -> None:
        check_render_mode(render_mode, METADATA["render_modes"])
        if num_envs < 1:
            raise InputError(f"A vector needs at least one environment, not {num_envs}.")
        if autoreset_mode not in AutoresetMode:
            modes = ", ".join(repr(mode.value) for mode in AutoresetMode)
            raise InputError(f"`autoreset_mode` must be one of {modes}, not {autoreset_mode!r}.")
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.num_envs, self.render_mode = num_envs, render_mode
        self._episodes = EpisodeSlots(num_envs, model, starts, like, actions, max_steps, win_reward)
        self.single_observation_space = self._episodes.observation_space
        self.single_action_space = self._episodes.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._is_over = np.zeros(num_envs, bool)
        """The environments whose episodes have ended, and that have yet to be reset."""

    @property
    def max_steps(self) -> int:
        """The steps after which an episode is truncated."""
        return self._episodes.max_steps

    @property
    def is_compiled(self) -> bool:
        """Whether all environments are stepped in one compiled call, and not one by one."""
        return self._episodes.is_compiled

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """The option `level` picks one of the starts, and `reset_mask` some environments."""
        if isinstance(seed, Iterable):
            raise InputError("This vector takes one seed, and not one for each environment.")
        options, episodes = known_options(options, "level", "reset_mask"), self._episodes
        mask = np.asarray(options.get("reset_mask", self._all()))
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise InputError(f"`reset_mask` must be an array of {self.num_envs} booleans.")
        if not (episodes.has_begun or mask.all()):
            raise ResetNeeded("The first reset() must be of all environments.")
        super().reset(seed=seed)
        episodes.begin(episodes.slots[mask], self.np_random, options.get("level"))
        self._is_over[mask] = False
        return episodes.observations(), with_masks(episodes.infos(), mask)

    def step(self, actions: Any) -> tuple[Any, NDArray[Any], Mask, Mask, dict[str, Any]]:
        episodes, actions, was_over = self._episodes, np.asarray(actions), self._is_over
        if actions.shape != (self.num_envs,):
            raise InputError(
                f"Give one action for each of {self.num_envs} environments, "
                f"not an array of shape {actions.shape}."
            )
        if not was_over.any():
            episodes.step(episodes.slots, actions, self.np_random)
        elif self.autoreset_mode == AutoresetMode.DISABLED:
            raise ResetNeeded(f"Reset the environments {episodes.slots[was_over].tolist()} first.")
        else:
            episodes.step(episodes.slots[~was_over], actions[~was_over], self.np_random)
            episodes.begin(episodes.slots[was_over], self.np_random)
        rewards, terminated, truncated = episodes.results()
        self._is_over, final = terminated | truncated, {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and self._is_over.any():
            final = self._start_over()
        info = with_masks(episodes.infos(), self._all()) | final
        return episodes.observations(), rewards, terminated, truncated, info

    def _start_over(self) -> dict[str, Any]:
        """Reset the environments whose episodes have ended, and return their final `info`."""
        episodes, ended = self._episodes, self._is_over
        slots, last = episodes.slots[ended], np.full(self.num_envs, None, object)
        for slot in slots.tolist():
            last[slot] = episodes.observation(slot)
        final = {"final_obs": last, "final_info": with_masks(episodes.infos(), ended)}
        episodes.begin(slots, self.np_random)
        self._is_over = np.zeros_like(ended)
        return with_masks(final, ended)

    def render(self) -> Any:
        """A picture for each environment."""
        if self.render_mode is None or not self._episodes.has_begun:
            return None
        return tuple(map(self._episodes.picture, range(self.num_envs)))

    def _all(self) -> Mask:
        return np.ones(self.num_envs, bool)
