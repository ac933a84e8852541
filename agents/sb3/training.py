"""Train a policy with Stable-Baselines3, on settings that suit each seat."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecEnv, VecMonitor, VecNormalize

from .blueprints import Blueprint, WorldBlueprint
from .player import DQN_EXPLORATION

FIRST_TRAINING_SEED = 2**31
"""The first seed of training. SB3 would start from the small seeds on which agents are scored."""
REPORT_EVERY = 2048

PPO_PLAYER = {
    **{"n_steps": 32, "batch_size": 128, "n_epochs": 3},
    **{"gamma": 0.9, "gae_lambda": 0.8, "ent_coef": 0.01},
}
PPO_SPEAKER = {"n_steps": 4, "batch_size": 256, "n_epochs": 2, "ent_coef": 0.06}
DQN_PLAYER = {
    **{"buffer_size": 50_000, "learning_starts": 1000, "batch_size": 64, "train_freq": 1},
    **{"gamma": 0.9, "n_steps": 3, "target_update_interval": 1000},
    **{"exploration_fraction": 0.4, "exploration_final_eps": DQN_EXPLORATION},
}
WORLD_DISCOUNT = 0.95
"""The discount in grid worlds.

At 0.99, a small error in a value makes loitering look better than the goal.
"""
PPO_WORLD = {
    **{"n_steps": 128, "batch_size": 128, "n_epochs": 4},
    **{"gamma": WORLD_DISCOUNT, "gae_lambda": 0.9, "ent_coef": 0.02},
}
DQN_WORLD = DQN_PLAYER | {
    "gamma": WORLD_DISCOUNT,
    "target_update_interval": 500,
    "exploration_fraction": 0.2,
}
REPLAY_BYTES = 2**30


@dataclass(frozen=True)
class TrainingProgress:
    """The state of a training at one report.

    `reward` and `length` are means over the episodes that ended since the last report.
    """

    step: int
    policy: BasePolicy
    reward: float | None = None
    length: float | None = None


def train_policy(
    blueprint: Blueprint,
    environments: VecEnv,
    steps: int,
    learning_rate: float,
    seed: int,
    report: Callable[[TrainingProgress], None],
    start: TrainingProgress | None = None,
) -> BasePolicy:
    """Train up to at least `steps` steps. The learning rate falls linearly to a tenth.

    From a `start`, the policy, its optimiser and the schedules go on, in new episodes.
    """
    done = start.step if start else 0
    environments = VecMonitor(environments)
    if blueprint.seat == "world" and blueprint.algorithm != "dqn":
        # Rewards come at any scale, and large errors of value would swamp the shared network.
        environments = VecNormalize(environments, norm_obs=False, gamma=WORLD_DISCOUNT)
    model = blueprint.algorithm_class()(
        blueprint.policy_class(),
        environments,
        learning_rate=LinearSchedule(learning_rate, learning_rate / 10, end_fraction=1),
        policy_kwargs=blueprint.policy_kwargs(),
        seed=(seed + done) % 2**32,
        **_options(blueprint),
    )
    model.set_logger(Logger(folder=None, output_formats=[]))
    environments.seed(FIRST_TRAINING_SEED + environments.num_envs * seed + done)
    if start:
        model.policy.load_state_dict(start.policy.state_dict())
        model.policy.optimizer.load_state_dict(start.policy.optimizer.state_dict())
        model.num_timesteps = done
        if blueprint.algorithm == "dqn":
            model.learning_starts += done  # The replay buffer, too large to save, fills again.
    try:
        if done < steps:
            model.learn(steps - done, _Reporter(report, done), reset_num_timesteps=False)
    finally:
        environments.close()
    return model.policy


def _options(blueprint: Blueprint) -> dict[str, Any]:
    if not isinstance(blueprint, WorldBlueprint):
        on_policy = PPO_SPEAKER if blueprint.seat == "speaker" else PPO_PLAYER
        return DQN_PLAYER if blueprint.algorithm == "dqn" else on_policy
    # The work of a GPU would be missing from the CPU time that agents are compared by.
    if blueprint.algorithm != "dqn":
        return PPO_WORLD | {"device": "cpu"}
    transition_bytes = 2 * np.dtype(np.int32).itemsize * blueprint.canvas.values
    transitions = min(DQN_WORLD["buffer_size"], REPLAY_BYTES // transition_bytes)
    return DQN_WORLD | {"device": "cpu", "buffer_size": transitions}


class _Reporter(BaseCallback):
    def __init__(self, report: Callable[[TrainingProgress], None], reported: int) -> None:
        super().__init__()
        self._report = report
        self._episodes: list[tuple[float, int]] = []
        self._reported = reported

    def _on_step(self) -> bool:
        ended = (info["episode"] for info in self.locals["infos"] if "episode" in info)
        self._episodes += [(episode["r"], episode["l"]) for episode in ended]
        return True

    def _on_rollout_start(self) -> None:
        if self.model.num_timesteps >= self._reported + REPORT_EVERY:
            self._send()

    def _on_training_end(self) -> None:
        self._send()

    def _send(self) -> None:
        reward, length = np.mean(self._episodes, 0).tolist() if self._episodes else (None, None)
        self._episodes, self._reported = [], self.model.num_timesteps
        self._report(TrainingProgress(self._reported, self.model.policy, reward, length))
