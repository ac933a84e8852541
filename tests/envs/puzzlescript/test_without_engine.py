"""What needs no engine: finding and reading games, grids, pictures and the course of episodes."""

import copy
import json

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from puzzlescript_games import (
    ACTION,
    CORRIDORS,
    DOWN,
    FORD,
    RESTART,
    RIGHT,
    UP,
    plain,
    use_corridors,
)

from rulegym.envs.errors import InputError
from rulegym.envs.puzzlescript import PuzzleScriptEnv, files
from rulegym.envs.puzzlescript.engine import as_text
from rulegym.envs.puzzlescript.files import find_game, read_game
from rulegym.envs.puzzlescript.game import CompiledGame, GameObject, PlayableLevel


@pytest.fixture
def make(monkeypatch):
    use_corridors(monkeypatch)
    return PuzzleScriptEnv


def test_without_the_engine_it_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.delenv("PUZZLESCRIPT", raising=False)
    with pytest.raises(InputError, match=r"need the PuzzleScript engine.*increpare/PuzzleScript"):
        PuzzleScriptEnv()
    with pytest.raises(InputError, match=r"storagewrapper.js is missing.*git clone"):
        PuzzleScriptEnv(engine=tmp_path)


def test_a_name_is_sought_among_the_demos_then_the_users_games_then_ours(monkeypatch, tmp_path):
    demos, theirs = tmp_path / "src" / "demo", tmp_path / "games"
    for path in (demos / "push.txt", theirs / "push.txt", theirs / "~v1.0.txt"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    monkeypatch.setenv("PUZZLESCRIPT_GAMES", str(theirs))
    assert find_game("push", tmp_path) == demos / "push.txt"
    assert find_game(theirs / "push.txt", tmp_path) == theirs / "push.txt"
    assert find_game("~v1.0", tmp_path) == theirs / "~v1.0.txt"
    assert read_game(find_game("ford", tmp_path)) == FORD
    for game, said in [("psuh", "Did you mean push"), ("a.txt", "no file"), (theirs, "a folder")]:
        with pytest.raises(InputError, match=said):
            find_game(game, tmp_path)


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("game.txt", "\ufeff" + FORD.replace("\n", "\r\n")),
        ("game.txt", FORD.replace("\n", "\r")),
        ("game.html", f'<script>var sourceCode={json.dumps(FORD)};compile(["restart"]);</script>'),
    ],
    ids=["windows", "old-mac", "exported"],
)
def test_a_game_reads_the_same_however_it_was_saved(tmp_path, name, saved):
    (tmp_path / name).write_bytes(saved.encode())
    assert read_game(tmp_path / name) == FORD


@pytest.mark.parametrize(
    ("name", "saved", "said"),
    [
        ("game.txt", FORD.encode("utf-16"), "in UTF-8"),
        ("game.html", b"<html></html>", "holds no game"),
        ("game.txt", FORD.encode() * 9, "too large"),
    ],
    ids=["utf-16", "other-page", "large"],
)
def test_a_file_that_is_no_game_is_refused(monkeypatch, tmp_path, name, saved, said):
    monkeypatch.setattr(files, "MOST_BYTES", 4 * len(FORD))
    (tmp_path / name).write_bytes(saved)
    with pytest.raises(InputError, match=said):
        read_game(tmp_path / name)


def test_the_engines_messages_become_plain_text_with_the_errors_first():
    warning = '<span class="warningText">Odd\x1b.</span>'
    error = '<a onclick="f(7);"><span> line 7</span></a> : <span>[ < A | > B ] &amp; C</span>'
    assert as_text([warning, error, error]) == "line 7 : [ < A | > B ] & C\nOdd."
    assert as_text(list("abcdefghijklm")).endswith("j\nAnd 3 more.")


@given(arrays(np.int16, (3, 4, 2), elements=st.integers(0, 20)))
def test_a_board_of_several_words_a_cell_becomes_its_grid(grid):
    objects = tuple(GameObject(f"o{bit}", bit, bit // 20, plain("#fff")) for bit in range(40))
    masks = [
        sum(1 << 20 * layer + value - 1 for layer, value in enumerate(cell) if value)
        for column in grid.swapaxes(0, 1).tolist()
        for cell in column
    ]
    words = np.array(masks, "<u8").view("<i4").tolist()
    assert np.array_equal(
        CompiledGame((), objects, "#000", True).grid(words, PlayableLevel(0, 3, 4)), grid
    )


def test_sprites_are_drawn_from_the_bottom_layer_up_on_the_games_background():
    picture = CORRIDORS.draw([[[1, 1], [0, 1], [9, -1]]])
    assert picture.shape == (5, 15, 3)
    green, red, navy = [0, 255, 0], [255, 0, 0], [0, 0, 128]
    assert picture[2, [0, 2, 5, 7, 12]].tolist() == [green, red, navy, red, navy]


def test_a_translucent_sprite_of_another_size_is_blended_and_stretched():
    fog = GameObject("Fog", 0, 0, [["#ffffff33"]])
    assert (CompiledGame((), (fog,), "#000", True).draw([[[1]]]) == np.full((5, 5, 3), 0x33)).all()


def test_levels_are_padded_and_their_objects_named(make):
    env = make()
    grid, info = env.reset()
    assert (env.level_shapes, info) == ([(1, 3), (2, 4)], {"level": 0})
    assert grid[..., 0].tolist() == [[1, 1, 1, 0], [0, 0, 0, 0]]
    assert env.value_names == ({0: "nothing", 1: "Floor"}, {0: "nothing", 1: "Hero"})
    assert make(levels=1).observation_space.shape == (1, 3, 2)
    check_env(make(must_settle=False), skip_render_check=True)


@pytest.mark.parametrize(("advance", "following"), [(True, [1, 0]), (False, [0, 0])])
def test_a_win_pays_and_leads_to_the_next_level(make, advance, following):
    env = make(advance=advance)
    level = env.reset()[1]["level"]
    for expected in following:
        replies = [env.step(RIGHT)[1:] for _ in range(env.level_shapes[level][1] - 1)]
        assert replies[-2:] == [
            (0, False, False, {"level": level, "is_success": False}),
            (1, True, False, {"level": level, "is_success": True}),
        ]
        level = env.reset()[1]["level"]
        assert level == expected


@pytest.mark.parametrize(
    ("action", "ending"), [(DOWN, (True, False)), (RESTART, (True, False)), (ACTION, (False, True))]
)
def test_a_restart_is_a_loss_and_the_limit_truncates(make, action, ending):
    env = make(limit=1)
    env.reset(options={"level": 1})
    assert env.step(action)[1:] == (0, *ending, {"level": 1, "is_success": False})


def test_a_copy_and_a_closed_environment_go_on_from_the_same_board(make):
    env = make(level=1)
    env.reset()
    env.step(RIGHT)
    twin = copy.deepcopy(env)
    env.close()
    assert [each.step(RIGHT)[0][0, :, 1].tolist() for each in (env, twin)] == [[0, 0, 1, 0]] * 2


def test_a_turn_that_never_settles_is_an_error_unless_that_is_waived(make):
    strict, lenient = make(), make(must_settle=False)
    assert np.array_equal(strict.reset()[0], lenient.reset()[0])
    assert lenient.step(UP)[2] is False
    with pytest.raises(InputError, match=r"(?s)never settles on level 0.*must_settle=False"):
        strict.step(UP)


@pytest.mark.parametrize(
    "wrong", [{"level": 2}, {"level": -1}, {"levels": 0}, {"limit": "9"}, {"seconds": 0}]
)
def test_a_wrong_argument_is_named(make, wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        make(**wrong)
