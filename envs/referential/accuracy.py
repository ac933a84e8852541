"""The scores that say how close answers are to their targets."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .episodes import Episodes
from .grids import PAD
from .seats import Answers


class Accuracy(NamedTuple):
    """Three scores from 0 to 1 for each of N episodes."""

    exact_match: NDArray[np.float64]
    cell_accuracy: NDArray[np.float64]
    """The share of right cells, among those that are not padding in the target or in the answer."""
    changed_cell_accuracy: NDArray[np.float64]
    """The share of right cells, among those in which the target and the query differ.

    If there are none, it is the exact match.
    """


def accuracy(answers: Answers, episodes: Episodes) -> Accuracy:
    targets, cells = episodes.targets, (1, 2)
    right = answers.grids == targets
    used = (answers.grids != PAD) | (targets != PAD)
    changed = targets != episodes.queries
    exact = (right.all(cells) & (answers.spill == 0)).astype(np.float64)
    changes = changed.sum(cells)
    return Accuracy(
        exact,
        (right & used).sum(cells) / (used.sum(cells) + answers.spill),
        np.divide((right & changed).sum(cells), changes, out=exact.copy(), where=changes > 0),
    )
