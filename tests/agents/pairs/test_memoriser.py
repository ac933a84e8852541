import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rulegym.agents import load_pair
from rulegym.agents.pairs import Game
from rulegym.envs.referential import load_library
from rulegym.eval.conformance import check_pair
from rulegym.eval.referential import ReferentialSettings, score_pair


def test_it_conforms():
    check_pair("memoriser")


def test_it_solves_training_rules_in_disguise_on_the_largest_library():
    settings = ReferentialSettings(episodes=2, augment=True, demonstrations=6)
    results = score_pair(load_pair("memoriser"), load_library("a"), ["singles"], settings)
    assert results["summary"]["singles_exact_match"] > 0.95


def test_it_solves_some_new_triples_and_no_unfitted_one():
    splits = ["new_triples", "unfitted"]
    summary = score_pair(load_pair("memoriser"), load_library("small"), splits)["summary"]
    assert list(summary) == ["unfitted_exact_match", "new_triples_exact_match"]
    assert summary["unfitted_exact_match"] == 0
    assert summary["new_triples_exact_match"] > 0.2


@given(st.lists(st.integers(0, 31), min_size=8, max_size=8))
def test_every_message_has_an_answer(message):
    answer = load_pair("memoriser").executor.execute(message, [[1, 2, 0], [0, 3, 9]])
    assert answer.ndim == 2
    assert 0 <= answer.min() <= answer.max() <= 9


def test_a_small_channel_names_only_the_fits_that_it_holds():
    speaker = load_pair("memoriser", Game(load_library("a"), length=1)).speaker
    grid = np.array([[1, 2, 0], [0, 3, 0]])
    assert speaker.speak([(grid, grid[:, ::-1])]) != [0]
    assert speaker.speak([(grid, np.where(grid == 3, 7, grid))] * 2) == [0]
