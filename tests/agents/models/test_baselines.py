from collections import defaultdict

import numpy as np
import pytest
from arc3_fixtures import board, sliding_life
from hypothesis import given, settings
from hypothesis import strategies as st

from rulegym.agents.models import load_model
from rulegym.agents.models.patch import MIXED, RADII, OutcomeTable, PatchMemory, WindowHash
from rulegym.envs.errors import InputError
from rulegym.eval.worldmodel.scoring import score_life

PLACE = st.integers(0, 63)
BOXES = st.lists(st.tuples(st.integers(1, 15), PLACE, PLACE, st.just(3), st.just(2)), max_size=4)


def test_copy_predicts_no_change():
    results = score_life(load_model("copy"), sliding_life(5))
    assert (results["change_f1"], results["exact_frames"], results["revisions"]) == (0, 0, None)


def test_patch_carries_a_movement_to_places_that_it_never_saw():
    assert score_life(load_model("patch"), sliding_life(16))["exact_frames_q4"] == 1


def test_patch_learns_where_a_click_acts():
    model = load_model("patch")
    model.reset(board())
    model.learn((6, 30, 30), board((4, 31, 30, 1, 1)))
    model.reset(board())
    assert np.array_equal(model.predict((6, 25, 35)), board((4, 26, 35, 1, 1)))
    assert not model.predict((1, 0, 0)).any()


def test_a_window_with_two_outcomes_leaves_the_pixel():
    model = load_model("patch")
    for colour in (2, 3):
        model.reset(board((1, 9, 9, 2, 2)))
        model.learn((1, 0, 0), board((colour, 9, 9, 2, 2)))
    model.reset(board((1, 9, 9, 2, 2)))
    assert np.array_equal(model.predict((1, 0, 0)), board((1, 9, 9, 2, 2)))


@settings(max_examples=5)
@given(BOXES, PLACE, PLACE)
def test_keys_are_equal_exactly_where_windows_and_click_offsets_are(boxes, x, y):
    frame = board(*boxes)
    for radius, keys in zip(RADII, WindowHash(64, 64).keys(frame, [x, y]), strict=True):
        padded, side = np.pad(frame, radius, constant_values=16), 2 * radius + 1
        windows = [
            (
                padded[row : row + side, column : column + side].tobytes(),
                max(abs(x - column), abs(y - row)) <= radius and (x - column, y - row),
            )
            for row, column in np.ndindex(64, 64)
        ]
        pairs = set(zip(keys.ravel().tolist(), windows, strict=True))
        assert len(pairs) == len(set(windows)) == len(np.unique(keys))


@given(st.lists(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 15)), min_size=1)))
def test_the_table_holds_what_a_dictionary_would(batches):
    table, plain = OutcomeTable(), defaultdict(set)
    for batch in batches:
        keys, colours = np.array(batch).T
        table.add(keys.astype(np.uint64), (1 + colours).astype(np.uint16))
        for key, colour in batch:
            plain[key].add(1 + colour)
    expected = [MIXED if len(plain[key]) > 1 else sum(plain[key]) for key in range(22)]
    assert table.outcomes(np.arange(22, dtype=np.uint64)).tolist() == expected


def test_patch_memory_answers_a_grid_world_in_its_own_form():
    before, after = np.random.default_rng(0).integers(-2, 2, size=(2, 5, 7, 3))
    model = PatchMemory()
    model.reset(before)
    model.learn(6, after)
    model.reset(before)
    assert np.array_equal(model.predict(6), after)
    assert np.array_equal(model.predict(0), before)


def test_a_mistyped_or_unfit_model_is_explained():
    with pytest.raises(InputError, match="Did you mean patch"):
        load_model("pach")
    with pytest.raises(InputError, match=r"needs a method reset\(frame\)"):
        load_model("collections:Counter")
