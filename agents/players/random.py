"""The floor of every comparison."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, Self

import numpy as np

from ...envs.arc3.actions import FIRST_CLICK
from .saved import Folder, SavedPlayer, write_player


class RandomPlayer:
    """Draws one of the allowed actions uniformly and, for a click, any pixel."""

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)

    def seed(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def frozen(self) -> Self:
        """A copy. A random player never learns."""
        return deepcopy(self)

    def save(self, path: Folder) -> None:
        """Write a folder from which `load_player` makes a random player."""
        write_player(path, SavedPlayer(agent="random"))

    def restore(self, path: Folder) -> None:
        """There is nothing to read."""

    def reset(self, observation: Any, info: Mapping[str, Any]) -> None:
        """A random player has nothing to forget."""

    def act(self, observation: Any, info: Mapping[str, Any]) -> int:
        if step := info.get("grid_step"):
            return int(step.actions[self._rng.choice(step.allowed)])
        mask = info["action_mask"]
        choices = [index for index in range(1, FIRST_CLICK + 1) if mask[index]]
        index = int(self._rng.choice(choices or [0]))
        return int(self._rng.integers(FIRST_CLICK, len(mask))) if index == FIRST_CLICK else index
