"""Gems: walk through a cave and pick up every gem. Lava kills, and a key opens the gate."""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from arcengine import Sprite

from ..actions import Action
from .board import ARROWS, BLACK, CHARCOAL, SLATE, YELLOW, Cell, TileGrid, art, connected, neighbour
from .engine import PuzzleGame, Tier
from .puzzle import Puzzle

MINER = art(".9999. 999999 909909 999999 999999 .9..9.")
GEM = art("..ee.. .e0ee. e0eeee eeeeee .eeee. ..ee..")
LAVA = art(".8888. 88c888 8888c8 8c8888 888c88 .8888.")
KEY = art(".bbbb. .b..b. .bbbb. ..b... ..bbb. ..bb..")
GATE = art("bbbbbb bbbbbb bb55bb bb55bb bbbbbb bbbbbb")


class Walk(NamedTuple):
    miner: Cell
    gems: frozenset[Cell]
    locked: bool


@dataclass(frozen=True)
class Cave(Puzzle[Walk]):
    board: TileGrid
    floor: frozenset[Cell]
    lava: frozenset[Cell]
    start: Walk
    key: Cell | None = None
    gate: Cell | None = None

    def actions(self, state: Walk) -> tuple[Action, ...]:
        return ARROWS

    def after(self, state: Walk, action: Action) -> Walk:
        cell = neighbour(state.miner, action[0])
        if cell not in self.floor or (state.locked and cell == self.gate):
            return state
        gems = state.gems - {cell} if cell in state.gems else state.gems
        return Walk(cell, gems, state.locked and cell != self.key)

    def won(self, state: Walk) -> bool:
        return not state.gems

    def lost(self, state: Walk) -> bool:
        return state.miner in self.lava

    def scenery(self) -> list[Sprite]:
        pools = [self.board.place(LAVA, cell) for cell in self.lava]
        return [self.board.ground(self.floor, BLACK, SLATE), *pools]

    def pieces(self, state: Walk) -> list[Sprite]:
        things = [(GEM, cell) for cell in state.gems]
        if state.locked and self.key and self.gate:
            things += [(KEY, self.key), (GATE, self.gate)]
        return [self.board.place(*thing) for thing in [*things, (MINER, state.miner)]]


@dataclass(frozen=True)
class CaveTier(Tier):
    size: tuple[int, int]
    gems: int
    steps: tuple[int, int]
    rocks: int = 0
    lava: int = 0
    gated: bool = False


class Gems(PuzzleGame[CaveTier]):
    name = "gems"
    controls = (1, 2, 3, 4)
    background = CHARCOAL
    bar = ("bottom", YELLOW, SLATE)
    tiers = (
        CaveTier((4, 4), gems=1, steps=(4, 6), budget=16),
        CaveTier((4, 4), gems=2, steps=(7, 9), budget=21),
        CaveTier((6, 4), gems=3, steps=(9, 12), rocks=1, budget=32),
        CaveTier((6, 4), gems=3, steps=(11, 15), rocks=2, lava=1, budget=40),
        CaveTier((6, 6), gems=4, steps=(15, 21), rocks=5, lava=3, budget=48),
        CaveTier((6, 6), gems=4, steps=(22, 32), rocks=2, lava=2, gated=True, budget=64),
    )

    def draft(self, tier: CaveTier, rng: Random) -> Cave | None:
        board = TileGrid(*tier.size, tile=8)
        column = rng.choice((2, 3))
        wall = [cell for cell in board.cells() if tier.gated and cell[0] == column]
        free = [cell for cell in board.cells() if cell not in wall]
        rng.shuffle(free)
        floor = frozenset(free[tier.rocks :])
        lava = frozenset(free.pop() for _ in range(tier.lava))
        start = Walk(free.pop(), frozenset(free.pop() for _ in range(tier.gems)), tier.gated)
        if not tier.gated:
            cave = Cave(board, floor, lava, start)
        elif len({x < column for x, _ in start.gems}) == 2:
            gate = rng.choice(wall)
            cave = Cave(board, floor | {gate}, lava, start, free.pop(), gate)
        else:
            return None
        return cave if connected(cave.floor) and cave.takes(*tier.steps) else None
