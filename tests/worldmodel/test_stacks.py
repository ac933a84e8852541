"""Channels that list a cell's things from the top down are read as a layer for each number."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layered_worlds import COIN, GROUND, PLAYER, SOLID, board, live, push

from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.imagining.choosing import batch_of

WALKING = """
Each cell has 2 channels, which list its things from the top down, in the order 2 and 4.
Key 0 points right and key 3 points left.
A (2, 0) moves forwards if the key points forwards.
"""


def stacked(grid):
    solid, ground = grid[..., SOLID], grid[..., GROUND]
    return np.stack([np.where(solid, solid, ground), np.where(solid, ground, 0)], axis=-1)


@pytest.mark.parametrize("seed", range(3))
def test_pushing_over_coins_is_learned_with_no_law_of_covering(seed):
    model, rng = SymbolicWorldModel(exceptions=False), np.random.default_rng(seed)
    live(model, push, rng, 12, stacked)
    assert live(model.frozen(), push, rng, 6, stacked) > 0.9
    assert model.theory.stack[-1] == COIN
    assert all("moves forwards" in law for law in model.theory.to_dict()["laws"])
    assert Theory.parse(str(model.theory)) == model.theory


def test_layers_are_not_taken_for_stacks():
    model = SymbolicWorldModel()
    live(model, push, np.random.default_rng(0), 2)
    assert (model.theory.is_layered, model.theory.stack) == (True, None)


@settings(max_examples=10, deadline=None)
@given(st.integers(0, 999))
def test_a_board_is_drawn_as_it_was_read_by_the_model_and_by_a_compiled_batch(seed):
    grid = board(np.random.default_rng(seed))
    grid[4, 4:6] = (COIN, PLAYER), (COIN, 0)
    model = SymbolicWorldModel(Theory.parse(WALKING)).frozen()
    model.reset(stacked(grid))
    batch = batch_of(model, [model.state], 1, True, clicks=False)
    batch.begin(slots := np.zeros(1, int), slots)
    batch.step(slots, np.array([0]), np.random.default_rng(0))
    grid[4, 4:6, SOLID] = 0, PLAYER
    assert batch.is_compiled
    np.testing.assert_equal([model.predict(0), batch.views[0]], [stacked(grid)] * 2)


def test_a_thing_is_not_written_as_it_looks_below_another():
    with pytest.raises(ValueError, match=r"line 5: .*as it looks on top"):
        Theory.parse(WALKING + "A (0, 4) vanishes.")
