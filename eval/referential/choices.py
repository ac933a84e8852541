"""Scores the discrimination game, in which an executor picks the target among distractors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.referential.grids import CLASSES, PAD, Canvases
from ...envs.referential.seats import blaming
from .interactions import Interactions


def choice_accuracy(
    played: Interactions, executor: Any, distractors: Canvases
) -> NDArray[np.float64]:
    """Return the chance that the executor picks each target. Equal candidates share that chance.

    An executor with `weigh_batch` picks the likeliest candidate. Any other picks the one that
    agrees with its answer in the most cells.
    """
    held, episodes = played.held, played.episodes
    candidates = np.concatenate([episodes.targets[:, None], distractors], axis=1)[held]
    if held.any() and hasattr(executor, "weigh_batch"):
        with blaming(executor):
            weights = executor.weigh_batch(played.messages[held], episodes.queries[held])
    else:
        weights = np.eye(CLASSES, dtype=np.float32)[played.answers.grids[held]]
    side = min(weights.shape[1], candidates.shape[-1])
    cells = np.moveaxis(candidates[..., :side, :side], 1, -1)
    scores = np.take_along_axis(weights[:, :side, :side], cells, -1).sum(axis=(1, 2))
    scores[candidates[..., 0, 0] == PAD] = -np.inf
    best = scores == scores.max(axis=1, keepdims=True)
    chances = np.zeros(len(played))
    chances[held] = best[:, 0] / best.sum(axis=1).clip(min=1)
    return chances
