"""What each seat observes and does, as spaces that Stable-Baselines3 takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .grids import CLASSES, PAD, Canvases, widen

type Observation = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class GameSpaces:
    """The observation and action spaces of a game.

    Its views are batches of observations, with a first axis of N.
    """

    canvas: int
    demonstrations: int
    length: int
    vocabulary: int

    def speaker_observations(self) -> spaces.Dict:
        return spaces.Dict(demonstrations=self._grids(2 * self.demonstrations))

    def executor_observations(self) -> spaces.Dict:
        return spaces.Dict(message=self.messages(), query=self._grids())

    def messages(self) -> spaces.MultiDiscrete:
        return spaces.MultiDiscrete([self.vocabulary] * self.length)

    def answers(self) -> spaces.MultiDiscrete:
        """Return the space of answers, each of which is a canvas, row by row."""
        return spaces.MultiDiscrete([CLASSES] * self.canvas**2)

    def speaker_view(self, inputs: Canvases, outputs: Canvases) -> Observation:
        """Turn (N, K, side, side) canvases into observations: inputs and outputs in turn."""
        grids = np.full(
            (len(inputs), self.demonstrations, 2, self.canvas, self.canvas), PAD, np.uint8
        )
        shown = min(inputs.shape[1], self.demonstrations)
        grids[:, :shown, 0] = self._on_canvas(inputs[:, :shown])
        grids[:, :shown, 1] = self._on_canvas(outputs[:, :shown])
        return {"demonstrations": grids.reshape(len(grids), -1, self.canvas, self.canvas)}

    def executor_view(self, messages: NDArray[Any], queries: Canvases) -> Observation:
        return {"message": np.array(messages, np.int64), "query": self._on_canvas(queries).copy()}

    def _on_canvas(self, canvases: Canvases) -> Canvases:
        return widen(canvases, self.canvas)[..., : self.canvas, : self.canvas]

    def _grids(self, *count: int) -> spaces.Box:
        return spaces.Box(0, PAD, (*count, self.canvas, self.canvas), np.uint8)
