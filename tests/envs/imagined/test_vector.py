import pickle
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import TimeLimit, TransformObservation
from hypothesis import given, settings
from hypothesis import strategies as st
from meadow import UP, WIN, Meadow

from rulegym.agents.models import load_model
from rulegym.envs import ImaginedEnv, ImaginedVectorEnv
from rulegym.envs.arc3.actions import RESET, encode
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.errors import InputError
from rulegym.worldmodel import Theory


def meadows(model, count=3, **arguments):
    real = TimeLimit(Meadow(), 6)
    return ImaginedVectorEnv(model, real.reset()[0], like=real, num_envs=count, **arguments)


@pytest.mark.parametrize("mode", AutoresetMode)
@settings(max_examples=15)
@given(keys=st.lists(st.tuples(*[st.sampled_from([0, 1, 2, 3, 3])] * 3), min_size=8, max_size=20))
def test_it_goes_as_gymnasiums_vector_of_the_real_world_does(model, mode, keys):
    real = SyncVectorEnv([lambda: TimeLimit(Meadow(fresh=True), 6)] * 3, autoreset_mode=mode)
    imagined = meadows(model, autoreset_mode=mode)
    assert imagined.is_compiled
    np.testing.assert_equal(imagined.reset(seed=0)[0], real.reset(seed=0)[0])
    for actions in map(np.array, keys):
        (*told, info), (*truth, true_info) = imagined.step(actions), real.step(actions)
        np.testing.assert_equal(told, truth)
        np.testing.assert_equal([*info.get("final_obs", ())], [*true_info.get("final_obs", ())])
        if mode == AutoresetMode.DISABLED and (ended := told[2] | told[3]).any():
            firsts = (envs.reset(options={"reset_mask": ended})[0] for envs in (imagined, real))
            np.testing.assert_equal(*firsts)


def test_a_vector_of_one_agrees_with_the_single_environment_where_there_is_chance(taught):
    real = gymnasium.make("FrozenLake-v1", render_mode="ansi")
    lake = taught(real, 200)
    one, vector = ImaginedEnv(lake, like=real), ImaginedVectorEnv(lake, like=real)
    np.testing.assert_equal(one.reset(seed=5)[0], vector.reset(seed=5)[0][0])
    lengths = [0]
    for _ in range(100):
        (grid, *told, info), (grids, *all_told, infos) = one.step(1), vector.step([1])
        assert told == [each[0] for each in all_told]
        lengths[-1] += 1
        if told[1]:
            np.testing.assert_equal(grid, infos["final_obs"][0])
            assert info == {name: infos["final_info"][name][0] for name in info}
            (grid, info), lengths = one.reset(), [*lengths, 0]
        np.testing.assert_equal((grid, info), (grids[0], {name: infos[name][0] for name in info}))
    assert len({*lengths}) > 3


def named(env):
    """A world whose observations have entries that are no part of its grid."""
    spaces = gymnasium.spaces
    space = {
        "board": env.observation_space,
        "name": spaces.Text(9),
        "action_mask": spaces.MultiBinary(4),
    }

    def observe(grid):
        place = int(np.argmax(grid.ravel() == 2))
        return {
            "board": grid,
            "name": f"at{place}",
            "action_mask": np.eye(4, dtype="i1")[place % 4],
        }

    return TransformObservation(env, observe, spaces.Dict(space))


@pytest.mark.parametrize("form", ["plain", "first", "last", "dict"])
@pytest.mark.parametrize("wrap", [lambda env: env, named])
def test_its_observations_are_batched_as_gymnasium_batches_them(form, wrap):
    real = Meadow(form, wander=True, fresh=True)
    real = real if form == "dict" else wrap(real)
    starts, blank = [real.reset(seed=seed)[0] for seed in range(5)], Theory(names=())
    vector = ImaginedVectorEnv(blank, starts, like=real, num_envs=6)
    observations, info = vector.reset(seed=0)
    assert observations in vector.observation_space
    each = gymnasium.vector.utils.iterate(vector.observation_space, observations)
    np.testing.assert_equal([*each], [starts[level] for level in info["level"]])
    assert len({*info["level"]}) > 2


def test_in_an_arc_game_each_takes_keys_clicks_and_resets_as_the_model_does(taught):
    model = taught(ArcAgi3Env("gems"), 20, load_model("symbolic")).frozen()
    envs = ImaginedVectorEnv(model, model.starts[0], num_envs=2)
    model.reset(model.starts[0])
    first, states = model.state, [model.state] * 2
    envs.reset(seed=0)
    keys, click = [(key, 0, 0) for key in (1, 2, 3, 4)], (6, 30, 20)
    for actions in zip([*keys, click, RESET], [click, *keys[::-1], keys[0]], strict=True):
        pairs = zip(states, actions, strict=True)
        states = [first if a == RESET else model.imagine(state, a).state for state, a in pairs]
        np.testing.assert_equal([*envs.step([*map(encode, actions)])[0]], [s.view for s in states])
    assert (states[1].view != first.view).any()


def test_a_copy_goes_on_by_itself(model):
    envs = meadows(model, 2, render_mode="rgb_array")
    envs.reset(seed=0)
    envs.step([WIN[0], UP])
    twin = pickle.loads(pickle.dumps(envs))
    for each in (twin, envs):
        assert [each.step([key, UP])[1].tolist() for key in WIN[1:]] == [[0.5, 0], [0, 0], [1, 0]]
    assert [picture.ndim for picture in envs.render()] == [3, 3]


def test_bad_input_is_named(model):
    envs = meadows(model, 2, autoreset_mode="Disabled", max_steps=1)
    with pytest.raises(ResetNeeded):
        envs.step([0, 0])
    envs.reset()
    for call, cause in [
        (partial(meadows, model, 0), "at least one"),
        (partial(meadows, model, autoreset_mode="never"), "'NextStep'"),
        (partial(envs.reset, seed=[1, 2]), "one seed"),
        (partial(envs.reset, options={"reset_mask": [0, 1]}), "2 booleans"),
        (partial(envs.reset, options={"level": 1}), "no level 1"),
        (partial(envs.step, [0]), "each of 2"),
        (partial(envs.step, [0, 4]), "from 0 to 3, not 4"),
        (partial(envs.step, [-1, 0]), "not -1"),
        (partial(envs.step, [0.5, 0]), "not 0.5"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
    envs.step([0, 0])
    with pytest.raises(ResetNeeded, match=r"\[0, 1\]"):
        envs.step([0, 0])


@pytest.mark.parametrize("seed", range(3))
def test_a_policy_that_trained_only_in_it_wins_the_real_game(seed, model):
    sb3 = pytest.importorskip("stable_baselines3")
    from rulegym.agents.sb3.vectors import GymnasiumVecEnv

    real = TimeLimit(Meadow(), 8)

    def wins():
        def won():
            observation, over = real.reset()[0], False
            while not over:
                observation, reward, *flags, _ = real.step(policy.predict(observation)[0])
                over = any(flags)
            return reward == 1

        return sum(won() for _ in range(20))

    imagined = GymnasiumVecEnv(ImaginedVectorEnv(model, real.reset()[0], like=real, num_envs=8))
    policy = sb3.PPO("MlpPolicy", imagined, 2e-3, n_steps=32, n_epochs=4, seed=seed, device="cpu")
    untrained = wins()
    policy.learn(3000)
    assert (untrained <= 5, wins() >= 16) == (True, True)
