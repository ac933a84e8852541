import pickle
from copy import deepcopy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from meadow import LOSE, UP, WIN, Meadow
from windowed_worlds import Roaming, roam

from rulegym.agents.models import load_model
from rulegym.envs import ImaginedEnv
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.errors import InputError
from rulegym.envs.gridworlds import GridWorld
from rulegym.worldmodel import SymbolicWorldModel, Theory


def episode(env, keys):
    """Each observation, reward and termination, until the first."""
    steps = [deepcopy(env.reset(seed=0)[0])]
    for key in keys:
        steps.append(deepcopy(env.step(key + env.action_space.start)[:3]))
        if steps[-1][2]:
            break
    return steps


@given(st.sampled_from([WIN, LOSE]) | st.lists(st.integers(0, 3), max_size=15))
def test_it_goes_as_the_real_one_does(model, keys):
    real = Meadow("dict", start=2)
    imagined = ImaginedEnv(model, real.reset()[0], like=real)
    np.testing.assert_equal(episode(imagined, keys), episode(real, keys))


@pytest.mark.parametrize("form", ["plain", "first", "dict"])
def test_it_has_the_real_spaces_and_passes_the_checker(form, taught):
    real = Meadow(form, start=1, wander=True)
    env = ImaginedEnv(taught(real, 30), like=real, render_mode="rgb_array")
    assert (env.observation_space, env.action_space) == (real.observation_space, real.action_space)
    check_env(env, skip_render_check=True)
    assert env.render().ndim == 3


def test_a_model_alone_is_enough_and_is_left_as_it_was(model):
    state, theory, env = model.state, model.theory, ImaginedEnv(model, max_steps=2)
    check_env(env, skip_render_check=True)
    assert (env.observation_space.shape, env.action_space.n) == ((6, 7), 4)
    assert len({env.reset(seed=seed)[0].tobytes() for seed in range(10)}) > 1
    assert (model.state is state, model.theory is theory) == (True, True)


def test_a_saved_theory_and_first_frames_are_enough(model, tmp_path):
    model.theory.save(tmp_path / "meadow.txt")
    starts = [Meadow(wander=True).reset(seed=1)[0], Meadow().reset()[0]]
    env = ImaginedEnv(Theory.load(tmp_path / "meadow.txt"), starts, actions=4, max_steps=5)
    np.testing.assert_equal(env.reset(options={"level": 1})[0], starts[1])
    twin = pickle.loads(pickle.dumps(env))
    replies = [twin.step(key) for key in WIN]
    assert (replies[-1][1:4], replies[0][4]["guess"]) == ((1, True, False), False)
    assert [env.step(UP)[3] for _ in range(5)] == [False] * 4 + [True]


def test_a_win_pays_what_has_been_learned_unless_it_is_overruled(taught):
    real = gymnasium.wrappers.TransformReward(Meadow(wander=True), lambda reward: 4 * reward)
    model, start = taught(real, 800), Meadow().reset()[0]
    envs = ImaginedEnv(model, start), ImaginedEnv(model, start, win_reward=9)
    assert [episode(env, WIN)[-1][1:] for env in envs] == [(4, True), (9, True)]


def test_a_step_that_was_never_met_is_a_guess(model):
    start = Meadow().reset()[0]
    start[2, 1] = 9
    env = ImaginedEnv(model, start)
    env.reset()
    assert [env.step(key)[4]["guess"] for key in (3, 2, 1)] == [False, False, True]


def test_a_model_of_an_arc_game_has_its_spaces_and_its_reset(taught):
    real = ArcAgi3Env("gems")
    env = ImaginedEnv(taught(real, 20, load_model("symbolic")))
    assert (env.observation_space, env.action_space) == (real.observation_space, real.action_space)
    first = env.reset(seed=0)[0]
    assert any((env.step(key)[0] != first).any() for key in (1, 2, 3, 4))
    assert (env.step(0)[0] == first).all()


def test_what_is_missing_is_named(model):
    board = Meadow().reset()[0]
    for arguments, cause in [
        ({}, "starts"),
        ({"starts": board}, "number of `actions`"),
        ({"starts": {"board": board}}, "like"),
        ({"starts": board, "like": Meadow(), "max_steps": 0}, "at least 1"),
        ({"starts": board[1:], "like": Meadow()}, r"shape \(5, 7\)"),
    ]:
        with pytest.raises(InputError, match=cause):
            ImaginedEnv(model.theory, **arguments)


def test_one_observation_that_is_a_tuple_is_one_start():
    real = Meadow("plain")
    space = gymnasium.spaces.Tuple([gymnasium.spaces.Discrete(2), real.observation_space])
    real = gymnasium.wrappers.TransformObservation(real, lambda grid: (1, grid), space)
    first = real.reset()[0]
    np.testing.assert_equal(ImaginedEnv(Theory(names=()), first, like=real).reset()[0], first)


def test_the_observations_of_a_text_world_are_no_starts():
    lake = gymnasium.make("FrozenLake-v1", render_mode="ansi")
    with pytest.raises(InputError, match="Leave out `starts`"):
        ImaginedEnv(Theory(names=()), [lake.reset()[0]], like=lake)


def test_a_win_that_pays_nothing_in_a_world_of_costs_pays_nothing(taught):
    real = gymnasium.wrappers.TransformReward(Meadow(wander=True, tells=True), lambda r: r - 1)
    env = ImaginedEnv(taught(real, 300), Meadow().reset()[0])
    assert [step[1] for step in episode(env, WIN)[1:]] == [-1, -0.5, -1, 0]


def test_with_no_law_of_reward_a_win_earns_1(model):
    lines = [line for line in str(model.theory).splitlines() if "earns" not in line]
    env = ImaginedEnv(Theory.parse("\n".join(lines)), Meadow().reset()[0], actions=4)
    assert [step[1] for step in episode(env, WIN)[1:]] == [0, 0, 0, 1]


def test_the_time_limit_is_the_real_one_unless_another_is_given(model):
    timed = gymnasium.make("Meadow-v0")
    envs = [ImaginedEnv(model, like=timed), ImaginedEnv(model, like=timed, max_steps=7)]
    assert [env.max_steps for env in (*envs, ImaginedEnv(model))] == [30, 7, 500]


def test_a_learned_lake_is_as_slippery_as_the_real_one(taught):
    real = gymnasium.make("FrozenLake-v1", render_mode="ansi")
    lake = ImaginedEnv(taught(real, 600), like=real)
    (world := GridWorld(real)).reset()
    places = {}
    for place in range(16):
        real.unwrapped.s = place
        places[world.reader.grid(place).astype(np.int32).tobytes()] = place

    def ends(seed):
        """Where four steps down lead."""
        grid = lake.reset(seed=seed)[0]
        for _ in range(4):
            grid, _, terminated, *_ = lake.step(1)
            if terminated:
                break
        return places[grid.tobytes()]

    odds = np.zeros((16, 16))
    for place, moves in real.unwrapped.P.items():
        for chance, after, *_ in moves[1]:
            odds[place, after] += chance
    seen = [*map(ends, range(1000))]
    assert seen[:20] == [*map(ends, range(20))]
    expected = np.linalg.matrix_power(odds, 4)[0]
    np.testing.assert_allclose(np.bincount(seen, minlength=16) / 1000, expected, atol=0.05)


def test_under_a_window_it_shows_the_views_of_the_map_that_was_made():
    world = Roaming(3, shape=(5, 5), pivot=(2, 2))
    model = roam(SymbolicWorldModel(), world, 80)
    model.reset(world.view())  # So little is known of this board that it is no start.
    env, world = ImaginedEnv(model), Roaming(3, shape=(5, 5), pivot=(2, 2))
    np.testing.assert_equal(env.reset(seed=0)[0], world.view())
    for key in [world.random_key() for _ in range(80)]:
        np.testing.assert_equal(view := env.step(key)[0], world.step(key))
        assert view in env.observation_space
    with pytest.raises(InputError, match="levels 0 to 0"):
        env.reset(options={"level": 1})


def test_an_exception_is_carried_out(taught):
    start = Meadow().reset()[0]
    odd = start.copy()
    odd[4, 5] = 4
    model = taught(Meadow(wander=True), 300)
    model.reset(start)
    model.learn(UP, odd)
    env = ImaginedEnv(model, start)
    env.reset()
    np.testing.assert_equal(env.step(UP)[0], odd)
    assert not env.is_compiled
