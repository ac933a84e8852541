"""Everything that the model holds about one moment of a board, seen and hidden."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from ..grids import Frame, Immutable, Ints
from ..perception.bars import Readings, overlay
from .reading.settings import Reading, Setting
from .running.reel import Moment


@dataclass(frozen=True, eq=False)
class State(Immutable):
    """An immutable moment of a game."""

    board: Ints
    """The world's own grid, with its budget bars unspent."""
    reading: Reading
    setting: Setting
    moment: Moment
    """Its hidden facts. It has no action yet."""
    readings: Readings = field(default_factory=dict)
    counts: Readings = field(default_factory=dict)
    """How much of each bar is spent, and the hidden counter behind it."""
    past: tuple[tuple[Ints, Reading], ...] = ()
    """The boards that undoing would bring back, the latest last."""

    @cached_property
    def grid(self) -> Ints:
        """What the world shows."""
        return overlay(cast(Frame, self.board), self.readings, False)

    @cached_property
    def fingerprint(self) -> int:
        """A digest of `board`, which is the same in every process."""
        digest = hashlib.blake2b(repr(self.board.shape).encode(), digest_size=6)
        digest.update(self.board.astype("<i4").tobytes())
        return int.from_bytes(digest.digest())
