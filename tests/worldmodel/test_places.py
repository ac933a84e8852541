"""The places of a picture are the small figures that never move."""

import numpy as np
import pytest

from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.grids import Action
from rulegym.worldmodel.language.goals import Filling
from rulegym.worldmodel.planning.searcher import Searcher, SeenTransition

FLOOR, YELLOW, RED = 5, 11, 8
OUTLINES = {
    "frame": ["#####", "#...#", "#...#", "#...#", "#####"],
    "corners": ["#...#", ".....", ".....", ".....", "#...#"],
    "dotted ring": ["..#.#..", ".......", "#.....#", ".......", "#.....#", ".......", "..#.#.."],
    "block": ["###"] * 3,
}


def picture(outline, y, x, colour=YELLOW):
    """An outline about (20, 41), and a block of 3 by 3 about another pixel."""
    frame = np.full((64, 64), FLOOR, np.uint8)
    own = np.array([[*row] for row in OUTLINES[outline]]) == "#"
    top, left = 20 - len(own) // 2, 41 - len(own) // 2
    frame[top : top + len(own), left : left + len(own)][own] = YELLOW
    frame[y - 1 : y + 2, x - 1 : x + 2] = colour
    frame[50, 3:8] = frame[47:53, 58] = 1  # These keep the picture off any lattice.
    return frame


def watched(frames):
    """A searcher that has seen some frames in turn, its model, and its glimpses of the steps."""
    model, glimpses = SymbolicWorldModel(Theory()).frozen(), []
    model.reset(frames[0])
    searcher = Searcher(model)
    searcher.begin_level(model.state, np.ones((64, 64), bool))
    for frame in frames[1:]:
        before = model.state
        model.follow(5, frame)
        glimpses.append(searcher.witness(SeenTransition(before, Action(5), model.state)).glimpse)
    return searcher, model, glimpses


@pytest.mark.parametrize("outline", ["corners", "dotted ring"])
def test_an_outline_is_filled_by_what_has_moved_into_its_middle(outline):
    frames = [picture(outline, y, x) for y, x in [(33, 10), (20, 10), (20, 41)]]
    searcher, _, (in_line, inside) = watched(frames)
    paired = searcher.places.rows_for([Filling()])
    assert paired[["y", "x"]].tolist() == [(20, 41)]
    assert Filling(is_in_line=True) in in_line.true
    assert (Filling() in in_line.true, Filling() in inside.true) == (False, True)


@pytest.mark.parametrize("outline", ["frame", "block"])
def test_a_figure_that_would_fit_a_place_is_proposed_for_it_and_has_its_distance(outline):
    searcher, model, _ = watched([picture(outline, 33, x, RED) for x in (10, 13)])
    assert (YELLOW, RED) in searcher.places.fits
    distances = []
    for y, x in (33, 13), (26, 31), (20, 41):
        model.follow(5, picture(outline, y, x, RED))
        distances.append(searcher.distance(model.state, (Filling(YELLOW, RED),)))
    assert distances[0] > distances[1] > distances[2] == 0


def test_a_figure_that_is_only_covered_stays_a_place():
    spots = [(33, 10), (33, 13), (20, 41), (33, 13)]
    searcher, _, glimpses = watched([picture("block", y, x, RED) for y, x in spots])
    assert [Filling(YELLOW, RED) in each.true for each in glimpses] == [False, True, False]
    assert len(searcher.places.rows_for([Filling(YELLOW)])) == 1
