"""What every registered environment promises."""

import os
import pickle
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from stable_baselines3 import PPO
from stable_baselines3.common import env_checker

import rulegym.envs  # noqa: F401
from rulegym.envs.wrappers import EntityClicks, KeysOnly, OneHotObservation, RgbObservation

IDS = [name for name, spec in gymnasium.registry.items() if spec.namespace == "RuleGym"]

pytestmark = pytest.mark.parametrize("name", IDS)


@pytest.fixture(autouse=True)
def skip_without_its_engine(name):
    if "PuzzleScript" in name and not os.environ.get("PUZZLESCRIPT"):
        pytest.skip("set PUZZLESCRIPT to a clone of the engine")


def rollout(env, steps=6):
    """Replies to seeded actions, across the ends of episodes."""
    env.action_space.seed(0)
    replies = []
    for _ in range(steps):
        masked = hasattr(env.unwrapped, "action_masks") and env.action_space.shape == ()
        mask = env.unwrapped.action_masks().astype(np.int8) if masked else None
        replies.append(env.step(env.action_space.sample(mask)))
        if replies[-1][2] or replies[-1][3]:
            replies.append(env.reset())
    return tuple(replies)


@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_it(name):
    with gymnasium.make(name) as env:
        check_env(env.unwrapped)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("observe", [OneHotObservation, RgbObservation])
def test_stable_baselines_accepts_it_through_our_wrappers(name, observe):
    if "PuzzleScript" in name or "Generated" in name:
        pytest.skip("these wrappers take grids of colours, and its cells have layers")
    reductions = [KeysOnly, EntityClicks] if "ArcAgi3" in name else []
    for env in [gymnasium.make(name), *(reduce(gymnasium.make(name)) for reduce in reductions)]:
        with observe(env) as wrapped:
            env_checker.check_env(wrapped)


def test_stock_ppo_takes_it_with_no_wrapper(name):
    env = gymnasium.make(name)
    by_keys = isinstance(env.observation_space, gymnasium.spaces.Dict)
    policy = "MultiInputPolicy" if by_keys else "MlpPolicy"
    model = PPO(policy, env, n_steps=4, batch_size=4, n_epochs=1, device="cpu").learn(4)
    assert model.predict(env.reset(seed=0)[0])[0] in env.action_space


def test_a_seed_decides_everything(name):
    envs = [gymnasium.make(name) for _ in range(3)]
    first, again, other = (
        (env.reset(seed=seed), *rollout(env)) for env, seed in zip(envs, (1, 1, 2), strict=True)
    )
    assert data_equivalence(first, again, exact=True)
    assert not data_equivalence(first, other, exact=True)


def test_an_unpickled_copy_goes_on_from_the_same_state(name):
    env = gymnasium.make(name)
    env.reset(seed=1)
    rollout(env, steps=3)
    copy = pickle.loads(pickle.dumps(env))
    assert data_equivalence(rollout(env), rollout(copy), exact=True)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_sync_and_async_vectors_agree(name):
    replies = []
    for mode in ("sync", "async"):
        with closing(gymnasium.make_vec(name, 2, vectorization_mode=mode)) as envs:
            envs.action_space.seed(0)
            start = envs.reset(seed=1)
            replies.append((start, *(envs.step(envs.action_space.sample()) for _ in range(4))))
            assert replies[-1][-1][0] in envs.observation_space
    assert data_equivalence(*replies, exact=True)


def test_it_renders_in_every_mode(name):
    shown = {}
    for mode in gymnasium.make(name).metadata["render_modes"]:
        with gymnasium.make(name, render_mode=mode) as env:
            env.reset(seed=1)
            rollout(env, steps=1)
            shown[mode] = env.render()
    assert shown["human"] is None
    assert (shown["rgb_array"].dtype, shown["rgb_array"].shape[2]) == (np.uint8, 3)
    assert len(np.unique(shown["rgb_array"])) > 3
    assert "\n" in shown.get("ansi", "\n")
