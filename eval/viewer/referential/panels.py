"""Grids, demonstrations and messages."""

import colorsys
import math
from collections.abc import Callable, Sequence

from ....envs.palette import GRID_PALETTE
from ....envs.referential import Demonstration, Grid
from ..canvas import Box, Canvas
from ..theme import BACKGROUND, MUTED, TEXT, Colour

GOLDEN = (5**0.5 - 1) / 2
"""A step round the colour wheel that keeps neighbouring symbols far apart."""


def longest_side(*grids: Grid) -> int:
    return max(1, *(side for grid in grids for side in grid.shape))


def draw_grid(canvas: Canvas, box: Box, grid: Grid, side: int) -> Box:
    """Draw a grid at the scale at which one of `side` by `side` fills the box. Return its place."""
    box = box.inset(0, int(box.height >= 10))
    square, (rows, columns) = canvas.fit(box, side, side), grid.shape
    across, down = square.width / side, square.height / side
    # The corner stays on a whole cell, where a terminal can begin a picture.
    left = square.left + int((side - columns) * across / 2)
    top = square.top + int((side - rows) * down / 2)
    place = Box(left, top, columns * across, rows * down)
    if grid.size:
        canvas.picture(place, GRID_PALETTE[grid], ruled=True)
    return place


def draw_demonstrations(canvas: Canvas, box: Box, demonstrations: Sequence[Demonstration]) -> None:
    side = longest_side(*(grid for pair in demonstrations for grid in pair))
    rows = 1 if len(demonstrations) <= 5 else 2
    across, height = math.ceil(len(demonstrations) / rows), box.height // rows
    lines = (box._replace(top=box.top + row * height, height=height) for row in range(rows))
    places = [
        place for line in lines for place in line.columns(across, gap=2 + 4 * (box.width > 120))
    ]
    for place, (before, after) in zip(places, demonstrations, strict=False):
        width = max(0, min((place.width - 3) // 2, 2 * height))
        left, rest = place.inset(int(place.width - 2 * width - 3) // 2).cut_left(width, 1)
        arrow, right = rest.cut_left(1, 1)
        draw_grid(canvas, left, before, side)
        canvas.label(arrow, "→", MUTED)
        draw_grid(canvas, right._replace(width=width), after, side)


def symbol_colour(symbol: int) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb((0.6 + symbol * GOLDEN) % 1, 0.45, 0.92)
    return round(255 * red), round(255 * green), round(255 * blue)


def draw_symbols(
    canvas: Canvas,
    box: Box,
    symbols: Sequence[int],
    width: int,
    chosen: int | None = None,
    **handlers: Callable[[int], object],
) -> None:
    """A centred row of tiles, `width` wide with their gap. Handlers get a tile's position.

    Of more tiles than fit, those around the chosen one are drawn.
    """
    count = min(len(symbols), int(box.width + 1) // width)
    first = min(max(0, (chosen or 0) - count // 2), len(symbols) - count)
    box = box.inset(max(0, int(box.width - count * width + 1) // 2))
    for position in range(first, first + count):
        tile, box = box.cut_left(width - 1, 1)
        canvas.fill(tile, TEXT if position == chosen else symbol_colour(symbols[position]))
        number = str(symbols[position])
        label = f"[{number}]" if position == chosen and len(number) < width - 2 else number
        canvas.label(tile, label, BACKGROUND)
        bound = {name: lambda *_, n=position, f=run: f(n) for name, run in handlers.items()}
        canvas.listen(tile, (1, 1), **bound)
