"""Older laws about pictures: those that draw, and those that speak of places and distances."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.core.language.pictures import Picture
from rulegym.worldmodel.core.migration import KeptLinesWarning
from rulegym.worldmodel.core.migration.sketches import lifted, parts_of

COLOURS = {".": 0, "y": 11, "g": 14, "r": 8, "b": 9, "k": 5, "*": -1}
HEAD = """RuleGym theory, version 4
Key 1 points up, key 2 points down, key 3 points left and key 4 points right.
The pink bar, 64 pixels long and 1 thick, 63 from the top and 0 from the right, turns charcoal in \
50 actions, counting all actions, rounded to the nearest.
"""
PICTURES = {
    "hero": "bb/by",
    "dazed hero": "bb/bb",
    "twin": "yb*/*bb",
    "lamp": "...../.rr../.r.../.....",
    "glow": "*****/*gg**/*g**y/*****",
    "tile": "ggg/gkg/ggg",
    "cross": "*r*/rkr/*r*",
    "stamp": "yy/y*",
    "hero and post": "bb*r/by*r",
    "floor": "/".join(["." * 30] * 30),
}
WALKS = "When an arrow is pressed, anything coloured like the hero moves 2 cells along the arrow"
ON_5 = "When the action is key 5,"
LIGHTS = f"{ON_5} the board rewrites the lamp as the glow wherever it shows, as drawn."
CONVEYS = f"{ON_5} the board conveys a box of pixels 4 pixels"


def board(*figures):
    """A white board with some figures, each of which is a drawing and its corner."""
    grid = np.zeros((64, 64), int)
    for rows, y, x in figures:
        image = np.array([[COLOURS[c] for c in row] for row in PICTURES.get(rows, rows).split("/")])
        np.copyto(grid[y : y + len(image), x : x + image.shape[1]], image, where=image >= 0)
    return grid


def theory_of(laws):
    key = "w for white, y for yellow, g for green, r for red, b for blue and k for black"
    legend = (
        f"The {name}: drawn in cells, with {key}.\n| "
        + rows.replace(".", "w").replace("*", ".").replace("/", "\n| ")
        for name, rows in PICTURES.items()
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", KeptLinesWarning)
        return Theory.parse("\n".join([HEAD, laws, *legend]))


CASES = {
    "a range of columns": (
        f"{WALKS} if its left edge is above 15.",
        [("hero", 10, 10), ("hero", 10, 20)],
        [2],
        [("hero", 10, 10), ("hero", 12, 20)],
    ),
    "a range of starting columns": (
        f"{WALKS} if its starting column is below 11 and its starting row is not 20.",
        [("hero", 10, 10), ("hero", 20, 10), ("hero", 30, 12)],
        [4, 4],
        [("hero", 10, 14), ("hero", 20, 10), ("hero", 30, 12)],
    ),
    "the edge several steps away": (
        f"{WALKS}, unless the colours met in moving so, times 4 include the edge.",
        [("hero", 10, 52)],
        [4, 4, 4],
        [("hero", 10, 56)],
    ),
    "a jump is judged from where it starts": (
        f"{WALKS}.\nWhen an arrow is pressed, the hero moves 20 cells "
        "against the arrow if its left edge is above 11.",
        [("hero", 30, 10)],
        [4],
        [("hero", 30, 12)],
    ),
    "nearness to the player": (
        f"{WALKS}.\n{ON_5} anything red turns green if its distance to the player in cells is "
        "below 4.",
        [("hero", 10, 10), ("rr/rr", 12, 10), ("rr/rr", 20, 10)],
        [5],
        [("hero", 10, 10), ("gg/gg", 12, 10), ("rr/rr", 20, 10)],
    ),
    "an offset to the click": (
        f"{WALKS}.\nWhen the action is a click, anything coloured like the red 2×2 block turns "
        "green if its offset down to the clicked thing in cells is above 5.",
        [("yy/yy", 20, 4), ("rr/rr", 8, 30), ("rr/rr", 20, 30)],
        [(6, 4, 20)],
        [("yy/yy", 20, 4), ("gg/gg", 8, 30), ("rr/rr", 20, 30)],
    ),
    "the board's distance to the click": (
        f"{WALKS}.\nWhen the action is a click, anything yellow turns green if it is clicked.\n"
        "When the action is a click, the board draws the stamp, shifted 9 cells right, if its "
        "distance to the clicked thing in cells is below 10.\nWhen the action is a click, the "
        "board draws the stamp, shifted 9 cells down, if its distance to the clicked thing in "
        "cells is above 10.",
        [("yy/yy", 28, 32)],
        [(6, 32, 28)],
        [("gg/gg", 28, 32), ("stamp", 0, 9)],
    ),
    "what a jump to the click crosses": (
        "When the action is a click, the hero moves to the click if the colours crossed in moving "
        "so include red.",
        [("hero", 10, 10), ("r", 12, 12), ("hero", 40, 10)],
        [(6, 21, 21)],
        [("hero", 20, 20), ("r", 12, 12), ("hero", 40, 10)],
    ),
    "a click on a sprite's lesser colour": (
        f"{WALKS}.\nWhen the clicked thing's colours are yellow, the hero vanishes.",
        [("hero", 10, 10)],
        [(6, 11, 11)],
        [],
    ),
    "a sprite's size": (
        f"{WALKS}.\n{ON_5} anything (such as the twin) vanishes if its width is 3.",
        [("hero", 10, 10), ("twin", 20, 20)],
        [5],
        [("hero", 10, 10)],
    ),
    "a rewrite wherever it shows": (
        LIGHTS,
        [("lamp", 10, 10), ("lamp", 30, 20), ("rr/rr", 40, 40)],
        [5],
        [("glow", 10, 10), ("glow", 30, 20), ("rr/rr", 40, 40)],
    ),
    "a rewrite that gives way": (
        f"{LIGHTS}\nWhen the action is key 1, anything gives way to what was first there.",
        [("lamp", 10, 10)],
        [5, 1],
        [("lamp", 10, 10)],
    ),
    "a rewrite within a sprite": (
        f"{WALKS}.\n{ON_5} the board rewrites the blue 2×1 block as the yellow 2×1 block wherever "
        "it shows, as drawn.",
        [("hero", 10, 10)],
        [5],
        [("yy/by", 10, 10)],
    ),
    "a rewrite beside a figure that never moves": (
        "When the action is a click, the tile rewrites the white 2×2 block as the stamp, shifted 2 "
        "cells right, as drawn, if it is clicked.",
        [("tile", 10, 10), ("tile", 20, 10)],
        [(6, 10, 10)],
        [("tile", 10, 10), ("stamp", 10, 12), ("tile", 20, 10)],
    ),
    "a rewrite that only its own test would hold back is left out": (
        f"{ON_5} the tile rewrites the red 2×2 block as the stamp, shifted 4 cells up, as drawn.",
        [("tile", 10, 10)],
        [5],
        [("tile", 10, 10)],
    ),
    "a figure that shrinks": (
        f"{ON_5} the tile shrinks 2 cells left, leaving yellow.",
        [("tile", 10, 10)],
        [5],
        [("gyy/gyy/gyy", 10, 10)],
    ),
    "a colour that spreads within a sprite": (
        f"{ON_5} the cross spreads all round over black.",
        [("cross", 10, 10)],
        [5],
        [("*r*/rrr/*r*", 10, 10)],
    ),
    "a cell that spreads": (
        f"{ON_5} anything coloured like the red 1×1 block spreads all round over white.",
        [("rg", 10, 10)],
        [5],
        [("*r/rr/*r", 9, 9), ("g", 10, 11)],
    ),
    "a drawing that makes a sprite": (
        f"{WALKS}.\n{ON_5} the board draws the hero and post, shifted 10 cells right and 10 down.",
        [],
        [5, 2],
        [("hero", 12, 10), ("r/r", 10, 13)],
    ),
    "a sprite that faces the arrow in a mirrored look": (
        "When an arrow is pressed, the twin turns to face the arrow, looking like the stamp when "
        "it faces up.",
        [("twin", 10, 10)],
        [2],
        [("*y/yy", 10, 10)],
    ),
    "the clicked cell": (
        "When the action is a click, the clicked cell turns green.",
        [("r", 10, 10), ("r", 20, 20)],
        [(6, 10, 10)],
        [("g", 10, 10), ("r", 20, 20)],
    ),
    "a belt to the left": (
        f"{WALKS}.\n{CONVEYS} left, with corners at 8 pixels down and at 40 pixels right and 16 "
        "down.",
        [("rr/rr", 10, 20), ("hero", 10, 30), ("rr/rr", 11, 51), ("r", 21, 20)],
        [5],
        [("rr/rr", 10, 16), ("hero", 10, 26), ("rr/rr", 11, 51), ("r", 21, 20)],
    ),
    "a level that rises from before its box": (
        f"When the action is key 1, the floor turns red.\n{CONVEYS} right, with corners at 8 "
        "pixels right and 8 down and at 64 pixels right and 16 down.",
        [("b" * 10, 10, 0), ("rr", 12, 20)],
        [5],
        [("b" * 14, 10, 0), ("rr", 12, 24)],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_law_keeps_its_meaning(name):
    laws, before, actions, after = CASES[name]
    theory = theory_of(laws)
    model = SymbolicWorldModel(theory).frozen()
    model.reset(grid := board(*before))
    for action in actions:
        model.learn(action, grid := model.predict(action))
    assert np.argwhere(grid != board(*after)).tolist() == []
    assert Theory.parse(str(theory)) == theory


def test_a_rough_translation_keeps_its_original():
    assert LIGHTS in theory_of(LIGHTS).kept


def test_a_step_in_both_cells_and_pixels_gives_the_size_of_a_cell():
    draws = f"{ON_5} the board draws the red 1×1 block, shifted 3 cells right."
    belt = f"{CONVEYS} left, with corners at 8 pixels down and at 40 pixels right and 16 down."
    in_pixels = "When the action is key 1, the green 3×3-pixel block turns red."
    assert draws in theory_of(f"{WALKS}.\n{in_pixels}\n{draws}").kept
    model = SymbolicWorldModel(theory_of(f"{WALKS}.\n{in_pixels}\n{belt}\n{draws}"))
    model.reset(board())
    assert np.array_equal(model.predict(5), board(("rr/rr", 0, 6)))


MARKS = arrays(int, st.tuples(st.integers(1, 5), st.integers(1, 5)), elements=st.integers(-1, 2))


def together(size, parts):
    marks = np.full(size, -1)
    for picture, (y, x) in parts:
        own = np.array([*picture.colours, -1])[picture.marks]
        window = marks[y : y + len(own), x : x + own.shape[1]]
        np.copyto(window, own, where=own >= 0)
    return marks


@given(MARKS)
def test_a_picture_is_the_sum_of_its_parts(marks):
    parts = parts_of(Picture.of(marks, int))
    assert np.array_equal(together(marks.shape, parts), marks)
    assert all(len(part.picture.colours) == 1 for part in parts)


@given(MARKS, MARKS.filter(lambda marks: marks.max() >= 0))
def test_lifting_a_sprite_off_a_drawing_changes_no_drawn_pixel(marks, look):
    rest, parts = lifted(Picture.of(marks, int), [Picture.of(look, int)])
    again = together(marks.shape, [(rest, (0, 0)), *parts])
    assert np.array_equal(again[marks >= 0], marks[marks >= 0])
