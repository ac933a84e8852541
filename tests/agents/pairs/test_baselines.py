"""The floors `patches` and `copy`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from referential_cases import save
from scipy.ndimage import binary_dilation

from rulegym.agents import load_pair
from rulegym.agents.pairs import Game
from rulegym.agents.pairs.patches import MOST_ENTRIES, fit
from rulegym.envs.errors import InputError
from rulegym.envs.referential import load_source
from rulegym.eval.conformance import check_pair
from rulegym.eval.referential import score_pair


def answer(demonstrations, query):
    message = load_pair("patches").speaker.speak(demonstrations)
    return load_pair("patches").executor.execute(message, query).tolist()


def dot(place, colour, background):
    grid = np.full((5, 6), background)
    grid[place] = colour
    return grid


def haloed(grid, halo):
    dots = grid != np.median(grid)
    return np.where(binary_dilation(dots, np.ones((3, 3))) & ~dots, halo, grid)


@pytest.mark.parametrize("name", ["patches", "copy"])
def test_they_conform(name):
    check_pair(name)


@pytest.mark.parametrize("halo", [lambda colour: 7, lambda colour: colour], ids=["fixed", "own"])
def test_patches_carry_a_local_rule_to_other_places_and_colours(halo):
    first, second, query = dot((1, 1), 2, 0), dot((3, 2), 4, 1), dot((0, 4), 9, 5)
    shown = [(first, haloed(first, halo(2))), (second, haloed(second, halo(4)))]
    assert answer(shown, query) == haloed(query, halo(9)).tolist()


def test_patches_leave_the_query_alone_if_the_rule_changes_the_size():
    assert answer([([[1, 2]], [[3]])], [[1, 2]]) == [[1, 2]]


def test_a_table_too_large_for_the_channel_keeps_its_broadest_entries():
    rng = np.random.default_rng(0)
    noisy = [tuple(rng.integers(1, 10, (2, 12, 12), np.uint8))]
    plain = [(np.zeros((12, 12), np.uint8), np.full((12, 12), 3, np.uint8))]
    assert len(fit(noisy + plain)) > MOST_ENTRIES
    assert answer(noisy + plain, [[0, 0]]) == [[3, 3]]


@given(st.lists(st.integers(0, 400), min_size=85, max_size=85))
def test_every_table_has_an_answer(entries):
    message = [symbol for entry in entries for symbol in (entry, 0, 0)] + [65_535]
    assert load_pair("patches").executor.execute(message, [[1, 2, 0], [0, 3, 9]]).max() <= 9


def test_patches_refuse_the_usual_channel():
    with pytest.raises(InputError, match="length of 256, not 8"):
        load_pair("patches", Game())


def test_copying_solves_just_the_queries_that_do_not_change(tmp_path):
    kept, changed = ({"input": [[1, 2]], "output": [[1, last]]} for last in (2, 3))
    path = save(tmp_path / "task.json", {"train": [changed], "test": [kept, *[changed] * 3]})
    assert score_pair(load_pair("copy"), load_source(tasks=path))["summary"] == {
        "tasks_exact_match": 0.25
    }
