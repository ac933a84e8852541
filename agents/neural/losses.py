"""Losses, and the accuracies that can reward an answer."""

import torch
from torch import Tensor
from torch.nn import functional

from ...envs.referential import PAD

PADDING_WEIGHT = 0.2
TEMPERATURE = 0.1
STRAY = 0.03
"""A constant that bounds the loss of a rule whose two views look unalike, as some do."""


def cross_entropy(answers: Tensor, targets: Tensor) -> Tensor:
    """Return each episode's mean cross-entropy, from log-probabilities of each cell's classes."""
    surprise = -answers.gather(-1, targets[..., None])[..., 0]
    return _weighted_mean(surprise, torch.where(targets == PAD, PADDING_WEIGHT, 1.0))


def choose_among(answers: Tensor, candidates: Tensor) -> Tensor:
    """Return the log-probability of picking each of (episodes, candidates, canvas, canvas).

    It is picked in proportion to its likelihood under `answers`. One that is all padding is absent.
    """
    likelihoods = answers.gather(-1, candidates.movedim(1, -1)).sum((1, 2))
    return likelihoods.masked_fill(candidates[..., 0, 0] == PAD, -torch.inf).log_softmax(-1)


def tolerant(loss: Tensor, tolerance: float) -> Tensor:
    """Soften a loss so that it grows only as a logarithm above `tolerance`, unless that is 0.

    An executor then learns little from a wrong message, which would spoil the words in it.
    """
    return (loss / tolerance).log1p() if tolerance else loss


def cell_accuracy(answers: Tensor, queries: Tensor, targets: Tensor) -> Tensor:
    """Return the share of right cells, among those where the answer or the target has a cell."""
    painted = answers.argmax(-1)
    return _weighted_mean(painted == targets, (painted != PAD) | (targets != PAD))


def changed_cell_accuracy(answers: Tensor, queries: Tensor, targets: Tensor) -> Tensor:
    return _weighted_mean(answers.argmax(-1) == targets, queries != targets)


ACCURACIES = {"cells": cell_accuracy, "changed-cells": changed_cell_accuracy}


def info_nce(first: Tensor, second: Tensor) -> Tensor:
    """Return the InfoNCE loss, which is low when each row is nearest to the other's same row."""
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
