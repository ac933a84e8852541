"""Parts that several screens draw."""

import textwrap
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from .canvas import Box, Canvas, Picture
from .screen import Command, Phrase, draw_phrases
from .theme import CARD, MUTED, TEXT, Colour

_PICTURE_ROWS = 3
_GUTTER = 2 * _PICTURE_ROWS + 1


def card(canvas: Canvas, box: Box, title: str, *notes: Phrase) -> Box:
    """Draw a panel with a heading, and return the room inside it."""
    canvas.fill(box, CARD)
    heading, inside = box.inset(1).cut_top(1)
    draw_phrases(canvas, heading, [(title, TEXT), *notes])
    return inside


def draw_picture(canvas: Canvas, box: Box, picture: Picture, ruled: bool = False) -> Box:
    """Draw a picture as large as fits, and return where it lies."""
    place = canvas.fit(box, picture.shape[1], picture.shape[0])
    canvas.picture(place, picture, ruled)
    return place


@lru_cache(maxsize=2048)
def _wrapped(line: str, width: int) -> list[str]:
    indent = " " * min(len(line) - len(line.lstrip()) + 2, width // 2)
    return textwrap.wrap(line, width, subsequent_indent=indent, break_on_hyphens=False) or [""]


class _Row(NamedTuple):
    text: str
    colour: Colour
    indent: int = 0
    picture: Picture | None = None
    """A picture that begins on this row."""


def _rows(line: Phrase, width: int, pictures: Sequence[Picture]) -> list[_Row]:
    text, colour = line
    indent = _GUTTER * bool(pictures)
    texts = _wrapped(text, width - indent)
    pictures = pictures[: max(2, len(texts) // _PICTURE_ROWS)]
    starts = [each for picture in pictures for each in (picture, *[None] * (_PICTURE_ROWS - 1))]
    return [_Row(text or "", colour, indent, start) for text, start in zip_longest(texts, starts)]


class Scroll:
    """Wrapped lines of text, which may be more than fit."""

    def __init__(self) -> None:
        self.first = 0

    def move(self, lines: int) -> None:
        self.first = max(0, self.first + lines)

    def commands(self) -> list[Command]:
        return [
            Command(("page up",), lambda: self.move(-5)),
            Command(("page down",), lambda: self.move(5)),
        ]

    def listen(self, canvas: Canvas, box: Box) -> None:
        """Scroll when the wheel turns over a box."""
        canvas.listen(box, wheel_up=lambda *_: self.move(-2), wheel_down=lambda *_: self.move(2))

    def draw(
        self,
        canvas: Canvas,
        box: Box,
        lines: Sequence[Phrase],
        pictures: Mapping[str, Sequence[Picture]] | None = None,
    ) -> None:
        """A line's `pictures` stand one below another at its left."""
        width, height = int(box.width), int(box.height)
        if width < 2 or height < 1:
            return
        pictures = pictures if pictures and width > 3 * _GUTTER else {}
        rows = [row for line in lines for row in _rows(line, width, pictures.get(line[0], ()))]
        self.first = min(self.first, max(0, len(rows) - height))
        shown = rows[self.first : self.first + height]
        if (hidden := len(rows) - self.first - height) > 0 and height > 1:
            shown[-1], height = _Row(f"↓ {hidden + 1} more lines", MUTED), height - 1
        self.listen(canvas, box)
        for number, (text, colour, indent, picture) in enumerate(shown):
            line, box = box.cut_top(1)
            canvas.text(line.cut_left(indent)[1], text, colour)
            if picture is not None:
                rows_left = min(_PICTURE_ROWS, height - number)
                place = line._replace(width=2 * _PICTURE_ROWS, height=rows_left)
                draw_picture(canvas, canvas.padded(place), picture)
