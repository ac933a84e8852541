"""Six original games in the manner of ARC-AGI-3, whose levels are generated from a seed."""

from typing import Any

from ...errors import unknown_name
from ..actions import Action
from .bridges import Bridges
from .crates import Crates
from .engine import PuzzleGame
from .gems import Gems
from .jars import Jars
from .lamps import Lamps
from .pucks import Pucks

BUNDLED: dict[str, type[PuzzleGame[Any]]] = {
    game.name: game for game in (Gems, Crates, Lamps, Jars, Pucks, Bridges)
}
"""Each name's arcengine game class, which is built as `cls(seed=...)`."""

DEFAULT_GAME = Gems.name


def solve(name: str, seed: int) -> list[list[Action]]:
    """A shortest solution of each level of a bundled game."""
    if name not in BUNDLED:
        raise unknown_name("bundled game", name, BUNDLED)
    game = BUNDLED[name](seed=seed)
    return [game.solution(level) for level in range(len(game.tiers))]
