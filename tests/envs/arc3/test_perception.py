import numpy as np
from arc3_fixtures import board
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from rulegym.envs.arc3.perception import Change, changes, entities

SMALL = st.integers(1, 9)
PLACE = st.integers(0, 20)
BOXES = st.lists(st.tuples(st.integers(0, 4), PLACE, PLACE, SMALL, SMALL), max_size=14)


def histogram(**counts):
    return tuple(counts.get(f"c{colour}", 0) for colour in range(16))


def plain_entities(frame):
    """The first two rules of docs/scoring.md, one blob at a time, as sets of pixels."""
    blobs = []
    for colour in np.unique(frame):
        labels, count = ndimage.label(frame == colour, np.ones((3, 3)))
        blobs += [labels == label for label in range(1, count + 1)]
    blobs = [blob for blob in blobs if 2 <= blob.sum() <= 0.2 * frame.size]
    boxes = [np.prod(np.ptp(np.argwhere(blob), axis=0) + 1) for blob in blobs]
    filled = [ndimage.binary_fill_holes(blob) for blob in blobs]

    def root(i):
        y, x = np.rint(np.argwhere(blobs[i]).mean(axis=0)).astype(int)
        holders = [
            j
            for j, shape in enumerate(filled)
            if boxes[j] > boxes[i] and shape[y, x] and shape.sum() <= 0.2 * frame.size
        ]
        return root(min(holders, key=boxes.__getitem__)) if holders else i

    groups = {}
    for i, blob in enumerate(blobs):
        groups.setdefault(root(i), set()).update(np.flatnonzero(blob))
    return list(groups.values())


@given(BOXES)
def test_entities_agree_with_a_plain_reading_of_the_rules(boxes):
    frame = board(*boxes)
    found = entities(frame)
    pixels = [set(np.flatnonzero(found.owners == entity)) for entity in range(len(found))]
    assert pixels == plain_entities(frame)
    assert found.areas.tolist() == [len(group) for group in pixels]


def test_what_a_shape_holds_joins_it_at_any_depth():
    found = entities(board((1, 10, 10, 9, 9), (2, 12, 12, 5, 5), (3, 14, 14, 2, 1)))
    assert found.histograms.tolist() == [list(histogram(c1=56, c2=23, c3=2))]
    assert found.centres.tolist() == [[14, 14]]


def test_specks_and_backgrounds_are_no_entities_and_large_frames_hold_nothing():
    assert len(entities(board((1, 5, 5, 1, 1)))) == 0
    assert len(entities(board((1, 0, 0, 40, 40), (0, 1, 1, 38, 38), (2, 9, 9, 2, 2)))) == 2


def test_centres_round_half_to_even():
    assert entities(board((1, 2, 3, 2, 2))).centres.tolist() == [[2, 4]]


def test_a_matched_entity_changes_on_each_axis():
    assert changes(board((1, 4, 4, 2, 2)), board((2, 8, 4, 4, 2))) == {
        Change(0, "move", (5, 0)),
        Change(0, "resize", (2, 0)),
        Change(0, "recolor", histogram(c1=-4, c2=8)),
    }


def test_too_dear_a_match_is_a_disappearance_and_a_spawn():
    assert changes(board((1, 0, 0, 3, 3)), board((1, 60, 60, 3, 3))) == {
        Change(0, "gone", ()),
        Change(0, "spawn", (60, 60, 3, 3, *histogram(c1=9))),
    }


def test_each_spawn_takes_the_nearest_anchor_that_is_free():
    old = [(1, 0, 0, 3, 3), (1, 50, 50, 3, 3)]
    found = changes(board(*old), board(*old, (2, 6, 0, 3, 3), (3, 0, 6, 3, 3)))
    assert {(change.entity, change.value[:2]) for change in found} == {(0, (6, 0)), (1, (-50, -44))}


def test_noise_and_blank_frames_are_perceived():
    noise, other = np.random.default_rng(0).integers(16, size=(2, 64, 64))
    assert len(changes(noise, other)) > 100
    assert {change.axis for change in changes(noise, board())} == {"gone"}
    assert changes(board(), noise) == frozenset()
