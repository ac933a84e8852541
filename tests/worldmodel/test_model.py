"""The model as a value that programs hold: what its calls change, and what they leave alone."""

import copy
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import toy_worlds as toys
from toy_worlds import DOWN, LEFT, RIGHT, UP, live

from rulegym.worldmodel import Ending, SymbolicWorldModel


@pytest.fixture
def trained():
    model, _ = live(world := toys.Budget(budget=36), 80)
    model.reset(
        world.start(
            "######### #.......# #...@...# #.......# #.......# " + "#.......# " * 2 + "#" * 9
        )
    )
    return model, world


def test_predicting_changes_nothing(trained):
    model, world = trained
    state, theory = model.state, model.theory
    first = model.predict(world.keys[RIGHT])
    expected, first[:] = first.copy(), 0
    assert np.array_equal(model.predict(world.keys[RIGHT]), expected)
    model.predict(world.keys[LEFT])
    assert np.array_equal(model.predict(world.keys[RIGHT]), expected)
    assert model.state is state
    assert model.theory is theory


def test_what_is_learned_does_not_depend_on_what_was_asked():
    world, quiet, busy = toys.Doors(), SymbolicWorldModel(), SymbolicWorldModel()
    for step in range(80):
        if not step % 20:
            quiet.reset(frame := world.start())
            busy.reset(frame)
        simulator = busy.simulator()
        for key in world.keys.values():
            busy.recognise(busy.state, key, busy.predict(key))
            simulator.step(simulator.start, key)
        world.step(action := world.random_action())
        quiet.learn(action, world.frame())
        busy.learn(action, world.frame())
    assert quiet.theory == busy.theory


def test_the_callers_frames_are_not_kept():
    model, frame = SymbolicWorldModel(), toys.Walking().frame()
    model.reset(frame)
    frame[:] = 0
    assert np.array_equal(model.predict(1), toys.Walking().frame())


def test_imagining_follows_the_game_for_many_steps(trained):
    model, world = trained
    start = state = model.state
    for _ in range(30):
        world.step(action := world.random_action())
        state = model.imagine(state, action).state
        assert np.array_equal(state.frame, world.frame())
    assert model.state is start
    assert not state.frame.flags.writeable


def test_a_state_of_an_earlier_level_can_still_be_imagined_from(trained):
    model, world = trained
    state, expected = model.state, model.predict(world.keys[UP])
    model.reset(np.eye(4, dtype=int))
    assert np.array_equal(model.imagine(state, world.keys[UP]).state.frame, expected)


def test_a_frozen_copy_follows_any_game_and_changes_neither_model(trained):
    model, _ = trained
    before, state, twin = model.theory, model.state, copy.deepcopy(model)
    frozen, _ = live(world := toys.Perils(3), 40, model.frozen())
    assert np.array_equal(frozen.state.frame, world.frame())
    assert frozen.theory == model.theory == before
    assert model.state is state
    assert live(toys.Pushing(), 30, model)[0].theory == live(toys.Pushing(), 30, twin)[0].theory


def test_imagining_goes_on_from_a_frame_that_was_recognised(trained):
    model, world = trained
    start = state = model.state
    for way in (DOWN, RIGHT, UP, LEFT):
        world.step(world.keys[way])
        state = model.recognise(state, world.keys[way], world.frame())
    world.step(world.keys[DOWN])
    assert model.state is start
    assert np.array_equal(model.imagine(state, world.keys[DOWN]).state.frame, world.frame())


def test_following_a_surprise_leaves_the_theory_alone(trained):
    model, world = trained
    theory, frame = model.theory, world.frame()
    frame[0, :9] = 200
    model.follow(world.keys[DOWN], frame)
    assert np.array_equal(model.state.frame, frame)
    assert model.theory is theory


def test_a_new_model_predicts_by_the_theory_that_it_is_given():
    model, _ = live(world := toys.Pushing(), 200)
    heir = SymbolicWorldModel(model.theory)
    assert toys.accuracy(live(world, 100, heir)[1]) >= 0.97, str(heir.theory)


def test_models_in_threads_learn_as_they_do_alone():
    def learned(build):
        return live(build(), 40)[0].theory

    builds = toys.Pushing, toys.Colours, toys.Budget, toys.Perils
    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(learned, builds)] == [*map(learned, builds)]


def test_a_model_may_pass_from_thread_to_thread():
    model, _ = live(world := toys.Pushing(), 20)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(live, world, 20, model).result()
    live(world, 20, model)
    assert model.theory == live(toys.Pushing(), 60)[0].theory


def test_the_theory_does_not_depend_on_the_hash_seed(capsys):
    """Nor does the order of any set of laws or pictures, on which a longer life would hang."""
    script = (
        "from toy_worlds import *\n"
        "for build in Undoing, Looks, Rings, Budget, Perils:\n"
        "    model, trials = live(build(), 30)\n"
        "    print(ascii(str(model.theory)), model.theory.bits, trials)\n"
        "    print([*map(hash, model.theory.laws)], [*{*model.theory.sprites}])"
    )
    other = {
        "PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    exec(script, {})
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | other, text=True
    )
    assert printed == capsys.readouterr().out


def test_pointing_at_a_thing_gives_its_laws(trained):
    model, world = trained
    height, _ = model.state.frame.shape
    _, x, y = world.click_on(world.hero)
    assert "moves forwards if the key points forwards" in model.laws_at(x, y)[0]
    assert model.about(5, height - 1).gauges == model.theory.gauges != ()
    assert not model.about(1, 1).gauges
    with pytest.raises(ValueError, match="off the"):
        model.about(0, height)


@pytest.mark.parametrize("ending", [3, -1, "win", None])
def test_an_ending_that_is_none_of_the_three_is_refused(trained, ending):
    model, _ = trained
    with pytest.raises(ValueError, match=r"(?i)ending"):
        model.learn_ending(1, ending)


def test_an_ending_may_be_a_plain_number():
    model = SymbolicWorldModel()
    for _ in range(2):
        model.reset(np.eye(3, dtype=int))
        model.learn(1, np.eye(3, dtype=int))
        model.learn_ending(2, 2)
    model.reset(np.eye(3, dtype=int))
    assert [model.predict_ending(key) for key in (1, 2)] == [Ending.NONE, Ending.LOSE]


def test_every_call_before_any_board_says_what_to_do():
    model = SymbolicWorldModel()
    for call in (lambda: model.predict(1), lambda: model.learn(1, [[0]]), model.simulator):
        with pytest.raises(RuntimeError, match="reset"):
            call()


def test_a_path_in_place_of_a_theory_says_how_to_load_it():
    with pytest.raises(TypeError, match=r"Theory.load\('theory.json'\)"):
        SymbolicWorldModel("theory.json")
