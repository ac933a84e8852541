"""Everything that the model holds about one moment of a board, seen and hidden."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from ..boards.catalogue import Catalogue
from ..boards.lattice import Lattice, find_lattice
from ..grids import Frame, Immutable, Ints, Mask
from ..language.bars import Readings, overlay
from ..language.contents import Sprite
from ..language.windows import Window
from ..reading.settings import Reading, Setting
from ..running.reel import Moment
from ..windows.charts import Chart
from ..windows.lens import Lens
from .entities import Entity, entities_of


def _read_only(values: Ints) -> Frame:
    frame = values.astype(np.uint16)
    frame.flags.writeable = False
    return frame


@dataclass(frozen=True, eq=False)
class Level(Immutable):
    """What the states that follow from one first grid have in common."""

    first: Ints
    catalogue: Catalogue
    """It numbers their cells and their looks."""
    is_map: bool = False
    """Whether the board is a map. Then `first` is how it began, as far as it has been seen."""

    @property
    def shape(self) -> tuple[int, int]:
        """The board's height and width."""
        return self.first.shape[0], self.first.shape[1]

    @cached_property
    def lattice(self) -> Lattice:
        """The cells in which the first grid is drawn."""
        if self.catalogue.is_layered or self.is_map:
            return Lattice()
        return find_lattice(_read_only(self.catalogue.values(self.first)))

    @property
    def is_coarse(self) -> bool:
        """Whether each cell is likely to be a thing of its own."""
        return self.catalogue.is_layered or self.is_map or self.lattice.is_coarse(self.shape)


_NO_LEVEL = Level(np.zeros((1, 1), np.int32), Catalogue(0, is_layered=False))


class Scene(NamedTuple):
    """What can be seen of a state."""

    board: Ints
    entities: tuple[Entity, ...]
    digest: int
    """A fingerprint of the board, which is the same in every process."""


@dataclass(frozen=True, eq=False)
class State(Immutable):
    """An immutable moment of a game."""

    board: Ints
    """The world's own grid, with its budget bars unspent."""
    reading: Reading = field(repr=False)
    setting: Setting = field(repr=False)
    moment: Moment
    """Its hidden facts. It has no action yet."""
    readings: Readings = field(default_factory=dict)
    counts: Readings = field(default_factory=dict)
    """How much of each bar is spent, and the hidden counter behind it."""
    past: tuple[tuple[Ints, Reading], ...] = field(default=(), repr=False)
    """The boards that undoing would bring back, the latest last."""
    level: Level = field(default=_NO_LEVEL, repr=False)
    sprites: tuple[Sprite, ...] = field(default=(), repr=False)
    """Those that were known when it was read. The model gives a state these and its `level`."""
    window: Window | None = field(default=None, repr=False)
    """If the board is a map: the window through which the world shows it."""
    chart: Chart | None = field(default=None, repr=False)
    """If it is a map that has really been seen: what the next view is to be stitched to."""
    unrevealed: "State | None" = field(default=None, repr=False)
    """If the last step has brought more of the map into sight: this moment without that."""

    @cached_property
    def grid(self) -> Ints:
        """The whole board. Under a partial view, this is the map."""
        return overlay(cast(Frame, self.board), self.readings)

    @cached_property
    def view(self) -> Ints:
        """What the world shows, which is `grid` unless the view is partial."""
        if self.window is None:
            return self.grid
        catalogue, held = self.level.catalogue, self.moment.held
        lens = Lens(self.window, catalogue)
        if self.chart:
            return lens.write(self.chart.view)
        return lens.write(lens.view(self.frame, int(catalogue.rows["ink"][held]) if held else None))

    @property
    def view_shape(self) -> tuple[int, int]:
        """The height and the width of `view`."""
        return self.level.shape if self.window is None else self.window.size

    @cached_property
    def is_known(self) -> Mask:
        """(height, width): the cells of `grid` that have been seen."""
        if self.window is None:
            return np.ones(self.level.shape, bool)
        return self.frame != self.level.catalogue.value(self.window.unseen)

    @cached_property
    def frame(self) -> Frame:
        """`grid` as (height, width) values, each of which is the number of a distinct cell."""
        return _read_only(self.level.catalogue.values(self.grid))

    @cached_property
    def backdrop(self) -> Frame:
        """The values that lie behind all things."""
        return _read_only(self.reading.board.backdrop.pixels)

    @cached_property
    def entities(self) -> tuple[Entity, ...]:
        """The blobs of the backdrop, the things on it, and their parts. They overlap."""
        return entities_of(self.reading.board, self.level.catalogue)

    @property
    def scene(self) -> Scene:
        """What can be seen of the state."""
        return Scene(self.board, self.entities, self.fingerprint)

    @cached_property
    def fingerprint(self) -> int:
        """A digest of `board`, which is the same in every process."""
        digest = hashlib.blake2b(repr(self.board.shape).encode(), digest_size=6)
        digest.update(self.board.astype("<i4").tobytes())
        return int.from_bytes(digest.digest())
