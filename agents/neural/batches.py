"""Training batches. They hold grids and noise, and do not say which rule made them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...envs.referential import Mixture, Source
from ...envs.referential.distractors import draw_distractors
from .settings import TrainingSettings


class TrainingBatch(NamedTuple):
    """A training batch: several episodes of each of several rules, which share the rule's pairs.

    An episode's query is one pair of its rule, and its demonstrations are some of the others.
    """

    inputs: Tensor
    """The input grids that some episode shows, (rules, pairs, canvas, canvas), like `outputs`."""
    outputs: Tensor
    shown: Tensor
    """A mask, (rules, episodes, pairs), of the pairs that each episode shows."""
    queries: Tensor
    """The query grids, (rules * episodes, canvas, canvas), like `targets`."""
    targets: Tensor
    distractors: Tensor
    """The wrong answers to pick among, (rules * episodes, distractors, canvas, canvas)."""
    noise: Tensor
    """Uniform noise that samples symbols, (rules * episodes * messages, length, symbol_width)."""
    contrast: Tensor
    """The weight that the contrastive loss has at this step."""
    length_cost: Tensor
    """What one symbol costs at this step."""
    progress: Tensor
    """How far through its phase this step is, from 0 to 1."""


def draw_batch(
    settings: TrainingSettings,
    source: Source,
    mixture: Mixture,
    rng: np.random.Generator,
    messages: int = 1,
    progress: float = 0.0,
) -> TrainingBatch:
    """Draw a batch, with noise for `messages` messages an episode, at `progress` through a phase.

    Over the first half of the phase the contrastive loss fades out, and the cost of length fades
    in: a speaker that pays before it is understood falls silent for good.
    """
    faded = min(1.0, 2 * progress)
    rules, queries = settings.rules, settings.queries
    fewest, most = settings.demonstrations
    episodes = source.sample(mixture, rng, rules, most + 1, settings.augment)

    turns = rng.random((rules, queries, most + 1)) + np.eye(queries, most + 1)
    counts = rng.integers(fewest, most + 1, (rules, queries, 1))
    shown = turns.argsort(-1).argsort(-1) < counts
    seen = slice(1 if queries == 1 else 0, None)
    noise = (rules * queries * messages, settings.message_length, settings.symbol_width)
    asked = np.concatenate(episodes.inputs[:, :queries])
    targets = np.concatenate(episodes.outputs[:, :queries])
    arrays = (
        episodes.inputs[:, seen],
        episodes.outputs[:, seen],
        shown[..., seen],
        asked,
        targets,
        draw_distractors(source, mixture, asked, targets, settings.distractors, rng),
        rng.random(noise, np.float32),
        np.array([settings.contrast * (1 - faded)], np.float32),
        np.array([(settings.length_cost or 0) * faded], np.float32),
        np.array([progress], np.float32),
    )
    return TrainingBatch(*(torch.from_numpy(np.ascontiguousarray(array)) for array in arrays))
