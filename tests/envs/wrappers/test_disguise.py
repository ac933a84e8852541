import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st

from rulegym.envs.arc3.actions import ACTION_COUNT, RESET, available_in, decode, encode
from rulegym.envs.arc3.drawing import to_ansi, to_rgb
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.errors import InputError
from rulegym.envs.window import RenderWindow
from rulegym.envs.wrappers import Disguise, Guise, KeysOnly

seeds = st.integers(0, 2**32)
indices = st.integers(0, 6) | st.integers(0, ACTION_COUNT - 1)
NOISE = np.random.default_rng(0).integers(16, size=(64, 64), dtype=np.uint8)


@given(seeds, indices.map(decode))
def test_true_action_undoes_action_and_a_click_stays_on_its_pixel(seed, action):
    guise = Guise.draw(seed)
    number, x, y = shown = guise.action(action)
    assert guise.true_action(shown) == action == guise.action(guise.true_action(action))
    assert guise.action(RESET) == RESET
    assert (number == 6) == (action[0] == 6)
    if number == 6:
        marked = np.zeros((64, 64), np.uint8)
        marked[action[2], action[1]] = 1
        assert np.argwhere(guise.frame(marked) == guise.colours[1]).tolist() == [[y, x]]


def test_seeds_give_every_symmetry_but_the_identity_and_lose_no_colour():
    guises = [Guise.draw(seed) for seed in range(60)]
    moved = {np.argsort(g.colours).astype(np.uint8)[g.frame(NOISE)].tobytes() for g in guises}
    symmetries = {np.rot90(side, n).tobytes() for side in (NOISE, NOISE.T) for n in range(4)}
    assert moved == symmetries - {NOISE.tobytes()}
    assert len({guise.colours for guise in guises}) == 60
    assert {guise.action((1, 0, 0))[0] for guise in guises} == {1, 2, 3, 4, 5, 7}


@pytest.mark.parametrize("game", ["gems", "pucks"])
@settings(max_examples=8)
@given(seed=seeds, actions=st.lists(indices.map(decode), min_size=4, max_size=12))
def test_the_disguised_game_is_the_true_game_in_its_guise(game, seed, actions):
    true, guise = ArcAgi3Env(game, animation=True), Guise.draw(seed)
    env = Disguise(ArcAgi3Env(game, animation=True), seed)
    assert np.array_equal(env.reset(seed=0)[0], guise.frame(true.reset(seed=0)[0]))
    for action in actions:
        index = encode(guise.action(action))
        true_frame, *true_outcome, true_info = true.step(encode(action))
        frame, *outcome, info = env.step(index)
        assert outcome == true_outcome
        assert np.array_equal(frame, guise.frame(true_frame))
        assert np.array_equal(info["frames"], guise.frame(true_info["frames"]))
        assert info["action_mask"][index] == true_info["action_mask"][encode(action)]
        assert np.array_equal(env.action_masks(), info["action_mask"])
        assert np.array_equal(env.last_step.frame, frame)
        assert env.last_step.action == guise.action(true.last_step.action)
        assert env.last_step.available_actions == available_in(info["action_mask"])


def test_every_render_mode_shows_the_disguise(monkeypatch):
    for mode, draw in (("rgb_array", to_rgb), ("ansi", to_ansi)):
        env = Disguise(Disguise(ArcAgi3Env(render_mode=mode), 1), 2)
        frame, _ = env.reset(seed=0)
        assert np.array_equal(env.render(), draw(frame))
    shown = []
    monkeypatch.setattr(RenderWindow, "show", lambda _, picture: shown.append(picture))
    frame, _ = Disguise(ArcAgi3Env(render_mode="human"), 1).reset(seed=0)
    assert np.array_equal(shown, [to_rgb(frame)])


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_a_disguise_passes_the_checker_and_survives_pickling_and_its_spec():
    env = Disguise(gymnasium.make("RuleGym/ArcAgi3-v0"), 3)
    check_env(env, skip_render_check=True)
    frame, _ = env.reset(seed=0)
    assert np.array_equal(gymnasium.make(env.spec).reset(seed=0)[0], frame)
    assert np.array_equal(pickle.loads(pickle.dumps(env)).step(1)[0], env.step(1)[0])


def test_a_bad_seed_and_changed_spaces_are_refused():
    with pytest.raises(InputError, match="from 0 up, not -1"):
        Disguise(ArcAgi3Env(), -1)
    with pytest.raises(InputError, match="Apply it before"):
        Disguise(KeysOnly(ArcAgi3Env()), 0)
