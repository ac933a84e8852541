"""How a game's grids are drawn: as coloured cells, in the world's own sprites, or as its text."""

from collections.abc import Callable
from sys import maxunicode

import numpy as np
from PIL import Image
from rich.color import Color

from ....envs.games import AnyStep
from ....envs.gridworlds import GridStep, Names
from ....envs.gridworlds.readers.text import BLANK, CHANNELS, STYLES
from ....envs.gridworlds.spaces import Grid
from ....envs.palette import CELL_PALETTE, shades
from ...worldmodel.captions import Figure, grid_of, painted
from ..canvas import Box, Canvas, Picture
from ..theme import BACKGROUND, CARD, TEXT, Colour
from ..widgets import draw_picture

type Draw = Callable[[Grid], Picture | None]
"""Draws any grid of one world, or gives None if the world has no look of its own."""

LUMINANCE = np.array([0.3, 0.59, 0.11])
LEAST_TILE = 4
"""With fewer pixels than this across, a sprite cannot be made out, and gives way to its colour."""
LEAST_WORD = 4
"""A name is cut short to fit its cell, but not to fewer characters than this."""


class GridLook:
    """Draws each cell in a colour that depends only on what it holds."""

    unit = "pixel"
    """What a grid is made of."""

    def colours(self, grid: Grid) -> Picture:
        """(rows, columns, 3): one colour for each cell."""
        return CELL_PALETTE[shades(grid)]

    def extent(self, grid: Grid) -> tuple[slice, slice]:
        """The rows and the columns that are worth showing, from the first on."""
        return slice(None), slice(None)

    def draw(self, canvas: Canvas, box: Box, grid: Grid) -> Box:
        """Draw a grid as large as fits, and return where it lies."""
        return draw_picture(canvas, box, self.colours(grid))

    def thumbnail(self, figure: Figure) -> Picture | None:
        """A thing that a law speaks of."""
        return painted(figure, CARD)


class LabelledLook(GridLook):
    """Also writes in each cell what it holds, in the words that the laws use, if there is room."""

    unit = "cell"

    def __init__(self, names: Names) -> None:
        self._names = names

    def draw(self, canvas: Canvas, box: Box, grid: Grid) -> Box:
        colours = self.colours(grid)
        place = draw_picture(canvas, box, colours, ruled=True)
        for y, x in np.ndindex(grid.shape[:2]):
            cell = cell_of(place, grid, y, x)
            lines = self._label(np.atleast_1d(grid[y, x]).tolist(), int(cell.width))
            for line in lines[: int(cell.height)]:
                row, cell = cell.cut_top(1)
                canvas.label(row, line, ink_on(colours[y, x]))
        return place

    def _label(self, values: list[int], width: int) -> list[str]:
        if (self._names.channels or self._names.values) and width >= LEAST_WORD:
            words = (self._word(channel, value) for channel, value in enumerate(values))
            return [word for word in words if word not in ("", "padding")]
        numbers = ",".join(map(str, values))
        return [numbers] if len(numbers) <= width else []

    def _word(self, channel: int, value: int) -> str:
        """A channel's value in words. Beyond the first channel, 0 goes without saying."""
        names = self._names
        if names.values and value in names.values[channel] and (value or not channel):
            return names.values[channel][value]
        if value == 1 and names.channels:
            return names.channels[channel]
        return str(value) if value else ""


class SpriteLook(LabelledLook):
    """Draws grids as the world does."""

    def __init__(self, names: Names, draw: Draw) -> None:
        super().__init__(names)
        self._draw = draw

    def picture(self, grid: Grid) -> Picture:
        return np.asarray(self._draw(grid), np.uint8)

    def colours(self, grid: Grid) -> Picture:
        picture = Image.fromarray(self.picture(grid))
        return np.asarray(picture.resize(grid.shape[1::-1], Image.Resampling.BOX))

    def extent(self, grid: Grid) -> tuple[slice, slice]:
        """Leave out a level's padding, which is the zeros beyond a full rectangle of cells."""
        filled = np.atleast_3d(grid).any(axis=2)
        rows, columns = int(filled[:, 0].sum()), int(filled[0].sum())
        padded = grid.ndim == 3 and filled.sum() == filled[:rows, :columns].sum() == rows * columns
        return (slice(rows), slice(columns)) if padded and rows > 1 else super().extent(grid)

    def draw(self, canvas: Canvas, box: Box, grid: Grid) -> Box:
        picture, columns = self.picture(grid), grid.shape[1]
        place = canvas.fit(box, picture.shape[1], picture.shape[0])
        if not canvas.resolves(place, min(picture.shape[1], LEAST_TILE * columns)):
            return super().draw(canvas, box, grid)
        canvas.picture(place, picture)
        return place

    def thumbnail(self, figure: Figure) -> Picture | None:
        clear, picture = figure.marks < 0, self.picture(grid_of(figure))
        gaps = Image.fromarray(clear).resize(picture.shape[1::-1], Image.Resampling.NEAREST)
        return np.where(np.asarray(gaps)[..., None], CARD, picture).astype(np.uint8)


class TextLook(GridLook):
    """Draws a world that was read from its text as that text, in its colours."""

    unit = "cell"

    def draw(self, canvas: Canvas, box: Box, grid: Grid) -> Box:
        place = canvas.fit(box, grid.shape[1], grid.shape[0])
        if not canvas.resolves(place, 2 * grid.shape[1]):
            return super().draw(canvas, box, grid)
        papers = [[_inks(*cell[1:])[1] for cell in row] for row in grid.tolist()]
        canvas.picture(place, np.array(papers, np.uint8))
        for y, x in np.argwhere(grid[..., 0] > BLANK).tolist():
            code, *styling = grid[y, x].tolist()
            canvas.glyph(cell_of(place, grid, y, x), chr(min(code, maxunicode)), _inks(*styling)[0])
        return place

    def thumbnail(self, figure: Figure) -> Picture | None:
        """Draw no picture, since the laws spell out their characters."""
        return None


def look_of(step: AnyStep, draw: Draw | None = None) -> GridLook:
    """The most faithful look that there is for a step's game."""
    if not isinstance(step, GridStep):
        return GridLook()
    if draw is not None and draw(step.frame) is not None:
        return SpriteLook(step.names, draw)
    return TextLook() if step.names.channels == CHANNELS else LabelledLook(step.names)


def cell_of(place: Box, grid: Grid, y: int, x: int) -> Box:
    """The box of one cell of a grid that has been drawn in a place."""
    width, height = place.width / grid.shape[1], place.height / grid.shape[0]
    return Box(place.left + x * width, place.top + y * height, width, height)


def ink_on(paper: Colour | Picture) -> Colour:
    """A colour of text that can be read on another."""
    return BACKGROUND if LUMINANCE @ paper > 128 else TEXT


def _inks(colour: int, background: int, style: int) -> tuple[Colour, Colour]:
    """The colours of a character and of what lies behind it."""
    paper = _ansi(background) if background else CARD
    ink = _ansi(colour) if colour else ink_on(paper)
    return (paper, ink) if style >> STYLES.index("reverse") & 1 else (ink, paper)


def _ansi(number: int) -> Colour:
    """The colour of an ANSI number plus one, bright enough to be read on a dark screen."""
    code = (number - 1) % 256
    red, green, blue = Color.from_ansi(code + 8 if code < 8 else code).get_truecolor()
    return max(red, 90), max(green, 90), max(blue, 90)
