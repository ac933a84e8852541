"""Show grids of colours as one-hot numbers, or as pictures."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..errors import InputError
from ..palette import ARC3_PALETTE, GRID_PALETTE

SMALLEST_IMAGE = 36
"""The side that Stable-Baselines3's own CNN needs."""
PADDED_PALETTE = np.vstack([GRID_PALETTE, np.full((1, 3), 255, np.uint8)])


class _GridObservation(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Converts the observation if it is a grid, or else each grid in its `Dict`."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        inner = env.observation_space
        parts: dict[Any, Any] = dict(inner) if isinstance(inner, spaces.Dict) else {None: inner}
        self._colours = {key: int(s.high.max()) + 1 for key, s in parts.items() if _is_grid(s)}
        if not self._colours:
            raise InputError(f"{type(self).__name__} finds no grid of colours in {inner}.")
        for key, colours in self._colours.items():
            example = self._convert(np.zeros(parts[key].shape, np.uint8), colours)
            high = 255 if example.dtype == np.uint8 else 1
            parts[key] = spaces.Box(0, high, example.shape, example.dtype.type)
        self.observation_space = parts[None] if None in parts else spaces.Dict(parts)

    def observation(self, observation: Any) -> Any:
        if None in self._colours:
            return self._convert(observation, self._colours[None])
        return observation | {k: self._convert(observation[k], n) for k, n in self._colours.items()}

    def _convert(self, grids: NDArray[np.uint8], colours: int) -> NDArray[Any]:
        raise NotImplementedError


class OneHotObservation(_GridObservation, gymnasium.utils.RecordConstructorArgs):
    """A wrapper that turns a frame into a (16, 64, 64) image of 0 and 255.

    SB3 scales those values to 0 and 1.

    The referential game's grids are too small for images, and become flat vectors of 0.0 and 1.0.
    """

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)

    def _convert(self, grids: NDArray[np.uint8], colours: int) -> NDArray[Any]:
        planes = np.equal.outer(np.arange(colours, dtype=np.uint8), grids)
        if grids.shape[-1] < SMALLEST_IMAGE:
            return planes.ravel().astype(np.float32)
        return planes * np.uint8(255)


class RgbObservation(_GridObservation, gymnasium.utils.RecordConstructorArgs):
    """A wrapper that turns a frame into a (64, 64, 3) picture.

    The referential game's grids stand side by side, padding white, enlarged to 36 pixels or more.
    """

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)

    def _convert(self, grids: NDArray[np.uint8], colours: int) -> NDArray[Any]:
        palette = ARC3_PALETTE if colours == len(ARC3_PALETTE) else PADDED_PALETTE
        row = np.hstack(tuple(grids.reshape(-1, *grids.shape[-2:])))
        scale = math.ceil(SMALLEST_IMAGE / min(row.shape))
        return palette[row.repeat(scale, axis=0).repeat(scale, axis=1)]


def _is_grid(space: gymnasium.Space[Any]) -> bool:
    return (
        isinstance(space, spaces.Box)
        and len(space.shape) >= 2
        and space.dtype == np.uint8
        and space.high.max() < len(ARC3_PALETTE)
    )
