import pickle
from copy import deepcopy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from meadow import LOSE, UP, WIN, Meadow

from rulegym.agents.models import load_model
from rulegym.envs import ImaginedEnv
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.errors import InputError
from rulegym.eval.worldmodel.lives import random_life
from rulegym.eval.worldmodel.scoring import score_life
from rulegym.worldmodel import SymbolicWorldModel, Theory


def taught(env, actions, model=None):
    model = model or SymbolicWorldModel()
    score_life(model, random_life(env, actions, seed=0), replay_every=0)
    return model


@pytest.fixture(scope="module")
def model():
    return taught(Meadow(wander=True), 800)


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
def test_it_has_the_real_spaces_and_passes_the_checker(form):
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


def test_a_win_pays_what_has_been_learned_unless_it_is_overruled():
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


def test_a_model_of_an_arc_game_has_its_spaces_and_its_reset():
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
        ({"starts": board[1:], "like": Meadow()}, r"shape \(5, 7\)"),
    ]:
        with pytest.raises(InputError, match=cause):
            ImaginedEnv(model.theory, **arguments)


def test_a_policy_that_trained_only_in_it_wins_the_real_game(model):
    sb3 = pytest.importorskip("stable_baselines3")
    real = gymnasium.wrappers.TimeLimit(Meadow(), 8)

    def wins():
        def won():
            observation, over = real.reset()[0], False
            while not over:
                observation, reward, *flags, _ = real.step(policy.predict(observation)[0])
                over = any(flags)
            return reward == 1

        return sum(won() for _ in range(20))

    imagined = ImaginedEnv(model, real.reset()[0], like=real, max_steps=8)
    policy = sb3.PPO("MlpPolicy", imagined, 2e-3, n_steps=256, n_epochs=4, seed=0, device="cpu")
    untrained = wins()
    policy.learn(3000)
    assert (untrained <= 5, wins() >= 16) == (True, True)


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
