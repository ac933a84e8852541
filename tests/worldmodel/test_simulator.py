"""The simulator is the theory and nothing else, on states that a search can tell apart."""

import copy
import pickle
import subprocess
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import toy_worlds as toys
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_worlds import DOWN, LEFT, RIGHT, WORLDS, live

from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.grids import Ending
from rulegym.worldmodel.language.laws import Condition, Law
from rulegym.worldmodel.language.words import Fact, View
from rulegym.worldmodel.running.tape import MOST_TICKS

ROOM = "####### #@....# #.....# #.....# #######"


@cache
def trained(build, steps):
    """Half-learned theories are the best test: they have the oddest laws."""
    return live(build(1), steps, SymbolicWorldModel(exceptions=False))[0].frozen()


def on_new_level(build, steps, plan=None):
    model, world = trained(build, steps).frozen(), build(1)
    model.reset(world.start(plan))
    return model, world


def run(simulator, actions):
    state = simulator.start
    for action in actions:
        state = simulator.step(state, action)[0]
    return state


@pytest.mark.parametrize("build", WORLDS, ids=lambda build: build.__name__)
@settings(max_examples=5)
@given(seed=st.integers(0, 2**32), played=st.integers(0, 5))
def test_the_simulator_agrees_with_imagining_and_predicting(build, seed, played):
    model, world = on_new_level(build, 60)
    world.generator = np.random.default_rng(seed)
    model.reset(world.start())
    for _ in range(played):
        if world.step(action := world.random_action()):
            break
        model.follow(action, world.frame())
    simulator, state = model.simulator(), model.state
    small = simulator.start
    assert np.array_equal(simulator.frame(small), state.frame)
    for _ in range(25):
        if (action := world.random_action()) in model.theory.undo:
            continue
        outcome = model.imagine(state, action)
        if state is model.state:
            assert np.array_equal(model.predict(action), outcome.state.view)
            assert model.predict_ending(action) is outcome.ending
        state, (small, ending, confidence) = outcome.state, simulator.step(small, action)
        assert np.array_equal(simulator.frame(small), state.frame)
        assert (ending, simulator.reward) == (outcome.ending, outcome.reward)
        assert confidence == pytest.approx(outcome.confidence)
        assert simulator.shrink(state) == small


@given(st.lists(st.lists(st.sampled_from(toys.WAYS), max_size=10), min_size=2, max_size=6))
def test_equal_positions_give_equal_bytes_by_any_path(paths):
    model, world = on_new_level(toys.Walking, 100, ROOM)
    simulator = model.simulator()
    states = [run(simulator, [world.keys[way] for way in path]) for path in paths]
    assert len(set(states)) == len({simulator.frame(state).tobytes() for state in states})


def reachable(simulator, keys):
    """Each position with a shortest path to it, and the paths that win."""
    paths, wins = {simulator.position(simulator.start): []}, []
    queue = deque([(simulator.start, [])])
    while queue and len(paths) < 5000:
        state, path = queue.popleft()
        for key in keys:
            after, ending, _ = simulator.step(state, key)
            if ending is Ending.WIN:
                wins.append([*path, key])
            elif not ending and (position := simulator.position(after)) not in paths:
                paths[position] = [*path, key]
                queue.append((after, paths[position]))
    return paths, wins


def test_a_search_meets_each_position_of_crates_once():
    model, world = on_new_level(toys.Pushing, 300, "####### #.....# #.$@$.# #.....# #######")
    simulator = model.simulator()
    paths, _ = reachable(simulator, [*world.keys.values()])
    pictures = {simulator.frame(run(simulator, path)).tobytes() for path in paths.values()}
    assert len(paths) == len(pictures) > 100, str(model.theory)


def test_a_position_leaves_out_the_budget():
    model, world = on_new_level(toys.Budget, 100)
    simulator = model.simulator()
    paths, _ = reachable(simulator, [*world.keys.values()])
    assert 1 < len(paths) <= [*world.tiles.values()].count(".")


def test_a_position_keeps_what_is_hidden_if_a_law_reads_it():
    text = "Key 4 points right.\nA blue block is a sprite of one cell.\n"
    theory = Theory.parse(text + "A blue block moves forwards if the key points forwards.")
    (law,) = theory.laws
    after_key = Condition(View.MOMENT, attribute=Fact.LAST_KEY, values=frozenset([1]))
    for conditions, count in (law.conditions, 1), (law.conditions | {after_key}, 3):
        model = SymbolicWorldModel(replace(theory, laws=(law._replace(conditions=conditions),)))
        model.reset([[9, 0, 0]])
        simulator = model.simulator()
        assert len({simulator.position(run(simulator, [key])) for key in (1, 2, 3)}) == count
    assert simulator.frame(run(simulator, [4, 1, 4])).tolist() == [[0, 9, 0]]


def test_a_plan_from_the_simulator_wins_the_real_game_in_the_fewest_steps():
    model, world = on_new_level(toys.Perils, 200, "####### #@~o..# #.~##.# #.....# #######")
    _, wins = reachable(model.simulator(), [*world.keys.values()])
    assert [world.step(key) for key in wins[0]] == [Ending.NONE] * 9 + [Ending.WIN]


def test_a_state_is_small_however_large_the_board():
    model, world = on_new_level(toys.Walking, 100)
    world.size = 40, 40
    model.reset(world.start())
    assert len(run(model.simulator(), [world.random_action() for _ in range(100)])) < 200


def test_a_simulator_stays_as_it_was_made_while_the_model_goes_on():
    model, _ = live(world := toys.Walking(), 40, SymbolicWorldModel())
    simulator, keys = model.simulator(), [world.random_action() for _ in range(10)]
    before = run(simulator, keys), simulator.step(simulator.start, keys[0])
    live(toys.Sliding(size=(9, 4)), 40, model)
    assert (run(simulator, keys), simulator.step(simulator.start, keys[0])) == before
    with pytest.raises(ValueError, match="another board"):
        simulator.shrink(model.state)


def test_a_pickled_simulator_steps_alike():
    model, world = on_new_level(toys.Pushing, 300)
    simulator, keys = model.simulator(), [world.random_action() for _ in range(20)]
    assert run(pickle.loads(pickle.dumps(simulator)), keys) == run(simulator, keys)


def test_threads_share_a_simulator():
    model, world = on_new_level(toys.Pushing, 300)
    simulator = model.simulator()
    paths = [[world.random_action() for _ in range(200)] for _ in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(run, [simulator] * 12, paths)] == [run(simulator, p) for p in paths]


def test_what_is_no_state_is_refused():
    """This runs in a process of its own, since compiled code would crash on such bytes."""
    script = """
import pytest
from rulegym.worldmodel import SymbolicWorldModel
model = SymbolicWorldModel()
model.reset([[0, 1, 0]])
simulator = model.simulator()
start, frame = simulator.start, model.state.frame
for state in (b"", start[:2], simulator.position(start), frame, None, "start"):
    for call in (lambda: simulator.step(state, 1), lambda: simulator.frame(state)):
        with pytest.raises((TypeError, ValueError)):
            call()
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=600)


def test_the_confidence_is_low_for_an_untried_key_and_an_unmet_thing():
    model, world = on_new_level(toys.Walking, 100, "###### #.@o.# #....# ######")
    simulator = model.simulator()
    sure, unsure = (world.keys[LEFT], world.keys[DOWN]), (world.keys[RIGHT], 99)
    assert min(simulator.step(simulator.start, key)[2] for key in sure) >= 0.5
    assert max(simulator.step(simulator.start, key)[2] for key in unsure) < 0.5


def test_an_outcome_names_the_laws_that_fired():
    model, world = on_new_level(toys.Pushing, 300, "####### #.@$..# #.....# #######")
    walking, pushing = (model.imagine(model.state, world.keys[way]).laws for way in (DOWN, RIGHT))
    assert {*walking} < {*pushing} <= {*model.theory.laws}
    crate = model.about(*world.click_on((3, 1))[1:]).laws
    assert {*pushing} - {*walking} <= {*crate}
    assert len(model.laws_at(*world.click_on((3, 1))[1:])) == len(crate)


def test_a_state_from_before_a_sprite_was_known_is_read_again():
    model, world = SymbolicWorldModel(), toys.Walking()
    model.reset(world.start(ROOM))
    first = model.state
    live(world, 60, model)
    world.start(ROOM)
    world.step(world.keys[RIGHT])
    assert np.array_equal(model.imagine(first, world.keys[RIGHT]).state.frame, world.frame())


def test_learning_goes_on_after_steps_that_were_only_followed():
    model, world = SymbolicWorldModel(exceptions=False), toys.Pushing()
    for step in range(160):
        if step % 20 == 0:
            model.reset(world.start())
        world.step(action := world.random_action())
        (model.follow if 1 <= step % 20 < 6 else model.learn)(action, world.frame())
    assert toys.accuracy(live(world, 60, model.frozen())[1]) > 0.9


def test_the_avatar_is_the_thing_that_the_keys_steer():
    model, world = on_new_level(toys.Patrols, 60)
    catalogue = model.state.level.catalogue
    steered = {catalogue.pictures[kind].colours for kind in model.steering.avatars[:1]}
    assert steered == {(world.colours["@"],)}
    assert len(model.steering.movers) > 1


def pickled(model):
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
@pytest.mark.parametrize("build", [toys.Budget, toys.Unlocking])
def test_a_copy_learns_exactly_as_the_original_does_and_apart_from_it(build, duplicate):
    def begun():
        return live(build(), 30, SymbolicWorldModel())[0]

    def goes_on(model):
        return live(build(1), 60, model)[1], str(model.theory)

    model = begun()
    twin, before = duplicate(model), str(model.theory)
    outcome = goes_on(twin)
    assert str(model.theory) == before != outcome[1]
    assert goes_on(model) == outcome == goes_on(begun())


def test_a_frozen_model_and_its_original_do_not_touch_each_other():
    model = live(world := toys.Pushing(), 3, SymbolicWorldModel())[0]
    frozen, keys = model.frozen(), list(world.keys.values())

    def confidences(model):
        return [model.imagine(frozen.state, key).confidence for key in keys]

    before = confidences(frozen)
    live(toys.Pushing(), 60, model)
    assert confidences(frozen) == before != confidences(model)
    assert not frozen.starts[0].flags.writeable


def test_a_step_of_the_most_ticks_on_a_crowded_board_is_simulated():
    (law,) = Theory.parse("A blue block moves forwards if forwards is down.").laws
    falling = Law(law.effect, frozenset(c for c in law.conditions if c.view == View.MOMENT))
    model, grid = (
        SymbolicWorldModel(Theory((falling,), channels=1, is_layered=True)),
        np.zeros((100, 50, 1), int),
    )
    grid[0] = 1
    model.reset(grid)
    simulator, expected = model.simulator(), model.predict(0)
    assert expected[MOST_TICKS].all()
    assert np.array_equal(simulator.expand(run(simulator, [0])).grid, expected)


def test_entities_are_blobs_and_movers():
    model, world = on_new_level(toys.Walking, 40, "##### #@..# #####")
    found = {(e.kind, e.colour): e[:5] for e in model.state.entities}
    wall, floor, hero = (world.colours[mark] for mark in "#.@")
    assert found == {
        ("blob", wall): (0, 0, 15, 9, 108),
        ("blob", floor): (3, 3, 9, 3, 27),
        ("mover", hero): (3, 3, 3, 3, 9),
    }


def test_an_avatar_that_goes_where_it_faces_has_a_way_for_each_look():
    turning, walking = (trained(build, 200).steering for build in (toys.Turning, toys.Walking))
    assert (sorted(way for _, way in turning.ways), walking.ways) == ([0, 1, 2, 3], ())
