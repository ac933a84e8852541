"""Reads a world through its text rendering, as Gymnasium's toy-text worlds give one."""

import sys
from collections.abc import Callable
from itertools import groupby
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
        self._box: tuple[slice, slice] | None = None
        self.names = Names((), CHANNELS, ({}, _COLOUR_NAMES, _COLOUR_NAMES, _STYLE_NAMES))

    def begin(self) -> None:
        self._box = None

    def grid(self, observation: Any) -> Grid:
        lines = self._lines()
        if self._box is None:
            self._box = _find_board([line.plain for line in lines])
        rows, columns = self._box
        cells = np.zeros((rows.stop - rows.start, columns.stop, len(CHANNELS)), np.int32)
        cells[..., 0] = BLANK
        for row, line in zip(cells, lines[rows], strict=False):
            _write(row, line)
        grid = cells[:, columns].copy()
        if new := set(grid[..., 0].flat) - self.names.values[0].keys():
            names = {int(code): "blank" if code == BLANK else chr(code) for code in sorted(new)}
            self.names = self.names.with_values(names, len(CHANNELS))
        return read_only(grid)

    def _lines(self) -> list[Text]:
        drawn = self._render()
        text = drawn.getvalue() if hasattr(drawn, "getvalue") else drawn
        if not isinstance(text, str) or not text.strip():
            raise UnplayableError(
                f"The environment's text rendering is {text!r:.80}, and no board."
            )
        return [*Text.from_ansi(text.replace("\r\n", "\n")).split("\n", allow_blank=True)]


def _find_board(lines: list[str]) -> tuple[slice, slice]:
    """The longest run of lines of one width, if that is most of them, and else all the lines."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    runs = [[*run] for _, run in groupby(filled, lambda number: len(lines[number]))]
    longest = max(runs, key=lambda run: (len(run), len(lines[run[0]])))
    chosen = longest if 2 * len(longest) > len(filled) else filled
    rows = slice(chosen[0], chosen[-1] + 1)
    width = max(map(len, lines[rows]))
    marks = np.array([[mark != " " for mark in line.ljust(width)] for line in lines[rows]])
    used = np.flatnonzero(marks.any(axis=0))
    pitch = int(np.gcd.reduce(np.diff(used))) if len(used) > 1 else 1
    columns = slice(int(used[0]), int(used[-1]) + 1, pitch)
    if pitch == 1 or not marks[:, columns].all():
        columns = slice(0, width)
    if max(marks[:, columns].shape) > LONGEST_SIDE:
        raise UnplayableError(f"A grid has at most {LONGEST_SIDE} cells a side, unlike this text.")
    return rows, columns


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
