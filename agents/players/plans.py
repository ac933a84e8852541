"""A plan, and how plans are compared."""

from collections.abc import Iterable
from typing import NamedTuple

from ...worldmodel.language.goals import Goal
from ...worldmodel.planning.queries import Trail
from ...worldmodel.planning.tree import OVERHEAD


class Plan(NamedTuple):
    """A trail, what it is for, and its worth for each action that it takes."""

    rate: float
    trail: Trail
    purpose: int | Goal
    """A goal, or one of the purposes of a search."""
    goal: Goal = ()
    """The goal that it serves, even if it does not reach it."""
    is_hopeful: bool = False
    """Whether it rests only on real steps, and on the laws of motion."""


def rate_of(worth: float, length: float) -> float:
    """What something is worth for each action, if it takes so many to get there."""
    return worth / (length + OVERHEAD)


def best_of(plans: Iterable[Plan]) -> Plan | None:
    return max(plans, key=lambda plan: plan.rate, default=None)
