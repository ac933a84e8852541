"""Lamps: light every lamp. A click switches a lamp and those that are wired to it."""

from dataclasses import dataclass
from itertools import combinations
from random import Random

from arcengine import Sprite

from ..actions import CLICK, Action
from .board import (
    BLACK,
    CHARCOAL,
    DIRECTIONS,
    GREY,
    SKY,
    Cell,
    TileGrid,
    art,
    connected,
    neighbour,
    sprite,
)
from .engine import PuzzleGame, Tier
from .puzzle import Puzzle

LIT = art(".bbbbb. bbbbbbb bb000bb bb000bb bb000bb bbbbbbb .bbbbb.")
DARK = art(".99999. 9999999 9944499 9944499 9944499 9999999 .99999.")
ACROSS, DOWN = art("##", GREY), art("# #", GREY)
"""The pictures of wires, which touch neither of their lamps."""

type Dark = frozenset[Cell]


@dataclass(frozen=True)
class Circuit(Puzzle[Dark]):
    board: TileGrid
    wiring: dict[Cell, frozenset[Cell]]
    """For each lamp, all that a click on it switches."""
    start: Dark

    def actions(self, state: Dark) -> list[Action]:
        return [self.board.click(lamp) for lamp in self.wiring]

    def after(self, state: Dark, action: Action) -> Dark:
        return state ^ self.wiring.get(self.board.clicked(action), frozenset())

    def won(self, state: Dark) -> bool:
        return not state

    def solve(self, limit: int) -> list[Action] | None:
        """Find a shortest solution.

        Clicks commute and undo themselves, so it is enough to try sets of lamps.
        """
        masks = {lamp: self._mask(switched) for lamp, switched in self.wiring.items()}
        wanted = self._mask(self.start)
        for count in range(limit + 1):
            for lamps in combinations(masks, count):
                switched = 0
                for lamp in lamps:
                    switched ^= masks[lamp]
                if switched == wanted:
                    return [self.board.click(lamp) for lamp in lamps]
        return None

    def _mask(self, lamps: frozenset[Cell]) -> int:
        return sum(1 << (y * self.board.width + x) for x, y in lamps)

    def scenery(self) -> list[Sprite]:
        wires = []
        for x, y in self.wiring:
            left, top = self.board.corner((x, y))
            if (x + 1, y) in self.wiring:
                wires.append(sprite(ACROSS, left + 10, top + 5))
            if (x, y + 1) in self.wiring:
                wires.append(sprite(DOWN, left + 5, top + 10))
        return wires

    def pieces(self, state: Dark) -> list[Sprite]:
        return [self.board.place(DARK if lamp in state else LIT, lamp) for lamp in self.wiring]


@dataclass(frozen=True)
class CircuitTier(Tier):
    size: tuple[int, int]
    gaps: int
    clicks: int


class Lamps(PuzzleGame[CircuitTier]):
    name = "lamps"
    controls = (CLICK,)
    background = BLACK
    bar = ("left", SKY, CHARCOAL)
    tiers = (
        CircuitTier((3, 2), gaps=1, clicks=2, budget=24),
        CircuitTier((3, 3), gaps=0, clicks=2, budget=24),
        CircuitTier((4, 3), gaps=2, clicks=3, budget=28),
        CircuitTier((5, 4), gaps=5, clicks=4, budget=32),
        CircuitTier((5, 5), gaps=6, clicks=5, budget=40),
    )

    def draft(self, tier: CircuitTier, rng: Random) -> Circuit | None:
        board = TileGrid(*tier.size, tile=11)
        lamps = sorted(rng.sample(board.cells(), board.width * board.height - tier.gaps))
        if not connected(lamps):
            return None
        wiring = {
            lamp: frozenset({lamp, *(neighbour(lamp, way) for way in DIRECTIONS)} & {*lamps})
            for lamp in lamps
        }
        dark: Dark = frozenset()
        for lamp in rng.sample(lamps, tier.clicks):
            dark ^= wiring[lamp]
        circuit = Circuit(board, wiring, dark)
        # With every lamp dark there would be no sign of what a lit one looks like.
        fair = len(dark) < len(lamps) and circuit.solve(tier.clicks - 1) is None
        return circuit if fair else None
