"""Reads a world through its text rendering, as Gymnasium's toy-text worlds give one."""

import re
import sys
from collections.abc import Callable
from itertools import takewhile
from statistics import multimode
from typing import Any

import numpy as np
from rich.color import Color, ColorSystem
from rich.style import Style
from rich.text import Text

from ..names import Names
from ..spaces import LONGEST_SIDE, Grid, UnplayableError, read_only
from .reader import Reader

BLANK = ord(" ")
COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
STYLES = ("bold", "dim", "italic", "underline", "reverse")
CHANNELS = ("character", "colour", "background", "style")
WRITING = re.compile(r"\d|[A-Za-z]{3}")
"""A pattern for writing, which every caption has. Single letters are things on the board."""
WORDS = re.compile(r"[A-Za-z]{3,}( *[:=)!]| +\w)")
"""A pattern for words, as in "Score: 3" or "(Left)". It does not match a row such as "SFFH"."""

_COLOUR_NAMES = dict(enumerate(("plain", *COLOURS, *(f"bright {name}" for name in COLOURS))))
_STYLE_NAMES = {0: "normal"} | {1 << bit: name for bit, name in enumerate(STYLES)}


class TextReader(Reader):
    """Makes a cell of each character. Its channels are the character's code, its colour, its
    background and its style. A colour is 0 if it is not set, and else its ANSI number plus one.

    The board is found at the start of each episode. Captions above and below it are left out, and
    so are blank columns that only space the cells.
    """

    bounds = 0, sys.maxunicode

    def __init__(self, render: Callable[[], Any]) -> None:
        self._render = render
        self._page: _Page | None = None
        self.names = Names((), CHANNELS, ({}, _COLOUR_NAMES, _COLOUR_NAMES, _STYLE_NAMES))

    def begin(self) -> None:
        self._page = None

    def grid(self, observation: Any) -> Grid:
        lines = self._lines()
        plain = [line.plain for line in lines]
        page = self._page = self._page or _Page(plain)
        cells = np.zeros((page.height, page.columns.stop, len(CHANNELS)), np.int32)
        cells[..., 0] = BLANK
        for row, line in zip(cells, lines[page.top_in(plain) :], strict=False):
            _write(row, line)
        grid = cells[:, page.columns].copy()
        if new := set(grid[..., 0].flat) - self.names.values[0].keys():
            names = {int(code): "blank" if code == BLANK else chr(code) for code in sorted(new)}
            self.names = self.names.with_values(names, len(CHANNELS))
        return read_only(grid)

    def _lines(self) -> list[Text]:
        drawn = self._render()
        text = drawn.getvalue() if hasattr(drawn, "getvalue") else drawn
        if not isinstance(text, str) or not text.strip():
            raise UnplayableError(
                f"The environment's text rendering is {text!r:.80}, which is not a board."
            )
        return [*Text.from_ansi(text.replace("\r\n", "\n")).split("\n", allow_blank=True)]


class _Page:
    """Where the board lies among the lines of an episode's first rendering.

    The lines of the commonest width show which marks the board is made of. A caption is a line
    above or below it whose marks are mostly other letters and digits.
    """

    def __init__(self, lines: list[str]) -> None:
        filled = [line for line in lines if line.strip()]
        wordless = [line for line in filled if not WORDS.search(line)] or filled
        width = max(multimode(map(len, wordless)))
        self._marks = {mark for line in wordless if len(line) == width for mark in line}
        kept = [
            number
            for number, line in enumerate(lines)
            if (line.strip() or len(line) == width) and not self._is_foreign(line)
        ]
        self.top, self.height = kept[0], kept[-1] + 1 - kept[0]
        self.columns = _find_columns(lines[self.top : self.top + self.height])
        self._first_heading = self._heading(lines)

    def top_in(self, lines: list[str]) -> int:
        """Find the board's first line in a later rendering, whose messages may differ."""
        heading, first = self._heading(lines), self._first_heading
        # Empty lines alone move nothing, since they may be rows of the board.
        if sum(map(bool, heading)) == sum(map(bool, first)):
            return self.top
        return self.top + len(heading) - len(first)

    def _heading(self, lines: list[str]) -> list[str]:
        """The messages and empty lines that a rendering begins with."""

        def is_above(line: str) -> bool:
            return not line or (bool(WORDS.search(line)) and self._is_foreign(line))

        return [*takewhile(is_above, lines)]

    def _is_foreign(self, line: str) -> bool:
        marks = re.findall("[A-Za-z]" if WORDS.search(line) else r"\S", line)
        foreign = sum(mark.isalnum() and mark not in self._marks for mark in marks)
        return 2 * foreign >= len(marks) and bool(WRITING.search(line))


def _find_columns(lines: list[str]) -> slice:
    """Find a board's columns, leaving out those that only space its cells apart."""
    width = max(map(len, lines))
    marks = np.array([[mark != " " for mark in line.ljust(width)] for line in lines])
    used = np.flatnonzero(marks.any(axis=0))
    pitch = int(np.gcd.reduce(np.diff(used))) if len(used) > 1 else 1
    columns = slice(int(used[0]), int(used[-1]) + 1, pitch)
    if pitch == 1 or not marks[:, columns].all():
        columns = slice(0, width)
    if max(marks[:, columns].shape) > LONGEST_SIDE:
        raise UnplayableError(
            f"A grid may have at most {LONGEST_SIDE} cells a side, and this text has more."
        )
    return columns


def _write(row: Grid, line: Text) -> None:
    codes = [ord(mark) for mark in line.plain[: len(row)]]
    row[: len(codes), 0] = codes
    for start, end, style in line.spans:
        if isinstance(style, Style):
            flags = sum(1 << bit for bit, name in enumerate(STYLES) if getattr(style, name))
            row[start:end, 1:] = _number(style.color), _number(style.bgcolor), flags


def _number(colour: Color | None) -> int:
    number = colour and colour.downgrade(ColorSystem.EIGHT_BIT).number
    return 0 if number is None else number + 1
