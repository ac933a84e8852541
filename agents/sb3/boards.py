"""How a policy sees any grid world: as one row of numbers, with the cells and then the mask.

SB3 needs observations of one shape, and turns them into 32-bit floats. So each board is laid on a
canvas, and each value becomes a category: a number that is small enough to survive as a float.
"""

import math
from collections.abc import Callable, Collection
from typing import Any, Self

import gymnasium
import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from pydantic import Field
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from ...envs.errors import InputError
from ...envs.gridworlds import GridStep, GridWorld
from ..settings import StrictSettings

TABLE_ROWS = 1021, 1031
"""The sizes of two tables, in which a category is looked up by its remainders.

Both are prime, so no two categories share both rows.
"""
CATEGORIES = math.prod(TABLE_ROWS)
OFF_THE_BOARD = CATEGORIES // 2
MOST_VALUES = 2**19
"""The most values on a canvas, over all its channels."""
MOST_ACTIONS = 2**16
MOST_PLACES = 144
"""The most cells of the network's last map. A larger map is halved until it fits."""
MOST_FEATURES = 512
GROWTH = 1.25


class LargerBoardError(InputError):
    """A board does not fit a policy's canvas."""

    def __init__(self, canvas: "PolicyCanvas", height: int, width: int) -> None:
        super().__init__(
            f"The policy takes boards of up to {canvas.height}×{canvas.width} cells, and this "
            f"world has one of {height}×{width}. Train one in this world."
        )
        self._canvas, self._board = canvas, {"height": height, "width": width}

    def larger_canvas(self) -> "PolicyCanvas":
        """Return a canvas that fits the board, with room to spare in case boards keep growing."""
        sizes = self._canvas.model_dump()
        for side, needed in self._board.items():
            if needed > sizes[side]:
                sizes[side] = max(needed, math.ceil(GROWTH * sizes[side]))
        return PolicyCanvas(**sizes)


class PolicyCanvas(StrictSettings):
    """The largest board that a policy takes, with the world's numbers of channels and actions."""

    height: int = Field(ge=1)
    width: int = Field(ge=1)
    channels: int = Field(ge=1)
    actions: int = Field(ge=1, le=MOST_ACTIONS)

    @classmethod
    def around(cls, step: GridStep) -> Self:
        """The canvas that the step's board fills."""
        height, width, channels = np.atleast_3d(step.frame).shape
        return cls(height=height, width=width, channels=channels, actions=len(step.actions))

    @property
    def values(self) -> int:
        return self.height * self.width * self.channels

    def check(self, step: GridStep) -> None:
        """Refuse a world with other actions, other channels or a larger board."""
        if len(step.actions) != self.actions:
            raise InputError(
                f"The policy has {self.actions} actions, and this world has {len(step.actions)}. "
                "Train one in this world."
            )
        self.observe(step.frame, step.allowed)

    def spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        """Return the spaces of observations and of actions."""
        if self.values > MOST_VALUES:
            raise InputError(
                f"A policy takes boards of up to {MOST_VALUES:,} values, and {self.height}×"
                f"{self.width} cells with {self.channels} channels have {self.values:,}."
            )
        row = spaces.Box(0, CATEGORIES - 1, (self.values + self.actions,), np.int32)
        return row, spaces.Discrete(self.actions)

    def observe(self, grid: NDArray[np.integer], allowed: Collection[int]) -> NDArray[np.int32]:
        """Encode a grid as a policy's observation: its categories, and then the mask of actions."""
        height, width, channels = np.atleast_3d(grid).shape
        if channels != self.channels:
            raise InputError(
                f"The policy takes cells of {self.channels} channels, and this world's have "
                f"{channels}. Give the --env and --wrapper that it was trained with."
            )
        if height > self.height or width > self.width:
            raise LargerBoardError(self, height, width)
        cells = np.full((self.height, self.width, channels), OFF_THE_BOARD, np.int32)
        numbered = np.atleast_3d(grid).astype(np.int64) * channels + np.arange(channels)
        cells[:height, :width] = numbered % CATEGORIES
        mask = np.zeros(self.actions, np.int32)
        mask[list(allowed)] = 1
        return np.concatenate([cells.ravel(), mask])


class CanvasEnv(gymnasium.Env[Any, Any]):
    """A grid world as SB3 expects it: episodes that end, on a canvas, with actions from 0.

    `watch` is told of every step.
    """

    def __init__(
        self, world: GridWorld, canvas: PolicyCanvas, watch: Callable[[GridStep], None]
    ) -> None:
        self.world, self.canvas, self.watch = world, canvas, watch
        self.observation_space, self.action_space = canvas.spaces()
        self._next_has_begun = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or not self._next_has_begun:
            self.world.reset(seed=seed)
            self.canvas.check(self.world.last_step)
            self.watch(self.world.last_step)
        self._next_has_begun = False
        return self.canvas.observe(self.world.last_step.frame, self.world.last_step.allowed), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        before = self.world.last_step
        self.world.step(before.actions[action])
        self.watch(step := self.world.last_step)
        self._next_has_begun = step.terminated or step.truncated
        # The mask then belongs to the next episode, and the one before is the nearest there is.
        allowed = before.allowed if self._next_has_begun else step.allowed
        observation = self.canvas.observe(step.frames[0], allowed)
        return observation, step.reward, step.terminated, step.truncated, {}

    def action_masks(self) -> NDArray[np.bool_]:
        mask = np.zeros(self.canvas.actions, bool)
        mask[list(self.world.last_step.allowed)] = True
        return mask

    def close(self) -> None:
        self.world.close()


class BoardExtractor(BaseFeaturesExtractor):
    """A small convolutional network for what `PolicyCanvas.observe` gives.

    A cell is the sum of its categories' embeddings. Two 3 by 3 convolutions follow, and as many
    of stride 2 as a large board needs. One dense layer reads the whole map.
    """

    def __init__(
        self, observation_space: gymnasium.Space, canvas: PolicyCanvas, width: int
    ) -> None:
        super().__init__(observation_space, features_dim=min(8 * width, MOST_FEATURES))
        self.canvas = canvas
        self.tables = nn.ModuleList(nn.EmbeddingBag(rows, width, mode="sum") for rows in TABLE_ROWS)
        for weights in self.tables.parameters():
            nn.init.normal_(weights, std=0.5)
            # The value 0 starts as nothing, or many empty channels would drown a full one.
            nn.init.zeros_(weights[: canvas.channels])
        strides, rows, columns = [1, 1], canvas.height, canvas.width
        while rows * columns > MOST_PLACES:
            strides, rows, columns = [*strides, 2], math.ceil(rows / 2), math.ceil(columns / 2)
        self.layers = nn.Sequential()
        for stride in strides:
            self.layers.extend([nn.Conv2d(width, width, 3, stride, padding=1), nn.ReLU()])
        dense = nn.Linear(width * rows * columns, self.features_dim)
        self.layers.extend([nn.Flatten(), dense, nn.LayerNorm(self.features_dim), nn.ReLU()])

    def forward(self, observations: Tensor) -> Tensor:
        """Turn observations (N, values + actions) into features (N, features_dim)."""
        canvas = self.canvas
        cells = observations[:, : canvas.values].int().reshape(-1, canvas.channels)
        first, second = (t(cells % rows) for t, rows in zip(self.tables, TABLE_ROWS, strict=True))
        board = (first + second).unflatten(0, (-1, canvas.height, canvas.width))
        return self.layers(torch.movedim(board, 3, 1))
