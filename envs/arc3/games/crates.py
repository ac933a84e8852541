"""Crates: push every crate onto a marked bay. None can be pulled, but a move can be undone."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from arcengine import Sprite

from ..actions import Action
from .board import (
    ARROWS,
    CHARCOAL,
    DIRECTIONS,
    MAROON,
    ORANGE,
    SILVER,
    UNDO,
    WHITE,
    Art,
    Cell,
    TileGrid,
    art,
    connected,
    neighbour,
)
from .engine import PuzzleGame, Tier
from .puzzle import Puzzle
from .sokoban import LONGEST_SIDE, SokobanLevel

MOVES_PER_CRATE_AND_CELL = 4
LEAST_BUDGET = 200
"""The least budget of a level from a file. It is generous, because no solution is known."""


class TileArt(NamedTuple):
    """The art for one size of tile. A bay must show under a piece, or else change its look."""

    bay: Art
    porter: Art
    crate: Art
    porter_on_bay: Art | None = None
    crate_on_bay: Art | None = None


LOOKS = {
    7: TileArt(
        bay=art("ccccccc c.....c c.....c c.....c c.....c c.....c ccccccc"),
        porter=art(".fff. fffff f0f0f fffff .f.f."),
        crate=art("ccccc cdcdc ccdcc cdcdc ccccc"),
    ),
    5: TileArt(art("bbbbb b...b b...b b...b bbbbb"), art("fff f0f fff"), art("ccc cdc ccc")),
    3: TileArt(art("bbb b.b bbb"), art(".f. fff .f."), art(".c. ccc .c.")),
    1: TileArt(art("b"), art("f"), art("c"), porter_on_bay=art("6"), crate_on_bay=art("e")),
}
"""The art for each side of a tile, largest first."""


class Load(NamedTuple):
    porter: Cell
    crates: frozenset[Cell]


@dataclass(frozen=True)
class Warehouse(Puzzle[Load]):
    board: TileGrid
    floor: frozenset[Cell]
    bays: frozenset[Cell]
    start: Load

    def actions(self, state: Load) -> tuple[Action, ...]:
        return ARROWS

    def after(self, state: Load, action: Action) -> Load:
        cell = neighbour(state.porter, action[0])
        if cell not in state.crates:
            return Load(cell, state.crates) if cell in self.floor else state
        beyond = neighbour(cell, action[0])
        if beyond not in self.floor or beyond in state.crates:
            return state
        return Load(cell, state.crates - {cell} | {beyond})

    def won(self, state: Load) -> bool:
        return state.crates == self.bays

    def scenery(self) -> list[Sprite]:
        bays = [self.board.place(LOOKS[self.board.tile].bay, cell) for cell in self.bays]
        return [self.board.ground(self.floor, SILVER, CHARCOAL), *bays]

    def pieces(self, state: Load) -> list[Sprite]:
        look = LOOKS[self.board.tile]
        crates = [self._piece(cell, look.crate, look.crate_on_bay) for cell in state.crates]
        return [*crates, self._piece(state.porter, look.porter, look.porter_on_bay)]

    def _piece(self, cell: Cell, usual: Art, on_bay: Art | None) -> Sprite:
        return self.board.place(on_bay if on_bay is not None and cell in self.bays else usual, cell)


@dataclass(frozen=True)
class WarehouseTier(Tier):
    size: tuple[int, int]
    crates: int
    pillars: int
    distance: int
    """The least sum of the distances from each crate to its nearest bay."""


@dataclass(frozen=True)
class GivenTier(Tier):
    """The tier of a level that is read from a file, and not generated."""

    level: SokobanLevel

    def warehouse(self) -> Warehouse:
        """Lay a level out in the largest tiles that fit the frame."""
        level, size = self.level, self.level.size
        tile = next(tile for tile in LOOKS if tile * max(size) <= LONGEST_SIDE)
        start = Load(level.porter, level.crates)
        return Warehouse(TileGrid(*size, tile), level.floor, level.bays, start)


def _given(level: SokobanLevel) -> GivenTier:
    moves = MOVES_PER_CRATE_AND_CELL * len(level.crates) * len(level.floor)
    return GivenTier(level, budget=max(moves, LEAST_BUDGET))


def _unload(state: Load, floor: frozenset[Cell], steps: int, rng: Random) -> Load:
    """Play backwards, pulling crates, so that the way forwards takes at most `steps` moves."""
    porter, crates = state
    direction = rng.choice(list(DIRECTIONS))
    for _ in range(steps):
        free = floor - crates
        ways = [way for way in DIRECTIONS if neighbour(porter, way) in free]
        if not ways:
            break
        if direction not in ways or rng.random() < 0.5:
            direction = rng.choice(ways)
        behind = neighbour(porter, direction, -1)
        if behind in crates and rng.random() < 0.9:
            crates = crates - {behind} | {porter}
        porter = neighbour(porter, direction)
    return Load(porter, crates)


class Crates(PuzzleGame[WarehouseTier | GivenTier]):
    name = "crates"
    controls = (1, 2, 3, 4, UNDO)
    background = MAROON
    bar = ("top", WHITE, ORANGE)
    tiers = (
        WarehouseTier((5, 3), crates=1, pillars=0, distance=2, budget=32),
        WarehouseTier((5, 5), crates=1, pillars=2, distance=4, budget=48),
        WarehouseTier((6, 5), crates=2, pillars=4, distance=5, budget=64),
        WarehouseTier((7, 5), crates=2, pillars=7, distance=6, budget=80),
        WarehouseTier((7, 5), crates=3, pillars=7, distance=7, budget=96),
    )

    def __init__(self, seed: int = 0, levels: Sequence[SokobanLevel] = ()) -> None:
        """Build the game. Any `levels`, from `read_levels`, replace the generated ones."""
        self.tiers = tuple(map(_given, levels)) or self.tiers
        super().__init__(seed)

    def draft(self, tier: WarehouseTier | GivenTier, rng: Random) -> Warehouse | None:
        if isinstance(tier, GivenTier):
            return tier.warehouse()
        board = TileGrid(*tier.size, tile=7)
        cells = rng.sample(board.cells(), board.width * board.height - tier.pillars)
        floor, bays = frozenset(cells), frozenset(cells[: tier.crates])
        start = _unload(Load(cells[-1], bays), floor, tier.budget // 2, rng)
        gaps = [min(abs(x - u) + abs(y - v) for u, v in bays) for x, y in start.crates]
        if min(gaps) == 0 or sum(gaps) < tier.distance or start.porter in bays:
            return None
        return Warehouse(board, floor, bays, start) if connected(floor) else None
