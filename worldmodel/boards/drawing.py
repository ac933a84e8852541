"""Draws looks on pictures."""

from ..compiled import inner, kernel
from ..grids import Ints
from .board import LOOK, X, Y
from .catalogue import CLEAR, LookRow
from .records import Rows

INK, RIM = X + 1, X + 2
"""A paint is a look, a row and a column, then an ink or -1, and then the two offsets of a rim."""


@inner
def covers(pixels: Ints, look: LookRow, v: int, u: int) -> bool:
    """Whether a look has a pixel at an offset from its corner."""
    inside = 0 <= v < look.height and 0 <= u < look.width
    return inside and pixels[look.start + v * look.width + u] != CLEAR


@inner
def painted(pixels: Ints, look: LookRow, v: int, u: int, ink: int, dy: int, dx: int) -> int:
    """The value that a paint gives to one of its pixels, or `CLEAR`."""
    value = pixels[look.start + v * look.width + u]
    if value == CLEAR or ((dy != 0 or dx != 0) and covers(pixels, look, v + dy, u + dx)):
        return CLEAR
    return value if ink < 0 else ink


@kernel
def draw(image: Ints, rows: Ints, looks: Rows[LookRow], pixels: Ints, are_paints: bool) -> None:
    """Draw some things, or some paints, in order."""
    for row in rows:
        look, ink, dy, dx = looks[row[LOOK]], -1, 0, 0
        if are_paints:
            ink, dy, dx = row[INK], row[RIM], row[RIM + 1]
        for v in range(max(-row[Y], 0), min(look.height, image.shape[0] - row[Y])):
            for u in range(max(-row[X], 0), min(look.width, image.shape[1] - row[X])):
                value = painted(pixels, look, v, u, ink, dy, dx)
                if value != CLEAR:
                    image[row[Y] + v, row[X] + u] = value
