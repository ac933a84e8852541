"""A theory's lines beside small pictures of the things that they name."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...envs.gridworlds.spaces import Grid
from ...envs.palette import CELL_PALETTE, shades
from ...worldmodel import Theory
from ...worldmodel.language.pictures import Picture
from ...worldmodel.text.document import law_pictures

type Figure = Picture
"""A picture in a theory, which is made of a world's own cells."""


class Caption(NamedTuple):
    """A line, and the name and figure of each picture that it speaks of."""

    text: str
    pictures: tuple[tuple[str, Figure], ...] = ()


def lines_of(theory: Any) -> list[str]:
    """The lines that a theory prints, without the exceptions, of which there may be thousands."""
    return str(
        replace(theory, exceptions=()) if isinstance(theory, Theory) else theory
    ).splitlines()


def captions(theory: Any) -> list[Caption]:
    """Return a theory's lines with their pictures, the laws first.

    Another kind of theory gives the lines that it prints.
    """
    if not isinstance(theory, Theory):
        return [*map(Caption, lines_of(theory))]
    written = replace(theory, exceptions=()).to_dict()
    laws = zip(written["laws"], law_pictures(theory), strict=True)
    roles = Theory(controls=theory.controls, labels=theory.labels).to_dict()["world"][-1:]
    others = written["gauges"] + (roles if theory.arrows or theory.undo else [])
    return [*(Caption(text, (*named.items(),)) for text, named in laws), *map(Caption, others)]


def grid_of(figure: Figure) -> Grid:
    """Turn a figure into a grid of its world. Where it is clear, it gets one of its own cells."""
    return np.array(figure.colours)[figure.marks]


def painted(figure: Figure, ground: tuple[int, int, int]) -> NDArray[np.uint8]:
    """Draw a figure on a ground, as (height, width, 3), in the colours that the board uses."""
    colours = CELL_PALETTE[shades(grid_of(figure))]
    return np.where(figure.marks[..., None] < 0, ground, colours).astype(np.uint8)
