"""The floor of every comparison."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...envs.arc3.actions import FIRST_CLICK


class RandomPlayer:
    """Draws one of the game's actions uniformly and, for a click, any pixel."""

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)

    def seed(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def reset(self, observation: Any, info: Mapping[str, Any]) -> None:
        """A random player has nothing to forget."""

    def act(self, observation: Any, info: Mapping[str, Any]) -> int:
        if step := info.get("grid_step"):
            return int(self._rng.choice(step.actions))
        mask = info["action_mask"]
        choices = [index for index in range(1, FIRST_CLICK + 1) if mask[index]]
        index = int(self._rng.choice(choices or [0]))
        return int(self._rng.integers(FIRST_CLICK, len(mask))) if index == FIRST_CLICK else index
