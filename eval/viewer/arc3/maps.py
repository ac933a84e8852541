"""The map that a player has made of a world which it sees only in part."""

import numpy as np

from ....agents.players.worldmodel import Sketch
from ....envs.gridworlds import Names
from ....worldmodel import State
from ..canvas import Box, Canvas
from ..theme import ACCENT, CARD, MUTED, NOTICE
from ..widgets import card, draw_picture
from .looks import GridLook, cell_of, ink_on
from .panels import size_of

ARROWS, NO_ARROW = "↑←↓→", "@"
COMMON = 0.1
"""A cell that fills this share of the map needs no letter."""


def draw_map(
    canvas: Canvas, box: Box, state: State, look: GridLook, names: Names, sketch: Sketch | None
) -> None:
    """Draw a state's map with its unknown cells blank, and mark the viewer and its plan. A rare
    cell bears the first letter of its name."""
    window, grid, frame, is_known = state.window, state.grid.copy(), state.frame, state.is_known
    assert window
    inside = card(canvas, box, "Map", (f"{is_known.sum()} cells seen", MUTED))
    firsts, values = np.atleast_3d(grid)[..., 0], names.values[0] if names.values else {}
    is_rare = is_known & (np.bincount(frame.ravel())[frame] < COMMON * is_known.sum())
    letters = {(y, x): values.get(firsts[y, x], "")[:1] for y, x in np.argwhere(is_rare).tolist()}
    is_viewer = np.zeros_like(is_known)
    arrows = ARROWS if len(window.viewer) > 1 else NO_ARROW
    for cell, arrow in zip(window.viewer, arrows, strict=True):
        is_viewer |= (is_here := frame == state.level.catalogue.value(cell))
        for y, x in np.argwhere(is_here).tolist():
            letters[y, x] = arrow
    grid[is_viewer | ~is_known] = window.ground  # The world has no look for the map's own cells.
    colours = look.colours(grid).copy()
    colours[~is_known], colours[is_viewer] = CARD, NOTICE
    place = draw_picture(canvas, inside.inset(0, canvas.margin), colours, ruled=True)
    for (y, x), letter in letters.items():
        if letter:
            canvas.glyph(cell_of(place, grid, y, x), letter, ink_on(colours[y, x]))
    if sketch:
        for cell in sketch.way[1:]:
            canvas.mark(place, size_of(grid), cell, ACCENT)
