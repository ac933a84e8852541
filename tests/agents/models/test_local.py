import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rulegym.agents.models import load_model
from rulegym.agents.models.local import LocalLaws, model
from rulegym.agents.models.local.routes import going_by, moved, routes_between
from rulegym.agents.models.local.views import WAYS
from rulegym.envs.errors import InputError

WALL, HERO, CRATE = 1, 2, 3


def room(generator):
    things = generator.choice([0, WALL, CRATE], (7, 7), p=[0.65, 0.1, 0.25])
    things[3, 3] = HERO
    return np.pad(things, 1, constant_values=WALL)


def pushed(things, way):
    """One step of Sokoban."""
    after, here = things.copy(), np.argwhere(things == HERO)[0]
    ahead, beyond = (tuple((here + n * WAYS[way]).clip(0, 8)) for n in (1, 2))
    if after[ahead] == CRATE and after[beyond] == 0:
        after[ahead], after[beyond] = 0, CRATE
    if after[ahead] == 0:
        after[*here], after[ahead] = 0, HERO
    return after


def layered(things):
    return np.stack([np.ones_like(things), things], axis=2)


def exact_share(learner, form, keys, ways, seed, learning=True, rooms=6):
    """The share of 120 random steps, in some rooms, that are predicted exactly."""
    generator, hits = np.random.default_rng(seed), []
    for _ in range(rooms):
        things = room(generator)
        learner.reset(form(things))
        for way in generator.choice(ways, 120 // rooms):
            things = pushed(things, way)
            hits.append(np.array_equal(learner.predict(keys[way]), form(things)))
            if learning:
                learner.learn(keys[way], form(things))
            learner.reset(form(things))
    return np.mean(hits)


@pytest.mark.parametrize("form", [layered, lambda things: 10**9 - 7 * 10**8 * things])
@pytest.mark.parametrize("seed", range(3))
def test_pushing_learned_on_three_arrows_carries_to_the_fourth_in_new_rooms(seed, form):
    def exam():
        """One arrow soon leads to a wall, so the exam has many rooms and few steps in each."""
        return exact_share(learner, form, range(4), [3], seed + 100, learning=False, rooms=60)

    learner = load_model("local")
    assert exam() < 0.5
    exact_share(learner, form, range(4), [0, 1, 2], seed, rooms=12)
    assert exam() == 1


def test_the_arrows_come_from_an_argument_or_from_names():
    named = LocalLaws()
    named.name(("wait", "south", "north", "east", "west"), (), ())
    for learner in (named, LocalLaws(arrows=(2, 4, 1, 3))):
        exact_share(learner, layered, (2, 4, 1, 3), [0, 1, 2], seed=0)
        assert exact_share(learner, layered, (2, 4, 1, 3), [3], seed=1, learning=False) == 1


def test_each_of_many_other_keys_has_laws_of_its_own():
    learner, blank = LocalLaws(), np.zeros((2, 2, 2), np.uint8)
    for key in [*range(4, 20)] * 2:
        learner.reset(blank)
        learner.learn(key, blank + np.uint8(key in (5, 17)))
    learner.reset(blank)
    assert [key for key in range(4, 20) if learner.predict(key).all()] == [5, 17]


@settings(max_examples=10)
@given(
    arrays(np.int32, st.sampled_from([(3, 1, 4), (3, 2, 3, 2), (3, 2, 2, 9)])), st.integers(0, 99)
)
def test_it_answers_any_grid_in_its_own_form(grids, key):
    learner = LocalLaws()
    learner.reset(grids[0])
    assert np.array_equal(learner.predict(key), grids[0])
    for grid in grids[1:]:
        learner.learn(key, grid)
    guess = learner.predict(key)
    assert (guess.shape, guess.dtype) == (grids[0].shape, np.int32)


@given(st.integers(0, 99), st.integers(0, 3))
def test_the_routes_between_two_grids_lead_from_one_to_the_other(seed, way):
    things = room(np.random.default_rng(seed))
    before, after = layered(things), layered(pushed(things, way))
    routes = list(routes_between(before, after, way))
    assert np.array_equal(moved(before, going_by(routes, 0, before)), after)


def test_a_full_history_ends_learning(monkeypatch):
    monkeypatch.setattr(model, "MOST_CELLS", 0)
    assert exact_share(LocalLaws(), layered, range(4), range(4), seed=0) < 0.5


def test_what_it_cannot_take_is_refused():
    learner = LocalLaws()
    learner.reset(np.zeros((64, 64), np.uint8))
    with pytest.raises(InputError, match="not the pictures of ARC-AGI-3"):
        learner.predict((1, 0, 0))
    with pytest.raises(InputError, match="other channels"):
        learner.reset(np.zeros((4, 4, 2), int))
    with pytest.raises(InputError, match="four actions"):
        LocalLaws(arrows=(0, 0, 1, 2))
