"""The parts of a theory."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from ..cells import Cell
from ..grids import Action, Ending, Immutable, Vector
from .gauges import Gauge
from .goals import Goal
from .labels import Labels
from .laws import Law
from .pictures import Picture
from .windows import Window

type Facings = tuple[tuple[Picture | None, ...], ...]
"""For each thing that has a kind for each way: those four kinds, as far as they are known."""


class Controls(NamedTuple):
    """What a world's keys are for."""

    arrows: tuple[tuple[int, Vector], ...] = ()
    """Each key that points some way, with that way as (x, y). Up is (0, -1)."""
    undo: tuple[int, ...] = ()
    """The keys that take the last change back."""

    def heading(self, key: int) -> Vector:
        """The direction of an arrow key, and (0, 0) for any other."""
        return dict(self.arrows).get(key, (0, 0))


class Sprite(NamedTuple):
    """A figure that moves. One that is drawn `in_cells` keeps to each board's scale."""

    picture: Picture
    in_cells: bool = False
    ground: Cell | None = None
    """What it has been found to start on."""


class Lapse(NamedTuple):
    """An exception: a step that has been seen, and that the laws get wrong."""

    board: int
    """A fingerprint of the grid before it."""
    action: Action
    change: Picture | None
    """The cells that it changed."""
    corner: tuple[int, int] = (0, 0)
    ending: Ending = Ending.NONE
    reward: int = 0
    scene: Picture | None = None
    """What lay in and around its change, and what it clicked. With this it is a precedent."""
    scene_corner: tuple[int, int] = (0, 0)
    level: int = 0


@dataclass(frozen=True)
class Contents(Immutable):
    """What a theory holds."""

    laws: tuple[Law, ...] = ()
    arrows: tuple[tuple[int, int], ...] = ()
    """Each key that points some way, with that way's place in `WAYS`."""
    undo: tuple[int, ...] = ()
    channels: int = 0
    """How many the world's grids have. A theory with no laws fits any."""
    is_layered: bool = False
    """Whether each channel holds things of its own. If not, they describe one thing in a cell."""
    sprites: tuple[Sprite, ...] = ()
    """From back to front."""
    stride: int = 0
    """How many pixels a move covers unless cells are enlarged, or 0 for a thing's own size."""
    stride_cells: int = 0
    """If it is not 0, how many cells a move covers, in place of `stride`."""
    facings: Facings = ()
    gauges: tuple[Gauge, ...] = ()
    exceptions: Collection[Lapse] = field(default=(), hash=False)
    labels: Labels = field(default=Labels(), compare=False)
    """The world's own names. Theories that differ only in these, or in `names`, are equal."""
    names: tuple[str, ...] | None = field(default=None, compare=False)
    """The names of a plain grid's numbers, from 0 up. With None, and no labels for them, they are
    called after the colours of ARC-AGI-3."""
    kept: tuple[str, ...] = ()
    """The lines of an older file that could not be translated. They predict nothing."""
    window: Window | None = None
    """How observations are cut from a larger board, if they are. The laws then speak of a map."""
    stack: tuple[int, ...] | None = None
    """If the channels list a cell's things from the top down: the things' numbers in that order.
    Each number is then a layer of its own."""
    goals: tuple[Goal, ...] = ()
    """The laws of winning that a player pursues, the most trusted first."""
