"""Bridges: walk to the flag. Each button raises the sunken planks of its colour and sinks the rest.

A walker whose plank sinks is lost.
"""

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
    MAGENTA,
    ORANGE,
    SILVER,
    WHITE,
    YELLOW,
    Cell,
    TileGrid,
    art,
    neighbour,
    sprite,
)
from .engine import PuzzleGame, Tier
from .puzzle import Puzzle

COLOURS = (ORANGE, MAGENTA, GREEN)
WALKER = art(".55. 5bb5 5555 5..5")
FLAG = art("4888 4888 4... 4...")
PLANK = "###### ###### ###### ###### ###### ######"
SUNKEN = "...... ...... ..##.. ..##.. ...... ......"
BUTTON = ".######. ##0000## ##0##0## ##0##0## ##0000## .######."
PRESSED = ".######. ######## ######## ######## ######## .######."
PANEL = art(("#" * 64 + " ") * 11, CHARCOAL)
SPAN = 3
"""The cells from one island to the next."""


class Plank(NamedTuple):
    button: int
    raised_at_first: bool


class Crossing(NamedTuple):
    walker: Cell
    pressed: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Lagoon(Puzzle[Crossing]):
    board: TileGrid
    buttons: TileGrid
    land: frozenset[Cell]
    planks: dict[Cell, Plank]
    flag: Cell
    start: Crossing

    def actions(self, state: Crossing) -> list[Action]:
        return [*ARROWS, *map(self.buttons.click, self.buttons.cells())]

    def after(self, state: Crossing, action: Action) -> Crossing:
        if action[0] != CLICK:
            cell = neighbour(state.walker, action[0])
            return Crossing(cell, state.pressed) if self._dry(cell, state) else state
        cell = self.buttons.clicked(action)
        if cell not in self.buttons.cells():
            return state
        return Crossing(state.walker, state.pressed ^ {cell[0]})

    def _dry(self, cell: Cell, state: Crossing) -> bool:
        if plank := self.planks.get(cell):
            return plank.raised_at_first != (plank.button in state.pressed)
        return cell in self.land

    def won(self, state: Crossing) -> bool:
        return state.walker == self.flag

    def lost(self, state: Crossing) -> bool:
        return not self._dry(state.walker, state)

    def scenery(self) -> list[Sprite]:
        land = [self.board.place(art(PLANK, SILVER), cell) for cell in self.land]
        return [sprite(PANEL, 0, 53), *land, self.board.place(FLAG, self.flag)]

    def pieces(self, state: Crossing) -> list[Sprite]:
        sprites = []
        for cell, plank in self.planks.items():
            look = PLANK if self._dry(cell, state) else SUNKEN
            sprites.append(self.board.place(art(look, COLOURS[plank.button]), cell))
        for button, row in self.buttons.cells():
            look = PRESSED if button in state.pressed else BUTTON
            sprites.append(self.buttons.place(art(look, COLOURS[button]), (button, row)))
        return sprites if self.lost(state) else [*sprites, self.board.place(WALKER, state.walker)]


@dataclass(frozen=True)
class LagoonTier(Tier):
    islands: tuple[int, int]
    buttons: int
    planked: float
    """The share of the cells between islands that are planks."""
    clicks: int
    """The least number of clicks in the shortest solution."""


class Bridges(PuzzleGame[LagoonTier]):
    name = "bridges"
    controls = (1, 2, 3, 4, CLICK)
    background = BLUE
    bar = ("top", YELLOW, WHITE)
    tiers = (
        LagoonTier((3, 1), buttons=1, planked=0.3, clicks=1, budget=40),
        LagoonTier((3, 2), buttons=2, planked=0.5, clicks=2, budget=48),
        LagoonTier((4, 2), buttons=2, planked=0.6, clicks=3, budget=56),
        LagoonTier((4, 3), buttons=3, planked=0.7, clicks=4, budget=64),
        LagoonTier((4, 3), buttons=3, planked=0.9, clicks=6, budget=80),
    )

    def draft(self, tier: LagoonTier, rng: Random) -> Lagoon | None:
        width, height = (SPAN * (count - 1) + 1 for count in tier.islands)
        board = TileGrid(width, height, tile=6, lift=5)
        land = {(x, y) for x, y in board.cells() if x % SPAN == y % SPAN == 0}
        planks = {}
        for cell in _causeways(sorted(land), rng):
            if rng.random() < tier.planked:
                planks[cell] = Plank(rng.randrange(tier.buttons), rng.random() < 0.4)
            else:
                land.add(cell)
        ends = [(x, rng.randrange(0, height, SPAN)) for x in (0, width - 1)]
        walker, flag = rng.sample(ends, 2)
        buttons = TileGrid(tier.buttons, 1, tile=12, lift=-26)
        lagoon = Lagoon(board, buttons, frozenset(land), planks, flag, Crossing(walker))
        solution = lagoon.solve(tier.budget // 2) or []
        return lagoon if sum(action[0] == CLICK for action in solution) >= tier.clicks else None


def _causeways(islands: list[Cell], rng: Random) -> list[Cell]:
    """The cells between most pairs of neighbouring islands."""
    right, down = 4, 2
    return [
        neighbour(island, direction, distance)
        for island in islands
        for direction in (right, down)
        if neighbour(island, direction, SPAN) in islands and rng.random() < 0.8
        for distance in range(1, SPAN)
    ]
