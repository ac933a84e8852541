"""The model as users call it, on small worlds."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from layered_worlds import (
    CRATE,
    PLAYER,
    SOLID,
    WALL,
    board,
    collect,
    eat,
    live,
    mow,
    pull,
    push,
    slide,
    swap,
)

from rulegym.worldmodel import Ending, SymbolicWorldModel, Theory
from rulegym.worldmodel.learning import learner


def solids(grid):
    return grid[..., SOLID]


def laws_of(model):
    return str(model.theory).partition("# Laws\n")[2].partition("\n\n")[0].splitlines()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rule", [push, pull, slide, swap, eat, collect])
def test_a_mechanic_is_composed_and_holds_on_new_boards(rule, seed):
    model, rng = SymbolicWorldModel(templates=None, exceptions=False), np.random.default_rng(seed)
    live(model, rule, rng, boards=10)
    assert live(model, rule, rng, boards=4) >= 0.98
    assert len(model.theory) <= 5


@pytest.mark.parametrize("seed", range(3))
def test_left_is_told_from_right(seed):
    model, rng = SymbolicWorldModel(exceptions=False), np.random.default_rng(seed)
    live(model, mow, rng, boards=10)
    assert live(model.frozen(), mow, rng, boards=4) >= 0.98, str(model.theory)
    assert " on the " in str(model.theory)


@pytest.mark.parametrize("seed", range(3))
def test_sokoban_in_layers_takes_two_sentences(seed):
    model = SymbolicWorldModel()
    model.name(values=[{}, {WALL: "wall", PLAYER: "player", CRATE: "crate"}])
    live(model, push, np.random.default_rng(seed), 7)
    assert laws_of(model) == [
        "A player moves forwards if the key points forwards.",
        "A crate moves forwards if a player behind sets out forwards.",
    ]
    assert not model.theory.exceptions


@pytest.mark.parametrize("seed", range(3))
def test_sokoban_in_one_plane_has_its_sprites_found(seed):
    model, rng = SymbolicWorldModel(exceptions=False), np.random.default_rng(seed)
    live(model, push, rng, 8, solids)
    assert {sprite.picture.colours for sprite in model.theory.sprites} == {(PLAYER,), (CRATE,)}
    assert live(model.frozen(), push, rng, 4, solids) == 1
    assert len(model.theory) <= 4
    model.reset(large := solids(board(rng, side=90)))
    assert len(model.state.reading.board.things) == np.isin(large, [PLAYER, CRATE]).sum()


@given(
    st.sampled_from([(3, 4), (3, 4, 2)]).flatmap(
        lambda shape: st.lists(
            arrays(np.int16, shape, elements=st.integers(-1, 2)), min_size=2, max_size=6
        )
    )
)
def test_it_is_exact_on_its_past_whatever_happens(grids):
    model = SymbolicWorldModel()
    model.reset(grids[0])
    for key, grid in enumerate(grids[1:]):
        model.learn(key, grid, reward=key % 2)
    assert Theory.parse(str(model.theory)) == model.theory
    twin = model.frozen()
    twin.reset(grids[0])
    for key, after in enumerate(grids[1:]):
        np.testing.assert_equal(twin.predict(key), after)
        assert twin.predict_reward(key) == key % 2
        twin.learn(key, after)


def test_exceptions_are_part_of_the_text():
    grids = np.random.default_rng(0).integers(40, size=(2, 30, 30, 2))
    model = SymbolicWorldModel()
    model.reset(grids[0])
    model.learn(0, grids[1])
    twin = SymbolicWorldModel(Theory.parse(str(model.theory)))
    twin.reset(grids[0])
    np.testing.assert_equal(twin.predict(0), grids[1])
    assert model.theory.bits > 4 * grids[1, ..., 0].size * 0.9


def corridor(place):
    grid = np.zeros((1, 9, 2), int)
    grid[0, 8, 0], grid[0, place, 1] = 1, 1
    return grid


def test_a_wins_whole_reward_is_learned_even_if_it_falls_with_time():
    model = SymbolicWorldModel(exceptions=False)
    for start in 3, 6, 1, 5, 2:
        model.reset(corridor(start))
        for place in range(start + 1, 8):
            assert model.predict_ending(0) == Ending.NONE or start == 3
            model.learn(0, corridor(place), -0.5)
        guess = model.predict_ending(0), model.predict_reward(0)
        model.learn_ending(0, Ending.WIN, corridor(8), 1 - (8 - start) / 20)
    assert guess == (Ending.WIN, pytest.approx(0.7, abs=1e-4))
    model.reset(corridor(3))
    assert model.predict_reward(0) == -0.5


@pytest.mark.parametrize("view", [solids, np.copy])
def test_copies_are_their_own(view):
    model = SymbolicWorldModel()
    live(model, push, np.random.default_rng(0), 2, view)
    frozen, theory = model.frozen(), str(model.theory)
    twins = copy.deepcopy(model), pickle.loads(pickle.dumps(model))
    for each in model, frozen, *twins:
        live(each, pull, np.random.default_rng(1), 2, view)
    assert str(frozen.theory) == theory != str(model.theory)
    assert [str(twin.theory) for twin in twins] == [str(model.theory)] * 2


def test_laws_outlast_a_full_history(monkeypatch):
    monkeypatch.setattr(learner, "MOST_STEPS", 60)
    model, rng = SymbolicWorldModel(exceptions=False), np.random.default_rng(0)
    live(model, push, rng, boards=6)
    model.reset(np.arange(10, 210).reshape(10, 10, 2))
    assert live(model, push, rng, boards=12) >= 0.98


def test_a_given_law_stands_until_it_is_wrong():
    text = """
    Each cell has 2 channels, which are layers.
    The action key 0 points right.
    A (0, 1) moves forwards if the key points forwards.
    A (1, 0) vanishes if a (0, 1) is here.
    """
    model = SymbolicWorldModel(Theory.parse(text), exceptions=False)
    model.reset(corridor(7))
    model.learn(1, corridor(7), reward=1)  # A surprise that says nothing of either law.
    assert not model.predict(0)[0, 8, 0]
    model.learn(0, corridor(8))
    model.reset(corridor(7))
    assert model.predict(0)[0, 8, 0]


def test_bad_input_names_its_cause():
    model = SymbolicWorldModel()
    with pytest.raises(RuntimeError, match="reset"):
        model.predict(0)
    model.reset(np.zeros((3, 3), int))
    for call, cause in [
        (lambda: model.predict((6, 3, 1)), "off the 3 by 3 frame"),
        (lambda: model.predict(256), "0 to 255"),
        (lambda: model.learn(0, np.zeros((4, 3), int)), "shape"),
        (lambda: model.learn(0, np.zeros((3, 3), int), float("nan")), "reward"),
        (lambda: model.reset(np.zeros((3, 3, 2), int)), "no channels"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
