"""Jars: sort the beads into the jars of their colour. One click lifts a bead, the next drops it."""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from arcengine import Sprite

from ..actions import CLICK, Action
from .board import (
    BLUE,
    CHARCOAL,
    GREEN,
    GREY,
    MAGENTA,
    ORANGE,
    SILVER,
    WHITE,
    TileGrid,
    art,
    sprite,
)
from .engine import PuzzleGame, Tier
from .puzzle import Puzzle

COLOURS = (MAGENTA, BLUE, ORANGE, GREEN)
BEAD = ".###. #0### ##### ##### .###."
PITCH = 6
"""The pixels from one bead to the next above it."""


class Stacks(NamedTuple):
    jars: tuple[tuple[int, ...], ...]
    """The colours in each jar, from the bottom up."""
    lifted: int | None = None
    """The jar whose top bead is held above it."""


@dataclass(frozen=True)
class JarShelf(Puzzle[Stacks]):
    board: TileGrid
    """A grid of one row, with a column for each jar."""
    colours: tuple[int, ...]
    depth: int
    start: Stacks

    def actions(self, state: Stacks) -> list[Action]:
        return [self.board.click(cell) for cell in self.board.cells()]

    def after(self, state: Stacks, action: Action) -> Stacks:
        jar, _ = self.board.clicked(action)
        within_reach = self._mouth - PITCH - 2 <= action[2] < self._base + 3
        if not within_reach or jar not in range(len(state.jars)):
            return state
        if state.lifted is None:
            return Stacks(state.jars, jar) if state.jars[jar] else state
        if jar != state.lifted and len(state.jars[jar]) == self.depth:
            return state
        jars = list(state.jars)
        bead = jars[state.lifted][-1]
        jars[state.lifted] = jars[state.lifted][:-1]
        jars[jar] += (bead,)
        return Stacks(tuple(jars))

    def won(self, state: Stacks) -> bool:
        jars = zip(self.colours, state.jars, strict=True)
        return state.lifted is None and all(bead == own for own, jar in jars for bead in jar)

    @property
    def _base(self) -> int:
        return 35 + self.depth * PITCH // 2

    @property
    def _mouth(self) -> int:
        return self._base - self.depth * PITCH - 1

    def scenery(self) -> list[Sprite]:
        rows = "#.......# " * (self._base - self._mouth) + "######### " * 2 + ".#######."
        return [
            sprite(art(rows, colour), self.board.corner((jar, 0))[0] + 1, self._mouth)
            for jar, colour in enumerate(self.colours)
        ]

    def pieces(self, state: Stacks) -> list[Sprite]:
        beads = []
        for jar, stack in enumerate(state.jars):
            left = self.board.corner((jar, 0))[0] + 3
            for height, colour in enumerate(stack, start=1):
                held = jar == state.lifted and height == len(stack)
                top = self._mouth - PITCH - 1 if held else self._base - height * PITCH
                beads.append(sprite(art(BEAD, colour), left, top))
        return beads


@dataclass(frozen=True)
class ShelfTier(Tier):
    beads: tuple[int, ...]
    """How many beads belong in each jar. A jar with none is a grey spare."""
    depth: int
    misplaced: int
    """The least number of beads that start in a wrong jar."""


class Jars(PuzzleGame[ShelfTier]):
    name = "jars"
    controls = (CLICK,)
    background = CHARCOAL
    bar = ("bottom", WHITE, GREY)
    tiers = (
        ShelfTier((2, 1), depth=3, misplaced=1, budget=24),
        ShelfTier((1, 1, 1), depth=2, misplaced=2, budget=32),
        ShelfTier((2, 2, 1), depth=3, misplaced=4, budget=40),
        ShelfTier((2, 2, 2), depth=4, misplaced=5, budget=56),
        ShelfTier((3, 2, 2, 0), depth=3, misplaced=7, budget=64),
    )

    def draft(self, tier: ShelfTier, rng: Random) -> JarShelf | None:
        counts = rng.sample(tier.beads, len(tier.beads))
        shuffled = rng.sample(COLOURS, len(counts))
        colours = tuple(own if n else SILVER for own, n in zip(shuffled, counts, strict=True))
        jars = [[colour] * count for colour, count in zip(colours, counts, strict=True)]
        # Every move can be reversed with two clicks, so this many leave budget to spare.
        for _ in range(tier.budget // 3):
            source = rng.choice([jar for jar in jars if jar])
            roomy = [jar for jar in jars if jar is not source and len(jar) < tier.depth]
            rng.choice(roomy or [source]).append(source.pop())
        misplaced = sum(bead != own for own, jar in zip(colours, jars, strict=True) for bead in jar)
        if misplaced < tier.misplaced:
            return None
        start = Stacks(tuple(map(tuple, jars)))
        return JarShelf(TileGrid(len(jars), 1, tile=12), colours, tier.depth, start)
