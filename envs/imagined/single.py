"""One imagined episode at a time."""

from typing import Any, SupportsIndex

import gymnasium
import numpy as np

from ..errors import check_render_mode
from ..options import known_options
from .episodes import METADATA, EpisodeSlots


class ImaginedEnv(gymnasium.Env[Any, SupportsIndex]):
    """Steps by a theory's laws. Each episode begins on one of `starts`, drawn at random.

    Chance is drawn from `np_random`. A win or a loss terminates, and rewards are the laws'. If no
    law speaks of rewards, a win earns 1. `info["guess"]` is true of a step that the theory is
    unsure of.

    Args:
        model: A `SymbolicWorldModel` that has learned, or a `Theory`. It is left as it is.
        starts: A first observation, or a list of them. By default those that the model has met or,
            under a partial view, the maps that it has made. A world that is read from text shows
            no board in its observations, so give its grids.
        like: The real environment, whose spaces this one takes. It is never stepped or reset.
            Entries of a `Dict` that are no part of the grid stay as they were at the start. For a
            world that is read from text or from a picture, the observations are the grids.
        actions: How many actions there are, if neither `like` nor the model tells.
        max_steps: The steps after which an episode is truncated. By default this is the time limit
            of `like`, or else 500.
        win_reward: What every win pays, whatever the laws say.
    """

    metadata = METADATA

    def __init__(
        self,
        model: Any,
        starts: Any = None,
        *,
        like: gymnasium.Env[Any, Any] | None = None,
        actions: int | None = None,
        max_steps: int | None = None,
        win_reward: float | None = None,
        render_mode: str | None = None,
    ) -> None:
        check_render_mode(render_mode, self.metadata["render_modes"])
        self._episodes = episodes = EpisodeSlots(
            1, model, starts, like, actions, max_steps, win_reward
        )
        self.observation_space = episodes.observation_space
        self.action_space, self.render_mode = episodes.action_space, render_mode

    @property
    def max_steps(self) -> int:
        """The steps after which an episode is truncated."""
        return self._episodes.max_steps

    @property
    def is_compiled(self) -> bool:
        """Whether steps run in compiled code, which is many times quicker than asking the model."""
        return self._episodes.is_compiled

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """The option `level` picks one of the starts, counted from 0."""
        super().reset(seed=seed)
        level = known_options(options, "level").get("level")
        self._episodes.begin(self._episodes.slots, self.np_random, level)
        return self._episodes.observation(0), self._info()

    def step(self, action: SupportsIndex) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        episodes, actions = self._episodes, np.empty(1, object)
        actions[0] = action
        episodes.step(episodes.slots, actions, self.np_random)
        rewards, terminated, truncated = episodes.results()
        told = rewards.item(), terminated.item(), truncated.item()
        return episodes.observation(0), *told, self._info()

    def render(self) -> Any:
        if self.render_mode is None or not self._episodes.has_begun:
            return None
        return self._episodes.picture(0)

    def _info(self) -> dict[str, Any]:
        return {name: values.item() for name, values in self._episodes.infos().items()}
