"""Losses, and the accuracies that can reward an answer."""

import torch
from torch import Tensor
from torch.nn import functional

from ...envs.referential import PAD

PADDING_WEIGHT = 0.2
TEMPERATURE = 0.1
STRAY = 0.03
"""Bounds the loss of a rule whose two views look unalike, as some do."""


def cross_entropy(answers: Tensor, targets: Tensor) -> Tensor:
    """Log-probabilities (episodes, canvas, canvas, 11) -> each episode's mean over its cells."""
    surprise = -answers.gather(-1, targets[..., None])[..., 0]
    return _weighted_mean(surprise, torch.where(targets == PAD, PADDING_WEIGHT, 1.0))


def choose_among(answers: Tensor, candidates: Tensor) -> Tensor:
    """(episodes, candidates, canvas, canvas) -> each one's log-probability of being picked.

    It is picked in proportion to its likelihood under `answers`. One that is all padding is absent.
    """
    likelihoods = answers.gather(-1, candidates.movedim(1, -1)).sum((1, 2))
    return likelihoods.masked_fill(candidates[..., 0, 0] == PAD, -torch.inf).log_softmax(-1)


def tolerant(loss: Tensor, tolerance: float) -> Tensor:
    """A loss that grows only as a logarithm above `tolerance`, or at 0 the loss itself.

    An executor then learns little from a wrong message, which would spoil the words in it.
    """
    return (loss / tolerance).log1p() if tolerance else loss


def cell_accuracy(answers: Tensor, queries: Tensor, targets: Tensor) -> Tensor:
    """Over the cells that the answer or the target does not leave as padding."""
    painted = answers.argmax(-1)
    return _weighted_mean(painted == targets, (painted != PAD) | (targets != PAD))


def changed_cell_accuracy(answers: Tensor, queries: Tensor, targets: Tensor) -> Tensor:
    return _weighted_mean(answers.argmax(-1) == targets, queries != targets)


ACCURACIES = {"cells": cell_accuracy, "changed-cells": changed_cell_accuracy}


def info_nce(first: Tensor, second: Tensor) -> Tensor:
    """Low when each row of (rules, width) is nearest to the same row of the other."""
    first, second = (functional.normalize(view.float(), dim=-1) for view in (first, second))
    similarity = (first @ second.T).float() / TEMPERATURE
    return -(similarity.log_softmax(0) + similarity.log_softmax(1)).diagonal().mean() / 2


def disagreement(first: Tensor, second: Tensor) -> Tensor:
    """InfoNCE on chances of words (rules, vocabulary): low when a rule's two views share a word.

    The rarer the word, the more that is worth. Unlike the information term, this gains nothing
    from a word that tells of the grids and not of the rule.
    """
    usage = (first + second).mean(0) / 2
    shared = (first / usage.clamp(min=1e-3)) @ second.T + STRAY
    return -(shared.diagonal() / shared.mean(1)).log().mean()


def _weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum((1, 2)) / weights.sum((1, 2)).clamp(min=1e-6)
