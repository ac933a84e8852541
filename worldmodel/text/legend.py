"""The lines that draw a theory's figures."""

from collections.abc import Sequence

import numpy as np

from ..grids import LONGEST_SIDE
from ..language.pictures import Picture
from . import parsing as p
from .nouns import A_NUMBER, Nouns

ROW, CLEAR_MARK = "|", "."
_FIGURE = "Figure {} is drawn in {}"


def write_figures(nouns: Nouns) -> list[str]:
    """For each figure, a line that lists its cells, and rows that number them from 1."""
    lines = []
    for number, figure in enumerate(nouns.figures, 1):
        lines.append(_FIGURE.format(number, p.joined(map(nouns.cell, figure.colours), "and")) + ".")
        for row in figure.marks.tolist():
            lines.append(
                f"  {ROW} " + " ".join(str(mark + 1) if mark >= 0 else CLEAR_MARK for mark in row)
            )
    return lines


def read_figure(nouns: Nouns, heading: str, rows: Sequence[str]) -> Picture:
    """The inverse of `write_figures`, for the next figure."""
    cells = p.listed(nouns.a_cell, "and")
    number, colours = p.Line(heading).read(p.phrase(_FIGURE, p.together, A_NUMBER, cells))
    if number != len(nouns.figures) + 1:
        raise ValueError(
            f"figures are numbered in order, so this is figure {len(nouns.figures) + 1}"
        )
    numbers = {CLEAR_MARK: -1} | {str(mark + 1): mark for mark in range(len(colours))}
    marks = [row.partition("#")[0].strip().removeprefix(ROW).split() for row in rows]
    if wrong := [mark for row in marks for mark in row if mark not in numbers]:
        raise ValueError(f"its rows hold {wrong[0][:20]!r}, and not '.' or 1 to {len(colours)}")
    if len({*map(len, marks)}) != 1 or max(len(marks), len(marks[0])) > 2 * LONGEST_SIDE:
        raise ValueError(
            f"a figure has rows of one length, and at most {2 * LONGEST_SIDE} cells a side"
        )
    picture = Picture.of(
        np.array([[numbers[m] for m in row] for row in marks], int), colours.__getitem__
    )
    if not picture.colours:
        raise ValueError("a figure has at least one cell")
    return picture
