"""The referential game's environments as native vectors, which make episodes in one batch."""

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from ..errors import InputError
from ..infos import with_masks
from ..options import known_options
from .environments import one_of
from .rendering import METADATA, Renderer
from .rounds import OPTIONS, BothSeats, ExecutorSeat, Seating, SpeakerSeat
from .spaces import Observation

VECTOR_METADATA = METADATA | {"autoreset_mode": AutoresetMode.SAME_STEP}


class _RoundVectorEnv(VectorEnv[Observation, Any, NDArray[Any]]):
    """The base of the native vectors. All episodes end on one step, which deals the next ones too.

    Their scores are then in `info["final_info"]`, as in Gymnasium's own same-step vectors.
    """

    metadata = VECTOR_METADATA
    seating: ClassVar[type[Seating]]

    def __init__(self, num_envs: int = 1, render_mode: str | None = None, **settings: Any) -> None:
        if num_envs < 1:
            raise InputError(f"A vector needs at least one environment, not {num_envs}.")
        self.num_envs, self.render_mode = num_envs, render_mode
        self._renderer = Renderer(render_mode)
        self.rounds = self.seating(**settings)
        self.single_observation_space = self.rounds.observations
        self.single_action_space = self.rounds.actions
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if isinstance(seed, Iterable):
            raise InputError("A native vector takes one seed. gym.make_vec takes one for each.")
        options = known_options(options, *OPTIONS, "reset_mask")
        if not np.all(options.pop("reset_mask", True)):
            raise InputError(
                "These environments all end on the same step, so they can only be reset together."
            )
        super().reset(seed=seed)
        self.rounds.deal(self.np_random, self.num_envs, **options)
        self._show()
        return self.rounds.observe(), {}

    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        self.rounds.act(actions)
        self._show()
        scores = self.rounds.scores()
        ended = np.full(self.num_envs, bool(scores))
        info: dict[str, Any] = {}
        if scores:
            last = self.rounds.observe()
            final = np.array([one_of(last, n) for n in range(self.num_envs)], object)
            info = with_masks({"final_obs": final, "final_info": with_masks(scores, ended)}, ended)
            self.rounds.deal(self.np_random, self.num_envs)
        rewards = np.array(scores.get(self.rounds.reward, ended), np.float64)
        return self.rounds.observe(), rewards, ended, np.zeros_like(ended), info

    def render(self) -> Any:
        """A picture or a text for each episode. The window shows the first."""
        if self.render_mode in (None, "human"):
            return self._show()
        return tuple(self._renderer.render(self.rounds.scene(n)) for n in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()

    def _show(self) -> None:
        if self.render_mode == "human":
            self._renderer.render(self.rounds.scene(0))


class ReferentialVectorEnv(_RoundVectorEnv):
    seating = BothSeats


class SpeakerVectorEnv(_RoundVectorEnv):
    seating = SpeakerSeat


class ExecutorVectorEnv(_RoundVectorEnv):
    seating = ExecutorSeat
