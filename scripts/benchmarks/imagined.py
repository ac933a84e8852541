"""Real wins in MiniGrid of a PPO policy that has trained only in the player's theory.

python -m rulegym.scripts.benchmarks.imagined [--task DoorKey-5x5]
"""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

import gymnasium
import numpy as np
import torch
import typer
from gymnasium.wrappers import TransformObservation
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv

from ...agents.players import load_player
from ...envs import ImaginedEnv
from ...envs.gridworlds import World
from ...eval.players import play
from ...eval.runs.tables import print_table

STARTS = 100
"""How many first observations the imagined environment is given."""
TEST_EPISODES = 100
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
"""PPO's settings: few passes at a high rate, with a bonus for entropy, as rewards are rare."""


def one_hot(env: Any) -> gymnasium.Env[Any, Any]:
    """Make observations one-hot, since a network would read the numbers of objects as amounts."""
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


def real_wins(policy: PPO, world: World, seed: int) -> int:
    """The wins in the test episodes, with actions drawn from the policy."""
    with closing(DummyVecEnv([lambda: Monitor(one_hot(world.make()))])) as env:
        env.seed(seed)
        returns, _ = evaluate_policy(policy, env, TEST_EPISODES, False, return_episode_rewards=True)
    return int(np.count_nonzero(returns))


def main(
    task: str = "DoorKey-5x5", seed: int = 0, learning: int = 1000, steps: int = 50_000
) -> None:
    """Train PPO in a player's theory, and test it.

    The player's are the only real steps before that.
    """
    world = World(f"minigrid:MiniGrid-{task}-v0", wrappers=("minigrid.wrappers:FullyObsWrapper",))
    player = load_player("worldmodel", seed)
    with closing(world.make()) as real:
        play(real, player, learning, seed)
        starts = [real.reset()[0] for _ in range(STARTS)]
        limit = real.get_wrapper_attr("max_steps")
        policy = new_ppo(
            partial(ImaginedEnv, player.model, starts, like=real, max_steps=limit), seed
        )
    untrained = real_wins(policy, world, seed + 1)
    policy.learn(steps, callback=lambda *_: policy.num_timesteps < steps)
    row = {
        "real steps": learning,
        "imagined steps": steps,
        "untrained wins": untrained,
        "trained wins": real_wins(policy, world, seed + 1),
        "of": TEST_EPISODES,
    }
    print_table({task: row}, title="PPO in ImaginedEnv", label="task")


if __name__ == "__main__":
    typer.run(main)
