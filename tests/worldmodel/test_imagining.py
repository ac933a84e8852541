"""A compiled batch does just what the model does when it is asked for each step."""

from dataclasses import replace

import numpy as np
import pytest
import toy_worlds as toys
from hypothesis import given, settings
from hypothesis import strategies as st

from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.imagining import desks
from rulegym.worldmodel.imagining.batch import ModelBatch
from rulegym.worldmodel.imagining.choosing import batch_of
from rulegym.worldmodel.language.laws import Chance
from rulegym.worldmodel.worlds.generation import draw_board, draw_theory

SIZE = 5


def started(model, grids):
    model, starts = model.frozen(), []
    for grid in grids:
        model.reset(grid)
        starts.append(model.state)
    return model, starts


def changes_in_agreement(model, grids, keys, trusts_laws, steps=25):
    """Step both forms of batch alike, check that they agree, and count the grids that change."""
    model, starts = started(model, grids)
    packed = batch_of(model, starts, SIZE, trusts_laws, clicks=False)
    plain, rng, changes = ModelBatch(model, starts, SIZE, trusts_laws), np.random.default_rng(0), 0
    assert packed.is_compiled
    fresh = np.arange(SIZE)
    for step in range(steps):
        slots, told = np.flatnonzero(rng.random(SIZE) < 0.9), []
        actions = rng.choice(keys, len(slots))
        for batch in (packed, plain):
            batch.begin(fresh, (fresh + step) % len(starts))
            before = batch.views.copy()
            batch.step(slots, actions, np.random.default_rng(step))
            told.append((batch.views, batch.rewards, batch.endings, batch.confidences))
        np.testing.assert_equal(*told)
        changes += sum(map(np.any, before != plain.views))
        fresh = np.flatnonzero(plain.endings)
    return changes


@settings(max_examples=6)
@given(st.integers(0, 999), st.booleans())
def test_in_generated_worlds_with_or_without_chance(world, has_chance):
    theory, rng = draw_theory(world, 4, 8), np.random.default_rng(world)
    if has_chance:
        laws = (law._replace(chance=Chance(700_000)) for law in theory.laws)
        theory = replace(theory, laws=tuple(laws))
    grids = [draw_board(rng, 8) for _ in range(3)]
    assert changes_in_agreement(SymbolicWorldModel(theory), grids, range(5), True) > 10


@pytest.mark.parametrize("toy", [toys.Storing, toys.Unlocking, toys.Collecting])
@pytest.mark.parametrize("most_pixels", [desks.MOST_PIXELS, 1500])
def test_in_learned_pictures_on_boards_that_differ(toy, most_pixels, monkeypatch):
    monkeypatch.setattr(desks, "MOST_PIXELS", most_pixels)
    model, _ = toys.live(world := toy(), 80, SymbolicWorldModel(exceptions=False))
    grids, keys = [world.start() for _ in range(4)], [*world.keys.values()]
    assert changes_in_agreement(model, grids, keys, False) > 30


def test_a_law_that_names_the_level_holds_on_that_level_alone():
    theory = Theory.parse("The board earns 3 if the level is 2.")
    model, starts = started(
        SymbolicWorldModel(theory), [np.eye(4, k=k, dtype=int) for k in range(3)]
    )
    batch, slots = batch_of(model, starts, 3, True, clicks=False), np.arange(3)
    batch.begin(slots, slots)
    batch.step(slots, slots * 0, np.random.default_rng(0))
    assert (batch.is_compiled, batch.rewards.tolist()) == (True, [0, 3, 0])


def test_budget_bars_and_undoing_are_left_to_the_model():
    budgeted, _ = toys.live(world := toys.Budget(), 80, SymbolicWorldModel(exceptions=False))
    for model in (budgeted, SymbolicWorldModel(Theory(undo=(7,)))):
        assert not batch_of(*started(model, [world.start()]), 1, False, clicks=False).is_compiled
