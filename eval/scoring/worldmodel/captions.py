"""A theory's lines beside small pictures of the things that they name."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....envs.palette import CELL_PALETTE, shades
from ....worldmodel import Theory
from ....worldmodel.cells import Cells
from ....worldmodel.perception.sprites import CLEAR, Sprite
from ....worldmodel.text.document import pictures
from ....worldmodel.text.legend import ROW


class Caption(NamedTuple):
    """A line, and the name and sprite of each picture that it speaks of."""

    text: str
    pictures: tuple[tuple[str, Sprite], ...] = ()


def captions(theory: Any) -> list[Caption]:
    """The laws that have held most come first, and pictures stand in for the legend's drawings.

    Another kind of theory gives the lines that it prints.
    """
    if not isinstance(theory, Theory):
        return [Caption(line) for line in str(theory).splitlines()]
    written = theory.to_dict()
    laws = zip(theory.laws, map(Caption, written["laws"], pictures(theory)), strict=True)
    ranked = sorted(laws, key=lambda pair: (not pair[0].trusted, -pair[0].held))
    legend = written["legend"]
    drawn = [line.lstrip().startswith(ROW) for line in (*legend, "")]
    tables = [line for n, line in enumerate(legend) if not any(drawn[n : n + 2])]
    others = *written["gauges"], *written["keys"], *tables
    return [*(caption for _, caption in ranked), *map(Caption, others)]


def painted(sprite: Sprite, ground: tuple[int, int, int], cells: Cells = ()) -> NDArray[np.uint8]:
    """(height, width, 3): a sprite on a ground, in the colours that the board gives its `cells`."""
    clear = sprite.grid == CLEAR
    grid = np.array(cells)[np.where(clear, 0, sprite.grid)] if cells else sprite.grid
    return np.where(clear[..., None], ground, CELL_PALETTE[shades(grid)]).astype(np.uint8)
