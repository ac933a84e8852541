import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from referential_cases import grids

from rulegym.envs.errors import InputError
from rulegym.envs.referential import (
    PAD,
    Operation,
    load_library,
    operation,
    pad,
    reference,
    tidy,
    unpad,
)
from rulegym.envs.referential.operations import Machine, callbacks

MACHINE = Machine(each for name in "abc" for each in load_library(name).operations)
NAMES = list(MACHINE.index)


def test_operations_give_the_studys_examples(shared_data):
    examples = json.loads((shared_data / "referential/operation_examples.json").read_text())
    assert set(examples) == set(NAMES) - set(load_library("c").machine.index)
    for name, pairs in examples.items():
        for pair in pairs:
            assert operation(name)(pair["input"]).tolist() == pair["output"], name


@given(grids)
def test_every_operation_agrees_with_the_plain_version(grid):
    outputs, _ = MACHINE.run(MACHINE.encode([[name] for name in NAMES]), pad([grid], 7), 14)
    for name, (output,) in zip(NAMES, outputs, strict=True):
        assert np.array_equal(unpad(output), reference.apply([name], grid, 14)), name


@given(grids, st.lists(st.sampled_from([*NAMES, *["upscale"] * 9]), min_size=1, max_size=4))
def test_programs_run_left_to_right_and_stop_when_a_step_outgrows_the_canvas(grid, rule):
    outputs, _ = MACHINE.run(MACHINE.encode([rule]), pad([grid], 7), 12)
    expected = reference.apply(rule, grid)
    assert unpad(outputs[0, 0]).tolist() == ([] if expected is None else expected.tolist())


@given(grids, st.sampled_from(["mirror_h", "recolor_7_6", "diagonal_1"]), st.integers(0, 7))
def test_a_disguise_is_the_same_for_a_kernel_and_for_a_function(grid, name, turn):
    colours = [0, 4, 1, 2, 3, 9, 5, 6, 7, 8]
    plain = Operation("plain", lambda g: reference.apply([name], g, 30))
    native = operation(name).disguised(turn, colours)
    assert np.array_equal(native(grid), plain.disguised(turn, colours)(grid))


def test_a_turned_mirror_grows_the_other_way():
    assert operation("mirror_h").disguised(1, range(10))([[1, 2]]).tolist() == [[2, 1, 1, 2]]


@pytest.mark.parametrize(
    ("name", "tied", "clear"),
    [
        ("majority_fill", [[1, 2]], [[1, 2, 2]]),
        ("keep_rarest", [[1, 2, 3, 3]], [[1, 2, 2, 3, 3]]),
        ("rank_recolor_3_2", [[1, 2, 2, 3, 3]], [[1, 2, 2]]),
        ("mark_densest_row_8", [[1, 0], [0, 2]], [[1, 1], [0, 2]]),
        ("sort_cols", [[1, 2]], [[0, 2]]),
        ("crop_largest", [[1, 2]], [[1, 2, 2]]),
        ("fill_boxes", [[1, 1, 0], [1, 0, 2], [0, 2, 2]], [[1, 1, 0], [1, 0, 2]]),
    ],
)
def test_ties_are_reported(name, tied, clear):
    _, ties = MACHINE.run(MACHINE.encode([[name]]), pad([np.array(tied), np.array(clear)], 5), 5)
    assert ties.tolist() == [[True, False]]


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda g: 1 / 0, "ZeroDivisionError"),
        (lambda g: g + 10, "colour 11"),
        (lambda g: None, "rows of colours"),
        (lambda g: np.tile(g, (99, 99)), "outgrow"),
    ],
)
def test_a_faulty_operation_is_named_and_leaves_no_trace(function, cause):
    with pytest.raises(InputError, match=f"mine.*{cause}"):
        Operation("mine", function)([[1]])
    assert Operation("fine", np.flipud)([[1], [2]]).tolist() == [[2], [1]]


def test_an_interrupt_in_a_users_operation_comes_through():
    def interrupted(grid):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Operation("mine", interrupted)([[1]])


@pytest.mark.parametrize(
    ("name", "advice"),
    [("gravty_down", "gravity_down"), ("recolor_1", "recolor_1_2"), ("swap_3_3", "different")],
)
def test_a_wrong_name_gets_advice(name, advice):
    with pytest.raises(InputError, match=advice):
        operation(name)


def test_a_pickled_machine_holds_no_addresses():
    MACHINE.apply(["crop"], [[1]])
    with MACHINE.running() as table:
        assert table[0, 0].tobytes() not in pickle.dumps(MACHINE)
    assert pickle.loads(pickle.dumps(MACHINE)).apply(["crop"], [[0, 1]]).tolist() == [[1]]


@given(grids)
def test_padding_can_be_undone(grid):
    assert np.array_equal(unpad(pad([grid], 7)[0]), grid)


def test_a_painted_canvas_becomes_a_rectangle():
    painted = np.array([[1, 2, PAD], [3, PAD, 4], [PAD, 5, 6]])
    assert tidy(painted).tolist() == [[1, 2, PAD], [3, 0, PAD], [PAD, PAD, PAD]]


@njit
def roll_twos(grid):
    """Fails on a grid with a single cell, in one of two ways."""
    if grid.size == 1 and grid[0, 0] == 1:
        raise ValueError("too small")
    out = np.empty_like(grid)
    for y, x in np.ndindex(grid.shape):
        out[y, x] = 3 if grid[y, x - 1] == 2 else grid[y, x - 1] + 10 * (grid.size == 1)
    return out


def test_an_operation_that_numba_compiled_runs_without_python_in_any_disguise(monkeypatch):
    colours, plain = [0, 4, 1, 2, 3, 9, 5, 6, 7, 8], Operation("plain", roll_twos.py_func)
    drawn = np.random.default_rng(0).integers(10, size=(8, 3, 4))
    expected = [plain.disguised(turn, colours)(grid).tolist() for turn, grid in enumerate(drawn)]
    mine = Operation("mine", roll_twos)
    for grid, cause in (([[1]], "too small"), ([[5]], "colour 15")):
        with pytest.raises(InputError, match=f"mine.*{cause}"):
            mine(grid)
    monkeypatch.setattr(callbacks, "as_grid", None)  # Any call back into Python now fails.
    assert [mine.disguised(n, colours)(grid).tolist() for n, grid in enumerate(drawn)] == expected
