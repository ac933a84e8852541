"""The `copy` baseline."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...envs.arc3.actions import SIDE, Action


class CopyModel:
    """Predicts that nothing changes."""

    def __init__(self) -> None:
        self._frame: NDArray[Any] = np.zeros((SIDE, SIDE), np.uint8)

    def reset(self, frame: ArrayLike) -> None:
        self._frame = np.array(frame)

    def predict(self, action: Action | int) -> NDArray[Any]:
        return self._frame.copy()

    def learn(self, action: Action | int, frame: ArrayLike) -> None:
        self.reset(frame)
