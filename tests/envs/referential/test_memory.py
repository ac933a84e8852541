import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulegym.envs.errors import InputError
from rulegym.envs.referential import Library, load_library
from rulegym.envs.referential.memory import ProgramFit

OPERATIONS = ["rot90", "gravity_left", "recolor_1_2", "swap_2_3", "border_1"]
KNOWN = {
    "train_pairs": [["gravity_left", "recolor_1_2"], ["border_1", "swap_2_3"]],
    "train_triples": [["recolor_1_2", "swap_2_3", "rot90"]],
    "heldout_pairs": [["rot90", "gravity_left"], ["swap_2_3", "gravity_left"]],
    "heldout_triples": [["recolor_1_2", "rot90", "border_1"], ["swap_2_3", "rot90", "swap_2_3"]],
}


@pytest.fixture(scope="module")
def library():
    return Library(OPERATIONS, splits=KNOWN, sides=(2, 3), colours=4, canvas=3)


def explains(memory, fit, episode):
    pairs = [*episode.demonstrations, (episode.query, episode.target)]
    return all(np.array_equal(memory.apply(fit, before), after) for before, after in pairs)


@given(seed=st.integers(0, 1000), pairs=st.integers(1, 4))
def test_the_search_finds_what_trying_every_disguise_finds(library, seed, pairs):
    memory, everything = library.memory, dict.fromkeys(["train", *KNOWN], 1)
    episodes = library.sample(everything, np.random.default_rng(seed), 1, pairs, augment=True)
    episode = episodes[0]
    recolourings = [(0, *p, 5, 6, 7, 8, 9) for p in itertools.permutations(range(1, 5))]
    every = itertools.product(range(len(memory.programs)), range(8), recolourings)
    first = next((fit for fit in every if explains(memory, ProgramFit(*fit), episode)), None)
    found = memory.first_fit(episodes.inputs[0], episodes.outputs[0])
    assert (found and found[:2]) == (first and first[:2])
    assert found is None or explains(memory, found, episode)


@pytest.mark.parametrize("name", ["a", "b"])
def test_every_episode_of_a_training_rule_is_fitted(name):
    source = load_library(name)
    assert source.memory.fits(source.sample("train", np.random.default_rng(0), 40)).all()


def test_the_unfitted_exam_is_the_new_triples_exam_less_what_is_fitted():
    small = load_library("small")
    whole, part = (small.exam(s, np.random.default_rng(0)) for s in ("new_triples", "unfitted"))
    assert 0 < len(part) < len(whole)
    assert np.array_equal(part.inputs, whole.inputs[~small.memory.fits(whole)])


@pytest.mark.parametrize("mixture", ["unfitted", {"singles": 1, "unfitted": 1}])
def test_an_exam_cannot_be_drawn_from(library, mixture):
    with pytest.raises(InputError, match="To draw its rules, use new_triples"):
        library.sample(mixture, np.random.default_rng(0), 1)
