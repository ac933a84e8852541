"""The PPO baseline of `grid_worlds`: SB3's, on MiniGrid's full grid with each channel one-hot."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.wrappers import TransformObservation
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

from ...envs.gridworlds import World

VALUES = (11, 6, 4)
"""How many objects, colours, and states or directions MiniGrid has."""
ENVIRONMENTS = 8
SETTINGS: dict[str, Any] = {
    "n_steps": 128,
    "batch_size": 256,
    "n_epochs": 4,
    "learning_rate": 1e-3,
    "ent_coef": 0.01,
}
"""Few passes at a high rate, with a bonus for entropy, since rewards are rare."""


def one_hot(env: Any) -> gymnasium.Env[Any, Any]:
    """A network would read the numbers of objects and colours as amounts."""
    width, height, _ = env.observation_space["image"].shape
    size = width * height * sum(VALUES)
    offsets = np.arange(0, size, sum(VALUES))[:, None] + np.cumsum((0, *VALUES[:-1]))

    def encode(observation: dict[str, Any]) -> np.ndarray:
        code = np.zeros(size, np.float32)
        code[offsets + observation["image"].reshape(-1, len(VALUES))] = 1
        return code

    return TransformObservation(env, encode, gymnasium.spaces.Box(0, 1, (size,)))


def new_ppo(make: Callable[[], gymnasium.Env[Any, Any]], seed: int) -> PPO:
    torch.set_num_threads(1)
    envs = DummyVecEnv([lambda: one_hot(make())] * ENVIRONMENTS)
    return PPO("MlpPolicy", envs, seed=seed, device="cpu", **SETTINGS)


def real_wins(model: PPO, world: World, episodes: int, seed: int) -> int:
    """Wins in so many episodes, with actions drawn from the policy."""
    with closing(DummyVecEnv([lambda: Monitor(one_hot(world.make()))])) as env:
        env.seed(seed)
        returns, _ = evaluate_policy(model, env, episodes, False, return_episode_rewards=True)
    return int(np.count_nonzero(returns))


def train(
    model: PPO, steps: int, learned: Callable[[list[tuple[int, bool]]], bool] | None = None
) -> tuple[list[tuple[int, bool]], int]:
    """Train until `learned` says so. Return when each episode ended, if it won, and the steps."""
    endings: list[tuple[int, bool]] = []

    def goes_on(rollout: dict[str, Any], _: dict[str, Any]) -> bool:
        for reward in rollout["rewards"][rollout["dones"]]:
            endings.append((model.num_timesteps, bool(reward > 0)))
            if learned and learned(endings):
                return False
        return model.num_timesteps < steps

    model.learn(steps, callback=goes_on)
    return endings, model.num_timesteps
