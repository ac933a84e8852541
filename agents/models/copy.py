"""The `copy` baseline."""

import numpy as np

from ...envs.arc3.actions import SIDE, Action
from ...envs.arc3.steps import Frame


class CopyModel:
    """Predicts that nothing changes."""

    def __init__(self) -> None:
        self._frame: Frame = np.zeros((SIDE, SIDE), np.uint8)

    def reset(self, frame: Frame) -> None:
        self._frame = np.array(frame, np.uint8)

    def predict(self, action: Action) -> Frame:
        return self._frame.copy()

    def learn(self, action: Action, frame: Frame) -> None:
        self.reset(frame)
