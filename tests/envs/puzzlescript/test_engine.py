"""Games as the real engine runs them."""

import asyncio
import gc
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from puzzlescript_games import ACTION, DOWN, FORD, RIGHT, UP, ford_with, needs_engine

from rulegym.envs.errors import InputError
from rulegym.envs.puzzlescript import PuzzleScriptEnv

pytestmark = needs_engine

KEYS = {key: number for number, key in enumerate("uldrx")}
SOLUTIONS = ["rrrrrr", "rxrrrrdr", "urrdxrruuldldrrrrrr", "uxrrrrxrrrr"]
BLINKING = "[ Tree ] -> [ Rock Flag ]\n[ Log ] -> [ Tree ] again\n[ Rock Flag ] -> [ Log ] again"
LOOPING = "[ Player no Flag ] -> [ Player Flag ]\n+ [ Player Flag ] -> [ Player ]"


@pytest.fixture
def make(tmp_path):
    def make(source, **arguments):
        (tmp_path / "mine.txt").write_text(source, encoding="utf-8")
        return PuzzleScriptEnv(tmp_path / "mine.txt", **arguments)

    return make


def test_every_level_of_the_bundled_game_can_be_won():
    env = PuzzleScriptEnv()
    for level, keys in enumerate(SOLUTIONS):
        assert env.reset(seed=0)[1] == {"level": level}
        assert [env.step(KEYS[key])[1] for key in keys] == [0] * (len(keys) - 1) + [1]
    assert env.level == 0


def test_objects_keep_their_authors_spelling_and_sprites():
    env = PuzzleScriptEnv(levels=1)
    grid, _ = env.reset(seed=0)
    names = [env.value_names[2][value] for value in grid[2, :4, 2]]
    assert names == ["Rock", "Player", "nothing", "Log"]
    assert env.draw_grid(grid)[10, 7].tobytes().hex() == "f8cfa0"


def test_the_manuals_example_runs(capsys):
    page = (Path(__file__).parents[3] / "docs" / "puzzlescript.md").read_text("utf-8")
    code = page.partition("```python\n")[2].partition("```")[0]
    exec(code, {})
    assert f"# {capsys.readouterr().out}" in code


def test_a_rules_restart_is_a_loss():
    env = PuzzleScriptEnv()
    env.reset(seed=0)
    assert [env.step(key)[1:3] for key in (DOWN, *[RIGHT] * 4)][-2:] == [(0, False), (0, True)]


def test_ticks_of_again_belong_to_the_turn_and_a_copy_draws_the_same_random_numbers(make):
    env = make(ford_with("random [ Flower ] -> [ Bridge ] again\n[ Tree ] -> [ Rock ]"), level=1)
    assert set(np.unique(env.reset(seed=0)[0][..., 1])) == {0, 4, 5, 6}
    env = make(ford_with("[ Flower ] -> [ Bud ]\n[ Bud ] -> [ random Flower ]"), level=2)
    env.reset(seed=0)
    env.step(ACTION)
    twin = pickle.loads(pickle.dumps(env))
    assert all(np.array_equal(env.step(UP)[0], twin.step(UP)[0]) for _ in range(3))


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (ford_with("[ Ghost ] -> [ ]"), r'line 1\d\d : .*"ghost"'),
        (FORD.partition("\n#########")[0], "No levels found"),
        (FORD.partition("\n#########")[0] + "\nmessage Hello", "messages, but no level"),
        ("", "There must be a player"),
    ],
    ids=["mistake", "no-level", "messages", "empty"],
)
def test_a_game_that_does_not_compile_gives_its_errors_as_plain_text(make, source, said):
    with pytest.raises(InputError, match=f"(?is)mine.txt does not compile.*{said}") as caught:
        make(source)
    assert "<" not in str(caught.value)


def test_quotes_and_code_in_a_game_stay_text(make):
    title = "title \"'`); throw 1; // ${a} \\ </script> é\u2028"
    assert len(make(FORD.replace("title Ford", title)).levels) == 4


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (BLINKING, "`again` after 500 ticks"),
        (LOOPING, r"line 1\d\d : .*looping"),
    ],
    ids=["again", "loop"],
)
def test_a_game_that_never_settles_is_refused_or_cut_short(make, rules, said):
    with pytest.raises(InputError, match=f"(?s)never settles.*{said}"):
        make(ford_with(rules)).reset()
    env = make(ford_with(rules), must_settle=False)
    env.reset()
    assert env.step(RIGHT)[0][2, 2, 2] == 1


@pytest.mark.filterwarnings("error")
def test_a_slow_turn_is_stopped_and_the_environment_can_go_on(make):
    slow = "startloop\n[ up Player ] [ Rock ] [ Rock ] [ Flower ] -> "
    slow += "[ up Player ] [ Rock ] [ Rock ] [ Bud ]\n+ [ Bud ] -> [ Poppy ]\nendloop"
    env = make(ford_with(slow), level=2, seconds=2)
    env.reset()
    env._engine._seconds = 0.05
    with pytest.raises(InputError, match=r"did not settle within 0.05 seconds"):
        env.step(UP)
    assert env.step(RIGHT)[0][3, 2, 2] == 1


def test_it_runs_inside_an_event_loop_as_in_a_notebook():
    async def first_board():
        return PuzzleScriptEnv().reset()[0]

    assert asyncio.run(first_board()).any()


def test_a_dropped_environment_frees_its_engine():
    gc.collect()
    before = threading.active_count()
    PuzzleScriptEnv().reset()
    gc.collect()
    assert threading.active_count() == before


def test_an_open_environment_lets_python_fork_and_exit():
    program = """
import os, rulegym.envs.puzzlescript as p
env = p.PuzzleScriptEnv()
env.reset()
if os.fork():
    os.wait()
os.write(1, b"%d" % env.step(3)[0][2, 2, 2])
"""
    assert subprocess.check_output([sys.executable, "-c", program], timeout=60) == b"11"
