import pickle
import re

import gymnasium
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulegym.envs.arc3.actions import encode
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.games import Crates, sokoban
from rulegym.envs.arc3.games.sokoban import read_levels
from rulegym.envs.errors import InputError
from rulegym.envs.wrappers import LimitLives

ROOM = "        #####\n#########   #\n#.$ @   *   #\n#############\n"
HALL = "#####\n#@$.#\n#####\n"
RESET, UP, LEFT, RIGHT = 0, 1, 3, 4
NOTES = ":: A collection ::\n##########\n# by Zoë #\nComment:\n" + HALL + "Comment-End:\n\n"


def run_length(text):
    return re.sub(r"(.)\1+", lambda run: f"{len(run[0])}{run[1]}", text.replace(" ", "-"))


FORMS = {
    "titles": lambda text: f"; 1\n'The room'\n{text}Title: Room #1\nAuthor: Me\n\nlluRR\n",
    "notes": lambda text: NOTES + text,
    "dashes": lambda text: text.replace(" ", "-"),
    "underscores": lambda text: text.replace(" ", "_"),
    "letters": lambda text: text.translate(str.maketrans("@$*", "pbB")),
    "run-length": run_length,
    "one line": lambda text: run_length(text).strip().replace("\n", "|"),
    "groups": lambda text: text.replace("#" * 13, "2(3(#)3#)#"),
    "windows": lambda text: "\ufeff" + text.replace("\n", " \r\n"),
    "tabs": lambda text: text.replace(" " * 8, "\t"),
    "indented": lambda text: "".join(f"\t{line}" for line in text.splitlines(True)),
    "from the web": lambda text: text.replace(" ", "\xa0").rstrip("\n"),
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="levels.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


def test_a_level_is_what_lies_within_its_walls(saved):
    (level,) = read_levels(saved(ROOM))
    assert (level.size, len(level.floor), level.porter) == ((11, 2), 14, (3, 1))
    assert (level.crates, level.bays) == ({(1, 1), (7, 1)}, {(0, 1), (7, 1)})


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_gives_the_same_level(saved, form):
    assert read_levels(saved(FORMS[form](ROOM))) == read_levels(saved(ROOM))


def test_a_folder_is_read_in_the_order_of_its_numbers(saved, tmp_path):
    files = saved(HALL, "level2.xsb"), saved(ROOM, "level10.SOK"), saved("Enjoy.", "README.txt")
    assert read_levels(tmp_path) == read_levels(files[0]) + read_levels(files[1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Nothing here", "holds no Sokoban level"),
        (HALL + "\n" + HALL.replace("@", " "), "line 5: .*0 players"),
        (HALL.replace(".", "$"), "2 crates for 0 goals"),
        ("######\n#@$#.#\n######", "walled off"),
        ("## ##\n#@$.#\n#####", "not closed"),
        ("#####\n#@$.#\n# x #\n#####", "line 3: 'x' is none"),
        ("63#|#@$.58-#|63#", "over 60 cells"),
        ("999(999(999#))", "line 1: .*5,000 cells"),
        ("11#\n#@$.#######\n#\t########\n11#".replace("11#", "#" * 16), "how wide a tab is"),
    ],
)
def test_a_bad_file_names_its_line_and_cause(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_levels(saved(text))


def test_too_many_levels_are_refused(saved, monkeypatch):
    monkeypatch.setattr(sokoban, "MOST_LEVELS", 2)
    with pytest.raises(InputError, match="over 2 levels"):
        read_levels(saved((HALL + "\n") * 3))


@given(st.integers(4, 60))
def test_at_any_size_each_position_has_a_frame_of_its_own(tmp_path_factory, width):
    path = tmp_path_factory.mktemp("levels") / "wide.sok"
    path.write_text(f"{width + 2}#|#+$.{width - 4}-$#|#{width}-#|{width + 2}#")
    env = ArcAgi3Env(levels=path)
    boards = [env.reset()[0], *(env.step(key)[0] for key in (RIGHT, 2, LEFT, UP))]
    assert len({board[1:].tobytes() for board in boards}) == 5


def test_crates_plays_the_levels_in_order_and_pickles(saved):
    path = saved(HALL + "\n" + ROOM)
    env = gymnasium.make("RuleGym/ArcAgi3-v0", game="crates", levels=path)
    assert env.reset(seed=0)[1]["win_levels"] == 2
    assert env.step(RIGHT)[1:3] == (1, False)
    twin = pickle.loads(pickle.dumps(env.unwrapped))
    solution = Crates(levels=read_levels(path)).solution(1)
    assert [twin.step(encode(action))[2] for action in solution] == [False, True]
    with pytest.raises(InputError, match="Only the game crates"):
        ArcAgi3Env("gems", levels=path)


def test_the_boxoban_test_set_is_read_whole(shared_data):
    levels = read_levels(shared_data / "boxoban")
    assert (len(levels), {len(level.crates) for level in levels}) == (1000, {4})


def test_a_level_is_left_when_its_lives_or_its_seconds_are_spent(saved):
    clock = [0]
    game = ArcAgi3Env(levels=saved((HALL + "\n") * 5), animation=True)
    env = LimitLives(game, 2, seconds=10, clock=lambda: clock[0])
    env.reset(seed=0)

    def after(*keys):
        *earlier, (_, reward, over, _, info) = [env.step(key) for key in keys]
        assert not any(reply[4]["outcome"] for reply in earlier)
        return info["outcome"], len(info["frames"]), info["levels_completed"], reward, over

    assert after(RESET, RESET) == ("truncated", 1, 0, 0, False)
    assert after(*[UP] * 200, RESET, *[UP] * 200) == ("lost", 2, 0, 0, False)
    assert after(RESET, RIGHT) == ("won", 2, 1, 1, False)
    clock[0] = 11
    assert after(RIGHT) == ("truncated", 1, 1, 0, False)
    assert after(RESET, RESET) == ("truncated", 1, 1, 0, True)
