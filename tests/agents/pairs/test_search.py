import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from referential_cases import grids

from rulegym.agents import load_pair
from rulegym.agents.pairs import Game
from rulegym.agents.pairs.search import SearchPair
from rulegym.agents.pairs.search.repertoire import repertoire_of
from rulegym.agents.pairs.search.spelling import Spelling
from rulegym.envs.errors import InputError
from rulegym.envs.referential import Library, load_library
from rulegym.eval.referential import interact


@pytest.mark.parametrize(
    ("name", "split", "per_rule", "augment", "floor"),
    [
        ("a", "singles", 10, False, 0.97),
        ("a", "singles", 10, True, 0.97),
        ("a", "new_triples", 4, False, 0.84),
        ("a", "new_triples", 1, True, 0.8),
        ("b", "singles", 5, False, 0.97),
        ("small", "heldout_triples", 2, True, 0.8),
    ],
)
def test_search_solves_most_episodes(name, split, per_rule, augment, floor):
    episodes = load_library(name).exam(split, np.random.default_rng(0), per_rule, augment=augment)
    assert interact(SearchPair(name), episodes).scores.exact_match.mean() >= floor


@given(st.lists(st.integers(0, 139), max_size=3))
def test_every_program_in_every_disguise_is_spelled_in_8_symbols_of_32(program):
    spelling = Spelling(repertoire_of(load_library("a")), 8, 32)
    message = spelling.write(program)
    assert len(message) == 8
    assert max(message) < 32
    assert spelling.read(message) == program


@given(st.lists(st.integers(0, 139), max_size=3), st.integers(1, 12), st.integers(2, 40))
def test_on_any_channel_what_is_spelled_is_read_back(program, length, vocabulary):
    spelling = Spelling(repertoire_of(load_library("a")), length, vocabulary)
    if (message := spelling.write(program)) is not None:
        assert (len(message), spelling.read(message)) == (length, program)
        assert max(message) < vocabulary


@given(st.lists(st.sampled_from([1, 1, 12, *range(32)]), min_size=8, max_size=8), grids)
def test_every_message_gives_a_grid(message, query):
    answer = load_pair("search").executor.execute(message, query)
    assert 1 <= min(answer.shape) <= max(answer.shape) <= 30
    assert answer.max() <= 9


def test_plain_lists_go_in_and_the_message_can_be_explained():
    pair = load_pair("search")
    message = pair.speaker.speak([([[1, 2, 0], [0, 3, 0]], [[0, 2, 1], [0, 3, 0]])])
    assert message == [1, 0, 0, 0, 0, 0, 0, 0]
    assert pair.executor.explain(message) == "flip_h"
    assert pair.executor.execute(message, [[4, 5]]).tolist() == [[5, 4]]


def test_demonstrations_that_no_program_fits_get_the_empty_program():
    noise = np.random.default_rng(0).integers(10, size=(3, 2, 4, 4))
    assert load_pair("search").speaker.speak(noise) == [0] * 8


def test_search_uses_a_users_operation_in_disguise():
    def stripe(grid):
        grid[0] = 5
        return grid

    library = Library([stripe, "flip_h"])
    episodes = library.exam("singles", np.random.default_rng(0), 10, augment=True)
    assert interact(load_pair("search", Game(library)), episodes, Game(library)).scores[0].all()


def test_a_bad_message_or_no_demonstration_is_refused():
    pair = load_pair("search")
    with pytest.raises(InputError, match="8 integers from 0 to 31"):
        pair.executor.execute([32] * 8, [[1]])
    with pytest.raises(InputError, match="one or more"):
        pair.speaker.speak([])
