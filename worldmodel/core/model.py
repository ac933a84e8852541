"""The core as a world model of layered grids."""

import operator
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..cells import as_grid
from .language import MOST_KEYS, Law
from .learner import Learner
from .text import Wording


class CoreModel:
    """Learns the laws of a grid of (rows, columns, layers), in which 0 stands for nothing.

    It is exact on its past: a step that its laws get wrong is kept as an exception. Without
    `exceptions`, it predicts by its laws alone.
    """

    def __init__(self, exceptions: bool = True) -> None:
        self._recalls, self._wording = exceptions, Wording()
        self._learned: Learner | None = None

    @property
    def _learner(self) -> Learner:
        if self._learned is None:
            raise RuntimeError("The model has seen no board yet. Call reset(frame) first.")
        return self._learned

    @property
    def laws(self) -> list[Law]:
        """The laws so far, in the order in which they apply."""
        return self._learned.laws.copy() if self._learned else []

    def name(
        self,
        actions: Sequence[str] = (),
        channels: Sequence[str] = (),
        values: Sequence[Mapping[int, str]] = (),
    ) -> None:
        """Take the world's names, in which `str` writes the laws."""
        self._wording = Wording(actions, channels, values)

    def reset(self, frame: ArrayLike) -> None:
        """Begin a new board. The laws are kept."""
        grid = as_grid(frame)
        layers = np.atleast_3d(grid).shape[2]
        self._learned = self._learned or Learner(layers)
        if layers != self._learner.kinds.layers:
            raise ValueError(f"This world has {self._learner.kinds.layers} layers, not {layers}.")
        self._board, self._like = self._learner.read(np.atleast_3d(grid)), grid

    def predict(self, action: int) -> NDArray[np.integer]:
        """The grid that is expected after an action."""
        learner, key = self._learner, _key(action)
        board = learner.history.outcome(self._board, key) if self._recalls else None
        board = learner.imagine(self._board, key) if board is None else board
        return learner.kinds.write(board).reshape(self._like.shape).astype(self._like.dtype)

    def learn(self, action: int, frame: ArrayLike) -> None:
        """Follow the world to its next grid, and revise the laws if they expected another."""
        learner, key = self._learner, _key(action)
        before = self._board
        self.reset(as_grid(frame, before.shape[:2]))
        learner.learn(before, key, self._board)

    def __str__(self) -> str:
        if self._learned is None:
            return "No laws yet."
        learner, steps = self._learner, self._learner.history.steps
        wrong = sum(not np.array_equal(learner.imagine(*step[:2]), step.after) for step in steps)
        arrows = self._wording.arrows(learner.simulator.arrows.tolist())
        exceptions = f"{wrong} of {len(steps)} distinct steps are kept as exceptions."
        return "\n".join([*arrows, *map(self._wording.law, learner.laws), exceptions])


def _key(action: int) -> int:
    try:
        key = operator.index(action)
    except TypeError:
        raise ValueError(
            f"This model takes no clicks. An action is one integer, not {action!r}."
        ) from None
    if not 0 <= key < MOST_KEYS:
        raise ValueError(f"This model takes the actions 0 to {MOST_KEYS - 1}, not {key}.")
    return key
