"""What a search is asked, and what it answers."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

from ..grids import Action
from ..language.goals import Demand, Goal
from ..language.laws import Test
from .tree import NOWHERE


class Query(NamedTuple):
    """What to search for. The fields after `goals` are those of `tree.Order`."""

    offers: Mapping[Action, float] | Sequence[Action]
    """The actions, each with how often its like has led anywhere, or a script to follow."""
    work: float
    goals: Sequence[Goal] = ()
    """The first guides the search."""
    greed: float = 0.0
    haste: float = 0.0
    patience: float = 3.0
    thrift: float = 1e-3
    ends: int = NOWHERE
    longest: tuple[float, float] = (inf, inf)
    restart_cost: float = inf
    usual_reward: float = 0.0
    is_hopeful: bool = False
    curiosity: float = 1.0
    lure: float = 0.0
    nearest: float = 0.0


class Trail(NamedTuple):
    """A way through imagined states."""

    actions: tuple[Action, ...]
    digests: tuple[int, ...]
    """The board's fingerprint after each action."""
    places: tuple[tuple[int, int], ...]
    """The avatar's (x, y) after each action, or (-1, -1)."""
    cost: float
    """Its actions, and what its risks count for."""
    score: float
    remoteness: float
    """How far from the guiding goal it ends."""
    met: list[Test]
    """The kinds that its last action meets."""
    restarts: bool
    """Whether it begins in the level's first state."""
    start: tuple[int, int]
    """Where the avatar sets out."""

    @property
    def risk(self) -> float:
        """What its risks count for, in actions."""
        return self.cost - len(self.actions)

    def rest(self) -> "Trail":
        """The trail from its second step on."""
        parts = self.actions[1:], self.digests[1:], self.places[1:], self.cost - 1
        return Trail(*parts, self.score, self.remoteness, self.met, False, self.places[0])


class Findings(NamedTuple):
    """What one search has found."""

    trails: dict[int | Goal, Trail]
    """By goal, or by one of the purposes that `tree` lists."""
    remoteness: float
    """How far the guiding goal is now."""
    unmet: dict[Demand, tuple[int, int]]
    """How many things are wrong for each demand: now, and at the least."""
    work: int
    is_exhausted: bool
