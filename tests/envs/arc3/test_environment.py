import pickle
import random
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from arc3_fixtures import CRASH, LOSE, RESET, UNOFFERED, WALK, install_game
from arcengine import GameAction, Sprite
from corridor_game import Corr
from hypothesis import given
from hypothesis import strategies as st

from rulegym.envs.arc3.actions import encode
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.steps import GameState
from rulegym.envs.errors import InputError
from rulegym.envs.palette import ARC3_PALETTE

ACTIONS = st.lists(st.sampled_from([RESET, LOSE, WALK, WALK, UNOFFERED, 500]), max_size=25)


def started(game=Corr, **options):
    env = ArcAgi3Env(game, **options)
    env.reset(seed=0)
    return env


def play(env, *actions):
    return [env.step(action) for action in actions][-1]


def walker(frame):
    return tuple(np.argwhere(frame >= 8)[0][::-1])


def test_each_level_pays_one_and_winning_terminates():
    env = started()
    results = [env.step(WALK) for _ in range(6)]
    assert [reward for _, reward, *_ in results] == [0, 1, 0, 1, 0, 1]
    assert [terminated for _, _, terminated, *_ in results] == [False] * 5 + [True]
    assert results[-1][4]["state"] == GameState.WIN


@pytest.mark.parametrize("only_reset_levels", ["false", "true"])
def test_the_reset_action_keeps_progress_and_reset_gives_a_fresh_game(
    monkeypatch, only_reset_levels
):
    monkeypatch.setenv("ONLY_RESET_LEVELS", only_reset_levels)
    env = started()
    frame, *_, info = play(env, WALK, WALK, RESET, WALK, RESET, RESET)
    assert (walker(frame), info["levels_completed"]) == ((0, 10), 1)
    env.step(WALK)
    frame, info = env.reset()
    assert (walker(frame), info["levels_completed"]) == ((0, 0), 0)


@given(ACTIONS)
def test_no_actions_lose_progress_or_leave_the_observation_space(actions):
    env, total = started(), 0
    for action in actions:
        frame, reward, *_, info = env.step(action)
        total += reward
        assert reward >= 0 and total == info["levels_completed"]
        assert frame in env.observation_space


def test_after_a_game_over_any_action_restarts_the_level():
    env = started()
    _, _, terminated, _, info = play(env, WALK, WALK, WALK, LOSE)
    assert (terminated, info["state"]) == (False, GameState.GAME_OVER)
    frame, reward, *_, info = env.step(UNOFFERED)
    assert (walker(frame), reward, info["state"]) == ((0, 10), 0, GameState.NOT_FINISHED)


def test_a_game_over_can_terminate_instead():
    assert started(terminate_on_game_over=True).step(LOSE)[2] is True


def test_a_level_up_shows_the_winning_position_before_the_next_level():
    frame, *_, info = play(started(animation=True), WALK, WALK)
    assert [walker(shown) for shown in info["frames"]] == [(8, 0), (0, 10)]
    assert np.array_equal(frame, info["frames"][-1])
    assert "frames" not in started().step(WALK)[4]


def test_the_mask_is_the_games_own_list_whatever_its_tags_say(tmp_path):
    env = ArcAgi3Env("corr", install_game(tmp_path, tags=["keyboard"]))
    _, info = env.reset()
    assert info["action_mask"][:8].tolist() == [1, 1, 1, 0, 1, 0, 0, 1]
    assert (info["action_mask"].dtype, env.action_masks().dtype) == (np.int8, bool)
    assert np.array_equal(info["action_mask"], env.action_masks())


def test_an_action_that_is_not_offered_never_reaches_the_game():
    env = started()
    assert env.step(UNOFFERED)[0][63, 63] == 0


def test_a_click_lands_on_its_pixel_and_leaves_the_shared_enum_alone():
    frame, *_ = started().step(np.int64(encode((6, 12, 40))))
    assert frame[40, 12] == 3
    assert (GameAction.ACTION6.action_data.x, GameAction.ACTION6.action_data.y) == (0, 0)


def test_what_is_returned_can_be_edited_without_harm():
    env = started()
    frame, *_, info = env.step(UNOFFERED)
    frame[:] = info["action_mask"][:] = env.action_masks()[:] = 0
    frame, *_, info = env.step(UNOFFERED)
    assert frame.any() and info["action_mask"].any()


def test_a_failure_names_the_game_the_action_and_the_cause():
    with pytest.raises(
        InputError, match=r"Corr failed on taking ACTION2: KeyError: .*no such sprite"
    ):
        started().step(CRASH)


def test_a_transparent_pixel_is_black():
    class Holed(Corr):
        def on_set_level(self, level):
            self.camera.background = -1

    assert started(Holed).last_step.frame[63, 63] == 5


def test_the_seed_reaches_a_game_that_takes_one():
    class Unseeded(Corr):
        def __init__(self):
            super().__init__(seed=1)

    assert [ArcAgi3Env(Corr).reset(seed=seed)[0][0, 0] for seed in (0, 3)] == [8, 11]
    assert ArcAgi3Env(Unseeded).reset(seed=3)[0][0, 0] == 9


def test_a_bundled_game_has_new_levels_after_each_reset_and_repeats_them_from_a_seed():
    def boards(env):
        return [env.reset(seed=seed)[0].tobytes() for seed in (7, None, None)]

    first, second = (boards(gymnasium.make("RuleGym/ArcAgi3-v0")) for _ in range(2))
    assert first == second
    assert len(set(first)) == 3


def test_options_choose_the_level_and_the_game_for_one_episode():
    env = ArcAgi3Env("gems", level=1)
    for options in ({"level": 2}, {"level": 0}, {"game": "lamps"}, {}):
        alike = ArcAgi3Env(**{"game": "gems", "level": 1} | options)
        np.testing.assert_equal(env.reset(seed=3, options=options), alike.reset(seed=3))
        np.testing.assert_equal(pickle.loads(pickle.dumps(env)).step(1), alike.step(1))
        assert env.game_id == alike.game_id
    with pytest.warns(UserWarning, match="ignores the options 'levle'"):
        env.reset(options={"levle": 2})


@pytest.mark.parametrize("options", [{"level": 3}, {"level": -1}, {"level": "1"}, {"game": "gem"}])
def test_a_bad_option_is_refused_and_leaves_the_episode_as_it_was(options):
    env = started()
    env.step(WALK)
    with pytest.raises(InputError, match=r"level|Did you mean gems"):
        env.reset(options=options)
    assert env.step(WALK)[1] == 1


def test_a_game_that_failed_in_a_step_must_be_reset():
    env = started()
    for action, message in ((CRASH, "no such sprite"), (WALK, "Call reset")):
        with pytest.raises(InputError, match=message):
            env.step(action)
    env.reset()
    assert [env.step(WALK)[1] for _ in range(2)] == [0, 1]


def test_a_game_can_start_on_a_later_level():
    env = started(level=2)
    frame, *_, info = env.step(RESET)
    assert (walker(frame), info["levels_completed"]) == ((0, 20), 2)
    assert play(env, WALK, WALK)[1:3] == (1, True)
    with pytest.raises(InputError, match="levels 0 to 2, and no level 3"):
        started(level=3)


def test_a_users_game_is_found_by_module_and_class():
    assert started("corridor_game:Corr").step(WALK)[4]["win_levels"] == 3


@given(ACTIONS, ACTIONS)
def test_an_unpickled_environment_goes_on_from_the_same_state(before, after):
    env = started(level=1)
    for action in before:
        env.step(action)
    twin = pickle.loads(pickle.dumps(env))
    for action in after:
        np.testing.assert_equal(twin.step(action), env.step(action))
    np.testing.assert_equal(twin.reset(), env.reset())


class Unrepeatable(Corr):
    def on_set_level(self, level):
        level.add_sprite(Sprite([random.choices(range(16), k=40)], y=50))


def test_a_game_that_ignores_its_seed_does_not_unpickle_to_another_state():
    with pytest.raises(InputError, match="randomness must come from its seed"):
        pickle.loads(pickle.dumps(started(Unrepeatable)))


def test_another_process_unpickles_a_game_file_and_never_imports_the_toolkit(tmp_path):
    env = started("corr", games_dir=install_game(tmp_path))
    env.step(WALK)
    program = (
        "import pickle, sys; env = pickle.load(sys.stdin.buffer);"
        "print(env.step(4)[1], {'arc_agi', 'matplotlib', 'requests', 'pygame'} & set(sys.modules))"
    )
    run = subprocess.run(
        [sys.executable, "-c", program], input=pickle.dumps(env), capture_output=True
    )
    assert run.stdout.split() == [b"1.0", b"set()"], run.stderr


def test_each_render_mode_shows_the_board():
    picture = started(render_mode="rgb_array").render()
    assert picture.shape == (512, 512, 3)
    assert np.array_equal(picture[[0, 16], 15], ARC3_PALETTE[[8, 0]])
    lines = started(render_mode="ansi").render().splitlines()
    assert [line.count("▀") for line in lines] == [64] * 32
    assert lines[0].startswith("\x1b[38;2;249;60;49;48;2;249;60;49m")
    with started(render_mode="human") as env:
        env.step(WALK)
        shown = env._window._window.get_surface()
        assert shown.get_at((4 * 8, 0))[:3] == tuple(ARC3_PALETTE[8])
