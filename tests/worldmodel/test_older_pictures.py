"""Older laws about pictures: those that draw, and those that speak of places and distances."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.language.counts import MOST_COUNTS
from rulegym.worldmodel.language.pictures import Picture
from rulegym.worldmodel.migration import KeptLinesWarning
from rulegym.worldmodel.migration.pixels import lifted, parts_of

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
    "hero to twin": "..yb*/..*bb",
    "floor": "/".join(["." * 30] * 30),
}
WALKS = "When an arrow is pressed, anything coloured like the hero moves 2 cells along the arrow"
ON_5 = "When the action is key 5,"
LIGHTS = f"{ON_5} the board rewrites the lamp as the glow wherever it shows, as drawn."
RED = "rr/rr", 40, 40
STROLLS = f"{WALKS} if the colours crossed in moving so are white."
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
    "a drawing that wipes out a sprite waits for it, even without a condition": (
        f"{WALKS}.\nWhen the action is key 7, the twin moves 2 cells up.\n{ON_5} the board draws "
        "the hero to twin, shifted 10 cells right and 10 down, if it is lately changed.",
        [("hero", 8, 10)],
        [5, 2, 5],
        [("twin", 10, 12)],
    ),
    "what a mover starts on outweighs its surroundings": (
        f"Blue starts on red.\n{WALKS}.",
        [("hero", 10, 10)],
        [4, 4],
        [("rr/rr", 10, 10), ("hero", 10, 14)],
    ),
    "a trail that looks back along the arrow": (
        f"{WALKS}.\nWhen an arrow is pressed, the hero leaves a trail of green if the colours met "
        "in moving 2 cells against the arrow are white.",
        [("hero", 10, 10), ("rr/rr", 10, 12)],
        [4, 4],
        [("gg/gg", 10, 10), ("rr/rr", 10, 12), ("hero", 10, 14)],
    ),
    "a trail of things that move": (
        f"{WALKS}.\nWhen an arrow is pressed, the hero leaves a trail of green.\n"
        f"{ON_5} anything coloured like the green 2×2 block moves 2 cells down.",
        [("hero", 10, 10)],
        [4, 5],
        [("gg/gg", 12, 10), ("hero", 10, 12)],
    ),
    "a mirrored move that hangs on what the player meets": (
        f"{STROLLS} [held 9]\nWhen the player's colours met in moving 2 cells along the arrow are "
        "white, the cross moves 2 cells along the arrow, times -1 across and 1 down.",
        [("hero", 10, 10), ("rr/rr", 10, 14), ("cross", 30, 30)],
        [4, 4, 2],
        [("hero", 12, 12), ("rr/rr", 10, 14), ("cross", 32, 28)],
    ),
    "a thing that another covers": (
        f"{WALKS}.\n{ON_5} anything red turns green if its visible colours include blue.",
        [("hero", 10, 10), ("rr/rr", 10, 12), RED],
        [4, 5, 4],
        [("gg/gg", 10, 12), ("hero", 10, 14), RED],
    ),
    "a look in pixels is no larger thing of its colour": (
        f"{ON_5} the red 1×1-pixel block turns green.\n{ON_5} anything (such as the black "
        "2×1-pixel block) turns yellow if its look is that of the black 2×1-pixel block.",
        [("r", 10, 10), RED, ("kk", 20, 20), ("kkkk/kkkk", 30, 30)],
        [5],
        [("g", 10, 10), RED, ("yy", 20, 20), ("kkkk/kkkk", 30, 30)],
    ),
    "a cell that is one pixel": (
        "When an arrow is pressed, anything coloured like the red 1×1 block moves 1 cell along "
        f"the arrow.\n{ON_5} the twin moves 1 cell up.",
        [("r", 10, 10), ("twin", 31, 20)],
        [4],
        [("r", 10, 11), ("twin", 31, 20)],
    ),
    "a mark at the click, which then gives way": (
        "When the action is a click, the stamp moves to the click.\nWhen the action is a click, "
        "the board draws the stamp, shifted to the click and then 31 pixels right and 31 down.\n"
        f"{ON_5} the stamp gives way to what was first there.\n{WALKS}.",
        [("hero", 30, 40)],
        [(6, 21, 11), (6, 25, 15), 5, (6, 41, 31)],
        [("hero", 30, 40), ("stamp", 30, 40)],
    ),
}
CLICK = 6, 0, 0
REGISTERS = {
    "the count of actions modulo 10 is 7": ([2] * 7, [2] * 2),
    "the count of actions modulo 9 is 1": ([1] * 10, [1] * 9),
    "the count of presses modulo 2 is 1": ([5, 2, 5, 5], [5, 2, 5]),
    "the count of presses modulo 3 is 1": ([5, 5, 2, 5, 5], [5, 2, 5]),
    "the count of changes modulo 2 is 0": ([2, 5, 2], [2, 5]),
    "the count of idle keys is above 1": ([2, 5, 5], [5, 2, 5]),
    "the count of idle clicks is 1": ([2, CLICK, 5], [CLICK, 2, 5]),
    "the last action that changed the board is key 2": ([1, 2, 5], [2, 1, 5]),
    "the last action that changed the board is, if any, key 2": ([5], [1]),
    "the last arrow is key 2": ([1, 2], [2, 1]),
    "the same arrow is pressed again": ([2, 3], [3, 2]),
    "the colours walked on include green": ([4], [2]),
}
"""For each condition, some actions after which it holds at key 3, and some after which not."""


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


@pytest.mark.parametrize("condition", REGISTERS)
def test_a_register_keeps_its_meaning(condition):
    theory = theory_of(
        f"{WALKS}. [held 9]\nWhen the action is key 3 and {condition}, anything red turns black.\n"
        f"{ON_5} anything black vanishes.\nAnything green turns white if it is overlapping the "
        "player."
    )
    assert Theory.parse(str(theory)) == theory
    for actions, colour in zip(REGISTERS[condition], "kr", strict=True):
        model = SymbolicWorldModel(theory).frozen()
        model.reset(board(("hero", 40, 10), ("gg/gg", 40, 12), RED))
        for action in actions:
            model.learn(action, model.predict(action))
        assert model.predict(3)[40, 40] == COLOURS[colour]


def test_a_law_may_ask_that_nothing_moves():
    law = "When the moving colours are none, anything red turns green."
    model = SymbolicWorldModel(theory_of(f"{WALKS}.\n{law}"))
    model.reset(board(("hero", 10, 10), RED))
    assert [model.predict(key)[40, 40] for key in (4, 5)] == [COLOURS["r"], COLOURS["g"]]


def test_a_law_that_has_seldom_held_is_not_spread_by_a_rough_count():
    law = f"{WALKS}.\nWhen the count of idle keys is 1, anything red turns green."
    weak, fair = (theory_of(f"{law} [held {held}]") for held in (2, 3))
    assert len(weak.laws) + 1 == len(fair.laws)


def test_lines_that_ask_about_too_many_counts_are_left_out():
    laws = (f"When the count of idle keys is {n}, anything red turns green." for n in range(70))
    theory = theory_of("\n".join([f"{WALKS}.", *laws]))
    assert sum(len(law.counts) for law in theory.laws) == MOST_COUNTS
    assert sum("idle keys" in line for line in theory.kept) == 70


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
