"""DQN that keeps to the mask at the end of each observation. SB3 has masks only for PPO."""

from typing import Any, cast

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3 import DQN
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor

FORBIDDEN = -1e9
"""The value of a forbidden action. It is finite, since an ending multiplies it by 0."""


class MaskedQNetwork(QNetwork):
    """A Q-network in which a forbidden action is never the best, nor the target of an update."""

    def forward(self, obs: Any) -> Tensor:
        values = super().forward(obs)
        return values.masked_fill(obs[:, -values.shape[1] :] == 0, FORBIDDEN)


class MaskedDqnPolicy(DQNPolicy):
    def make_q_net(self) -> QNetwork:
        arguments = self._update_features_extractor(self.net_args, features_extractor=None)
        return MaskedQNetwork(**arguments).to(self.device)


class MaskedDqn(DQN):
    """DQN that explores among the allowed actions only."""

    policy_aliases = {"MlpPolicy": MaskedDqnPolicy}  # noqa: RUF012

    def _sample_action(
        self, learning_starts: int, action_noise: Any = None, n_envs: int = 1
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        observations, rng = cast(NDArray[Any], self._last_obs), self.action_space.np_random
        masks = observations[:, -cast(spaces.Discrete, self.action_space).n :]
        actions = np.where(masks, rng.random(masks.shape), -1).argmax(axis=1)
        if self.num_timesteps >= learning_starts:
            best, _ = self.policy.predict(observations, deterministic=True)
            actions = np.where(rng.random(n_envs) < self.exploration_rate, actions, best)
        return actions, actions
