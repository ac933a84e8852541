"""What the pairs that know a library share: their seat at a game, and numbers as symbols."""

from collections.abc import Sequence

from ...envs.errors import InputError
from ...envs.referential import Canvases, Demonstration, Library, load_library, pad
from ...envs.referential.grids import LARGEST_SIDE, as_grid
from ...envs.referential.seats import Game


class LibrarySeat:
    """A speaker or executor that knows a library of operations.

    With none of its own, it takes that of the game which it joins, and library A until then.
    """

    def __init__(self, library: str | Library | None = None) -> None:
        self._own_library = None if library is None else load_library(library)
        self.game = Game()

    def join(self, game: Game) -> None:
        self.game = game

    @property
    def library(self) -> Library:
        return self._own_library or self.game.library or load_library()


def pad_pairs(demonstrations: Sequence[Demonstration]) -> Canvases:
    """Check demonstrations, and pad them to the smallest canvas, as (pairs, 2, side, side)."""
    grids = [as_grid(grid, "A demonstration") for pair in demonstrations for grid in pair]
    if not grids or len(grids) != 2 * len(demonstrations):
        raise InputError("A speaker needs one or more demonstrations, each of two grids.")
    side = min(max(max(grid.shape) for grid in grids), LARGEST_SIDE)
    return pad(grids, side).reshape(-1, 2, side, side)


def to_digits(number: int, base: int, count: int) -> list[int]:
    """The lowest `count` digits of a number, the least significant first."""
    return [number // base**place % base for place in range(count)]


def from_digits(digits: Sequence[int], base: int) -> int:
    return sum(int(digit) * base**place for place, digit in enumerate(digits))
