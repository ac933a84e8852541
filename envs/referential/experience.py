"""The orders in which training meets a library's programs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

type Mixture = Mapping[str, float]
"""A weight for each split that rules are drawn from."""


class Stage(NamedTuple):
    """A share of the training steps, and the mixture that they draw from."""

    share: float
    mixture: Mixture


SINGLES: Mixture = {"singles": 1.0}
PAIRS: Mixture = {"train_pairs": 0.8, "train_repeats": 0.2}
UP_TO_PAIRS: Mixture = {"singles": 0.25, "train_pairs": 0.6, "train_repeats": 0.15}
JOINT: Mixture = {"singles": 0.15, "train_pairs": 0.35, "train_repeats": 0.1, "train_triples": 0.4}

ORDERS: Mapping[str, tuple[Stage, ...]] = {
    "staged": (Stage(0.25, SINGLES), Stage(0.375, UP_TO_PAIRS), Stage(0.375, JOINT)),
    "reversed": (Stage(0.375, PAIRS), Stage(0.25, SINGLES), Stage(0.375, JOINT)),
    "joint": (Stage(1.0, JOINT),),
}


def stage_at(stages: Sequence[Stage], progress: float) -> tuple[Stage, float]:
    """The stage at `progress` through a run, from 0 to 1, and the progress through that stage."""
    for stage in stages[:-1]:
        if progress < stage.share:
            return stage, progress / stage.share
        progress -= stage.share
    return stages[-1], min(progress / stages[-1].share, 1.0)
