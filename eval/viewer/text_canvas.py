"""A canvas of coloured characters, for terminals. A half block shows two pixels of a picture."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .canvas import Box, Canvas, Picture
from .theme import BACKGROUND, TEXT, Colour

type Line = list[tuple[str, str]]
"""Runs of (style, text), as prompt_toolkit takes them."""

BARS = " ▁▂▃▄▅▆▇█"
SMALL_SCALES = (1, 1 / 2, 3 / 8, 1 / 4, 1 / 8)
PLACES = np.array([1 << 16, 1 << 8, 1])


def _packed(colours: Colour | Picture) -> NDArray[np.int64]:
    """Pack each RGB colour of a (..., 3) array into one integer."""
    return np.asarray(colours) @ PLACES


def resample(pixels: NDArray[np.int64], columns: int, rows: int) -> NDArray[np.int64]:
    """Resize a picture of (height, width) to (rows, columns).

    Where pixels must share a place, the colour that is rarest in the picture gets it, so that thin
    lines and single wrong pixels survive.
    """
    colours, indices, counts = np.unique(pixels, return_inverse=True, return_counts=True)
    rarest_first = counts.argsort(kind="stable")
    ranks = rarest_first.argsort()[indices]
    for axis, size in enumerate((rows, columns)):
        ranks = np.minimum.reduceat(ranks, np.arange(size) * pixels.shape[axis] // size, axis)
    return colours[rarest_first[ranks]]


class TextCanvas(Canvas):
    def __init__(self, columns: int, rows: int) -> None:
        super().__init__(columns, rows)
        # In a smaller terminal, margins would cost the board its full size.
        self.margin = int(columns >= 106 and rows >= 42)
        self._letters = np.full((rows, columns), " ")
        self._ink = np.full((rows, columns), _packed(TEXT))
        self._paper = np.full((rows, columns), _packed(BACKGROUND))
        self._bold = np.full((rows, columns), False)

    def _cells(self, box: Box) -> tuple[slice, slice]:
        left, top = int(box.left), int(box.top)
        return slice(top, top + math.ceil(box.height)), slice(left, left + int(box.width))

    def _write(self, box: Box, text: str, colour: Colour, bold: bool) -> None:
        cells = self._cells(box._replace(width=len(text), height=1))
        self._letters[cells] = list(text[: self._letters[cells].shape[1]])
        self._ink[cells], self._bold[cells] = _packed(colour), bold

    def fill(self, box: Box, colour: Colour) -> None:
        cells = self._cells(box)
        self._letters[cells], self._paper[cells] = " ", _packed(colour)

    def fit(self, box: Box, columns: int, rows: int) -> Box:
        room = min(box.width / columns, 2 * box.height / rows)
        # An even scale gives each pixel whole cells, so that the mouse can reach every one.
        scale = room // 2 * 2 or next((part for part in SMALL_SCALES if part <= room), 0)
        width, height = math.ceil(columns * scale), math.ceil(rows * scale) / 2
        left, top = box.left + (box.width - width) // 2, box.top + (box.height - height) // 2
        return Box(left, top, width, height)

    def resolves(self, box: Box, columns: int) -> bool:
        return box.width >= columns

    def picture(self, box: Box, picture: Picture, ruled: bool = False) -> None:
        cells = self._cells(box)
        if not self._letters[cells].size:
            return
        pixels = resample(_packed(picture), int(box.width), math.ceil(2 * box.height))
        upper, lower = pixels[::2], pixels[1::2]
        self._letters[cells], self._ink[cells], self._bold[cells] = "▀", upper, False
        self._paper[cells][: len(lower)] = lower

    def curve(self, box: Box, values: Sequence[float], colour: Colour) -> None:
        cells = self._cells(box)
        rows, columns = self._letters[cells].shape
        if values:
            heights = np.interp(
                np.linspace(0, len(values) - 1, columns), range(len(values)), values
            )
            eighths = np.rint(heights * rows * 8) - 8 * np.arange(rows)[::-1, None]
            self._letters[cells] = np.array(list(BARS))[eighths.clip(0, 8).astype(int)]
            self._ink[cells] = _packed(colour)

    def marker(self, x: float, y: float, colour: Colour) -> None:
        self.fill(Box(x, y, 1, 1), colour)
        self._write(Box(x, y, 1, 1), "+", BACKGROUND, bold=True)

    def lines(self) -> list[Line]:
        """What has been drawn, row by row."""
        planes = (self._letters, self._ink, self._paper, self._bold)
        return [_runs(*row) for row in zip(*(plane.tolist() for plane in planes), strict=True)]

    def __str__(self) -> str:
        return "\n".join("".join(row) for row in self._letters.tolist())


def _runs(letters: list[str], inks: list[int], papers: list[int], bolds: list[bool]) -> Line:
    line, position = [], 0
    for (ink, paper, bold), run in itertools.groupby(zip(inks, papers, bolds, strict=True)):
        start, position = position, position + len(list(run))
        style = f"#{ink:06x} bg:#{paper:06x}{' bold' * bold}"
        line.append((style, "".join(letters[start:position])))
    return line
