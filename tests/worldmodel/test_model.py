import copy
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from toy_worlds import Maze, live

from rulegym.worldmodel import SymbolicWorldModel


@pytest.fixture
def trained():
    world = Maze(budget=100)
    return live(world, 60)[0], world


def test_predicting_changes_nothing(trained):
    model, _ = trained
    state, theory = model.state, model.theory
    first = model.predict((4, 0, 0))
    expected = first.copy()
    first[:] = 0
    model.predict((3, 0, 0))
    assert np.array_equal(model.predict((4, 0, 0)), expected)
    assert model.state is state
    assert model.theory is theory


def test_the_callers_frames_are_not_kept():
    frame, model = Maze().frame(), SymbolicWorldModel()
    model.reset(frame)
    frame[:] = 0
    assert np.array_equal(model.predict((1, 0, 0)), Maze().frame())


def test_imagining_follows_the_game_for_many_steps(trained):
    model, world = trained
    start = state = model.state
    generator = np.random.default_rng(3)
    for _ in range(25):
        action = world.random_action(generator)
        state = model.imagine(state, action).state
        assert np.array_equal(state.frame, world.step(action))
    assert model.state is start
    assert not state.frame.flags.writeable


def test_equal_paths_give_equal_states(trained):
    model, _ = trained
    one, again, other = (model.imagine(model.state, (key, 0, 0)).state for key in (1, 1, 2))
    assert len({one, again, other}) == 2


def test_the_theory_says_when_it_does_not_know(trained):
    model, _ = trained
    assert model.imagine(model.state, (1, 0, 0)).known
    assert not model.imagine(model.state, (5, 0, 0)).known
    model.reset(Maze("#####  #.$.#  #.@.#  #####").frame())
    assert not model.imagine(model.state, (1, 0, 0)).known


def test_a_frozen_copy_follows_the_game_and_learns_nothing(trained):
    model, world = trained
    frozen, theory = model.frozen(), model.theory
    assert np.array_equal(frozen.predict((1, 0, 0)), model.predict((1, 0, 0)))
    frame = world.step((2, 0, 0))
    frame[0, :9] = 8
    frozen.learn((2, 0, 0), frame)
    assert np.array_equal(frozen.state.frame, frame)
    assert frozen.theory is theory is model.theory


def test_imagining_goes_on_from_a_frame_that_was_recognised(trained):
    model, world = trained
    start = state = model.state
    for key in (2, 4, 1, 3):
        state = model.recognise(state, (key, 0, 0), world.step((key, 0, 0)))
    assert model.state is start
    assert np.array_equal(model.imagine(state, (2, 0, 0)).state.frame, world.step((2, 0, 0)))


def test_following_a_surprise_leaves_the_theory_alone(trained):
    model, world = trained
    theory, frame = model.theory, world.step((2, 0, 0))
    frame[0, :9] = 8
    model.follow((2, 0, 0), frame)
    assert np.array_equal(model.state.frame, frame)
    assert model.theory is theory


def test_a_deep_copy_learns_on_alike(trained):
    model, _ = trained
    twin = copy.deepcopy(model)
    plan = "######  #.$..#  #.@o.#  ######"
    assert live(Maze(plan), 30, twin)[0].theory == live(Maze(plan), 30, model)[0].theory


def test_pointing_at_a_thing_gives_its_laws(trained):
    model, _ = trained
    ys, xs = np.nonzero(model.state.frame == 12)
    assert "move" in model.laws_at(int(xs[0]), int(ys[0]))[0]
    assert "bar" in model.laws_at(5, 63)[0]
    assert model.laws_at(1, 1) == []


def test_every_miss_is_attributed():
    model, exact, _ = live(Maze(budget=75), 60)
    assert set(model.misses) >= {"transform", "false alarm", "gauge"}
    assert model.misses.total() >= exact.count(False)


@pytest.mark.parametrize(
    "picture",
    [
        np.random.default_rng(0).integers(16, size=(64, 64)),
        np.indices((64, 64)).sum(axis=0) % 2,
    ],
    ids=["noise", "checkerboard"],
)
def test_a_wild_frame_leaves_the_model_usable(trained, picture):
    model, _ = trained
    for frame in (picture, picture.T[::-1], picture):
        model.learn((1, 0, 0), frame)
    assert np.mean(live(Maze(budget=100), 40, model, seed=1)[1]) >= 0.95


def test_the_theory_does_not_depend_on_the_hash_seed():
    script = (
        "import json; from toy_worlds import *;"
        "print(json.dumps(live(Paints(), 40, live(Maze(budget=50), 40)[0])[0].theory.to_dict()))"
    )
    support = str(Path(__file__).parents[1] / "support")
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            env=os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": support},
        )
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("action", "frame", "cause"),
    [
        ((1, 0, 0), np.zeros((8, 8), int), "shape"),
        ((1, 0, 0), np.full((64, 64), 16), "0 to 15"),
        ((1, 0, 0), np.zeros((64, 64)), "integers"),
        ((0, 0, 0), np.zeros((64, 64), int), "reset"),
        ((6, 64, 0), np.zeros((64, 64), int), "off the"),
        (3, np.zeros((64, 64), int), "three integers"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(trained, action, frame, cause):
    model, _ = trained
    state = model.state
    with pytest.raises(ValueError, match=cause):
        model.learn(action, frame)
    assert model.state is state


def test_predicting_before_any_board_says_what_to_do():
    with pytest.raises(RuntimeError, match="reset"):
        SymbolicWorldModel().predict((1, 0, 0))
