"""Any SB3 policy of `RuleGym/Speaker-v0` as a speaker."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.errors import InputError
from ...envs.referential.grids import Canvases, Demonstration, as_grid, pad
from ...envs.referential.spaces import GameSpaces


class PolicySpeaker:
    """Sends the likeliest message of `model.policy`.

    The policy has room for a fixed number of demonstrations. Fewer are repeated to fill it, and
    of more it sees the first.
    """

    def __init__(self, policy: Any) -> None:
        self.policy = policy
        grids, self.canvas, _ = policy.observation_space["demonstrations"].shape
        self.length = len(policy.action_space.nvec)
        self.vocabulary = int(policy.action_space.nvec[0])
        self._layout = GameSpaces(self.canvas, grids // 2, self.length, self.vocabulary)

    def speak(self, demonstrations: Sequence[Demonstration]) -> list[int]:
        if not demonstrations:
            raise InputError("A speaker needs one or more demonstrations.")
        inputs, outputs = (
            pad([as_grid(grid) for grid in grids], self.canvas)[None]
            for grids in zip(*demonstrations, strict=True)
        )
        return self.speak_batch(inputs, outputs)[0].tolist()

    def speak_batch(self, inputs: Canvases, outputs: Canvases) -> NDArray[Any]:
        """Return messages (N, length) for grids (N, K, side, side) that fit the canvas."""
        shown = np.arange(self._layout.demonstrations) % inputs.shape[1]
        view = self._layout.speaker_view(inputs[:, shown], outputs[:, shown])
        return self.policy.predict(view, deterministic=True)[0]
