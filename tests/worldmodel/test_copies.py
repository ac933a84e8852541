"""Copies of a model are independent of it."""

import copy
import pickle

import pytest
import toy_worlds as toys
from toy_worlds import live


def pickled(model):
    return pickle.loads(pickle.dumps(model))


def goes_on(model, world):
    trials = live(world, 60, model)[1]
    return trials, str(model.theory), model.misses


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
@pytest.mark.parametrize("build", [toys.Budget, toys.Unlocking])
def test_a_copy_learns_exactly_as_the_original_does_and_apart_from_it(build, duplicate):
    model = live(build(), 30)[0]
    twin, before = duplicate(model), str(model.theory)
    outcome = goes_on(twin, build())
    assert str(model.theory) == before != outcome[1]
    assert goes_on(model, build()) == outcome == goes_on(live(build(), 30)[0], build())


def test_a_frozen_model_and_its_original_do_not_touch_each_other():
    model = live(world := toys.Pushing(), 3)[0]
    frozen, keys = model.frozen(), list(world.keys.values())

    def confidences(model):
        return [model.imagine(frozen.state, key).confidence for key in keys]

    before = confidences(frozen)
    live(toys.Pushing(), 60, model)
    assert confidences(frozen) == before != confidences(model)
    assert not frozen.starts[0].flags.writeable
    twin = copy.deepcopy(frozen)
    assert twin.theory is frozen.theory and twin.state is frozen.state
