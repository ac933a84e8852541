"""VGDL games. The tests that play need the engine, in a checkout that $VGDL names."""

import os
import random
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from rulegym.envs.errors import InputError
from rulegym.envs.vgdl import VGDLEnv, find_checkout, read_levels

RULES = """BasicGame
    SpriteSet
        avatar > MovingAvatar color=DARKBLUE
        goal > Immovable color=GREEN
        fly > RandomNPC color=RED
        wall > Immovable color=DARKGRAY
    InteractionSet
        avatar wall > stepBack
        fly wall > stepBack
        goal avatar > killSprite
    TerminationSet
        SpriteCounter stype=goal limit=0 win=True
    LevelMapping
        g > goal
        f > fly
        w > wall
"""
MAPS = ["wwwww\nwA gw\nwwwww\n", "wwwwwww\nwA   gw\nwwwwwww\nw     w\nw  f  w\nwwwwwww\n"]
WAIT, RIGHT = 0, 1

needs_engine = pytest.mark.skipif("VGDL" not in os.environ, reason="needs a checkout in $VGDL")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "walk.txt").write_text(RULES)
    for number, text in enumerate(MAPS):
        (tmp_path / f"walk_lvl{number}.txt").write_text(text)
    return tmp_path


def test_a_level_has_its_own_rules_or_else_the_games(folder):
    (folder / "walk_desc_1.txt").write_bytes(b"\xef\xbb\xbfown\r\n")
    levels = read_levels("walk", folder)
    assert [level.rules for level in levels] == [RULES, "own\n"]
    assert [level.shape for level in levels] == [(3, 5), (6, 7)]


@pytest.mark.parametrize("text", ["", "www\nwA\nwww\n"])
def test_a_map_that_is_no_rectangle_is_refused(folder, text):
    (folder / "walk_lvl1.txt").write_text(text)
    with pytest.raises(InputError, match=r"walk_lvl1\.txt needs rows of one length"):
        read_levels("walk", folder)


def test_a_missing_game_or_engine_is_named(folder, monkeypatch):
    monkeypatch.delenv("VGDL", raising=False)
    with pytest.raises(InputError, match="Did you mean walk"):
        read_levels("walks", folder)
    with pytest.raises(InputError, match=r"VGDL is not set.*RC_RL"):
        VGDLEnv()
    with pytest.raises(InputError, match="holds no VGDL engine"):
        find_checkout(folder)


@needs_engine
def test_a_win_pays_and_leads_to_the_next_level(folder):
    env = VGDLEnv("walk", games_dir=folder)
    start, _ = env.reset(seed=0)
    moved, *_ = env.step(RIGHT)
    assert moved[1, 2, 0] == start[1, 1, 0] != moved[1, 1, 0]
    assert env.step(RIGHT)[1:] == (1, True, False, {"level": 0, "is_success": True})
    assert env.reset()[1] == {"level": 1}
    check_env(env, skip_render_check=True)


@needs_engine
def test_the_engine_and_its_caller_leave_each_others_chance_alone(folder):
    def flight(meddling):
        env = VGDLEnv("walk", level=1, games_dir=folder)
        env.reset(seed=3)
        return [(env.step(WAIT)[0], meddling())[0] for _ in range(20)]

    before = random.getstate()
    alone = flight(lambda: None)
    assert random.getstate() == before
    assert len({grid.tobytes() for grid in alone}) > 1
    assert np.array_equal(alone, flight(random.random))
    assert hasattr(sys.modules.get("IPython", random), "__file__")


@needs_engine
def test_rules_that_the_engine_cannot_read_are_an_input_error(folder):
    (folder / "walk.txt").write_text(RULES.replace("MovingAvatar", "Nonsense"))
    with pytest.raises(InputError, match="cannot run level 0 of walk"):
        VGDLEnv("walk", games_dir=folder).reset()
