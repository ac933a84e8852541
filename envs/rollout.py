"""The one loop in which anything plays a game."""

from collections.abc import Callable, Iterator
from typing import Any

import gymnasium

from .games import as_game

type Policy = Callable[[Any, dict[str, Any]], Any]
"""A function from an observation and its `info` to an action."""


class Rollout:
    """An ARC-AGI-3 game or any grid world in play, with its latest reply."""

    observation: Any
    info: dict[str, Any]
    terminated: bool

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        self.env, self.game = as_game(env)

    def reset(self, seed: int, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        self.observation, self.info = self.env.reset(seed=seed, options=options)
        self.terminated = False
        return self.observation, self.info

    def step(self, action: Any) -> float:
        """Take an action, and return its reward."""
        self.observation, reward, self.terminated, _, self.info = self.env.step(action)
        return float(reward)

    def run(self, policy: Policy, actions: int) -> Iterator[float]:
        """Play up to `actions` actions of a policy, and yield the reward of each.

        The caller decides which endings stop it.
        """
        for _ in range(actions):
            yield self.step(policy(self.observation, self.info))
