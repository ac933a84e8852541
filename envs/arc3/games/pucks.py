"""Pucks: bring each puck to rest in its ring. A click chooses one, and an arrow slides it."""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from arcengine import Sprite

from ..actions import CLICK, Action
from .board import (
    ARROWS,
    BLUE,
    CHARCOAL,
    GREEN,
    PURPLE,
    RED,
    SKY,
    WHITE,
    Cell,
    TileGrid,
    art,
    connected,
    neighbour,
)
from .engine import PuzzleGame, Tier
from .puzzle import Puzzle

COLOURS = (RED, GREEN, PURPLE)
PUCK = ".###. ##### ##### ##### .###."
CHOSEN = ".###. ##5## #555# ##5## .###."
RING = "####### #.....# #.....# #.....# #.....# #.....# #######"


class Position(NamedTuple):
    pucks: tuple[Cell, ...]
    chosen: int = 0


@dataclass(frozen=True)
class Rink(Puzzle[Position]):
    board: TileGrid
    ice: frozenset[Cell]
    rings: tuple[Cell, ...]
    start: Position

    def actions(self, state: Position) -> list[Action]:
        others = (cell for puck, cell in enumerate(state.pucks) if puck != state.chosen)
        return [*ARROWS, *map(self.board.click, others)]

    def after(self, state: Position, action: Action) -> Position:
        if action[0] != CLICK:
            return self._slide(state, action[0])[-1]
        cell = self.board.clicked(action)
        return Position(state.pucks, state.pucks.index(cell)) if cell in state.pucks else state

    def passage(self, state: Position, action: Action) -> list[Position]:
        return [] if action[0] == CLICK else self._slide(state, action[0])[1:-1]

    def _slide(self, state: Position, direction: int) -> list[Position]:
        """List every position from this one until the chosen puck stops."""
        pucks, chosen = state
        positions, cell = [state], pucks[chosen]
        while (cell := neighbour(cell, direction)) in self.ice and cell not in pucks:
            positions.append(Position((*pucks[:chosen], cell, *pucks[chosen + 1 :]), chosen))
        return positions

    def won(self, state: Position) -> bool:
        return state.pucks == self.rings

    def scenery(self) -> list[Sprite]:
        return [self.board.ground(self.ice, WHITE, BLUE)] + [
            self.board.place(art(RING, COLOURS[puck]), cell) for puck, cell in enumerate(self.rings)
        ]

    def pieces(self, state: Position) -> list[Sprite]:
        return [
            self.board.place(art(CHOSEN if puck == state.chosen else PUCK, COLOURS[puck]), cell)
            for puck, cell in enumerate(state.pucks)
        ]


@dataclass(frozen=True)
class RinkTier(Tier):
    size: tuple[int, int]
    pucks: int
    holes: int
    fewest: int
    """The least number of actions that a solution takes."""


class Pucks(PuzzleGame[RinkTier]):
    name = "pucks"
    controls = (1, 2, 3, 4, CLICK)
    background = SKY
    bar = ("top", CHARCOAL, WHITE)
    tiers = (
        RinkTier((5, 4), pucks=1, holes=2, fewest=2, budget=24),
        RinkTier((5, 5), pucks=2, holes=2, fewest=4, budget=32),
        RinkTier((6, 6), pucks=2, holes=5, fewest=6, budget=40),
        RinkTier((7, 7), pucks=2, holes=7, fewest=8, budget=48),
        RinkTier((7, 7), pucks=3, holes=8, fewest=9, budget=64),
    )

    def draft(self, tier: RinkTier, rng: Random) -> Rink | None:
        board = TileGrid(*tier.size, tile=7)
        cells = rng.sample(board.cells(), board.width * board.height - tier.holes)
        if not connected(cells):
            return None
        start = Position(tuple(cells[: tier.pucks]))
        # The rings go where a spell of random play leaves the pucks.
        practice, end = Rink(board, frozenset(cells), (), start), start
        for _ in range(tier.budget // 2):
            moves = {action: practice.after(end, action) for action in practice.actions(end)}
            end = rng.choice([state for state in moves.values() if state != end] or [end])
        if {*end.pucks} & {*start.pucks}:
            return None
        rink = Rink(board, practice.ice, end.pucks, start)
        return rink if rink.solve(tier.fewest - 1) is None else None
