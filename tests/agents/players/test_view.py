import numpy as np
from arc3_fixtures import board
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from rulegym.agents.players.motion import find_bodies
from rulegym.agents.players.view import AREA, BOX, COLOUR, HEART, LOOK, View


@given(st.integers(0, 999), st.integers(2, 6), st.sampled_from([1, 4, 8]))
def test_blobs_are_the_connected_regions_of_one_colour(seed, colours, cell):
    cells = np.random.default_rng(seed).integers(colours, size=(64 // cell, 64 // cell))
    view = View(cells.repeat(cell, 0).repeat(cell, 1).astype(np.uint8))
    for colour in range(colours):
        labels, _ = ndimage.label(view.pixels == colour, np.ones((3, 3)))
        boxes = [[x.start, y.start, x.stop, y.stop] for y, x in ndimage.find_objects(labels)]
        own = view.blobs[view.blobs[:, COLOUR] == colour]
        assert own[:, BOX].tolist() == boxes
        assert own[:, AREA].tolist() == np.bincount(labels.ravel())[1:].tolist()
    assert view.labels.flat[view.blobs[:, HEART]].tolist() == list(range(len(view.blobs)))


def test_a_look_is_colour_and_shape_but_not_place():
    view = View(board((3, 1, 1, 2, 3), (3, 9, 1, 2, 3), (4, 20, 1, 2, 3), (3, 30, 1, 3, 2)))
    _, first, twin, recoloured, turned = view.blobs[:, LOOK]
    assert first == twin
    assert len({first, recoloured, turned}) == 3


@given(st.integers(-9, 9), st.integers(-9, 9))
def test_a_sprite_of_several_colours_moves_as_one_body(dx, dy):
    def scene(x, y):
        return View(
            board((8, 2, 2, 3, 3), (9, x, y, 5, 3), (12, x, y + 3, 5, 2), (5, x + 1, y + 1, 1, 1))
        )

    bodies = find_bodies(scene(30, 30), scene(30 + dx, 30 + dy))
    assert [(body.dx, body.dy) for body in bodies] == [(dx, dy)] * bool(dx or dy)


def test_a_fixture_that_is_partly_covered_has_not_moved():
    before, after = (View(board((8, 20, 20, 8, 8), (9, x, 20, 3, 8))) for x in (15, 18))
    assert [before.blobs[body.before[0], COLOUR] for body in find_bodies(before, after)] == [9]


def test_switches_that_cancel_out_are_no_movement():
    def lamps(*colours):
        return View(board(*((colour, 8 * n, 8, 4, 4) for n, colour in enumerate(colours))))

    assert find_bodies(lamps(8, 9, 8, 9), lamps(9, 8, 8, 9), clicked=True) == []


def test_planks_that_sink_and_rise_on_the_spot_have_not_moved():
    before = View(board((12, 10, 10, 6, 6), (12, 32, 12, 2, 2)))
    after = View(board((12, 12, 12, 2, 2), (12, 30, 10, 6, 6)))
    assert not find_bodies(before, after, clicked=True)
