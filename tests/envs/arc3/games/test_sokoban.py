import pickle
import re
import warnings

import gymnasium
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulegym.envs.arc3.actions import encode
from rulegym.envs.arc3.catalog import select_games
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.games import Crates, sokoban
from rulegym.envs.arc3.games.sokoban import SkippedLevelWarning, read_collection, read_levels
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
    "wrapped": lambda text: run_length(text).replace("\n", "|", 1).replace("\n", "|\n"),
    "banner": lambda text: f"#######\n# J. P. Smith, jp@example.org #\n#######\n#1.\n{text}",
    "legend": lambda text: f"# is a wall, @ the player | $ a crate\n{text}",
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
    assert read_collection(saved(FORMS[form](ROOM))) == (read_levels(saved(ROOM)), ())


@pytest.mark.parametrize("end", ["\n", "|\n", "\r"])
def test_each_line_may_hold_a_level(saved, end):
    text = "".join(FORMS["one line"](level) + end for level in (HALL, ROOM, HALL))
    assert read_levels(saved(text)) == read_levels(saved("\n".join((HALL, ROOM, HALL))))


def test_a_comment_with_no_end_of_its_own_hides_no_level(saved):
    assert len(read_levels(saved(f"{HALL}Comment:\n\n{ROOM}{NOTES}"))) == 2


@given(st.sampled_from(["dashes", "run-length", "one line"]), st.data())
def test_one_slip_of_the_hand_never_drops_a_level_in_silence(tmp_path_factory, form, data):
    text = FORMS[form](data.draw(st.sampled_from([HALL, ROOM])))
    place = data.draw(st.integers(0, len(text) - 1))
    slip, cut = data.draw(st.sampled_from(["", *"027x(|#-"])), data.draw(st.integers(0, 1))
    path = tmp_path_factory.mktemp("levels") / "slip.sok"
    path.write_text(f"{HALL}\n{text[:place]}{slip}{text[place + cut :]}")
    try:
        with warnings.catch_warnings(action="ignore", category=SkippedLevelWarning):
            levels, skipped = read_collection(path)
    except InputError as error:
        assert re.search("line [5-9]", str(error))
    else:
        assert len(levels) + len(skipped) == 2


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"{'#' * 70}\n#@$.{' ' * 65}#\n{'#' * 70}\n", "level 2 of the file .*over 60 cells"),
        ("63#|#@$.58-#|63#", "level 2 of the file .*over 60 cells"),
        ("200#|#@$.195-#|99(#198-#|)200#", "level 2 of the file .*10,000 cells"),
        ("Hall: 5#|#@$.#|5#", "this looks like a level"),
    ],
)
def test_a_level_that_cannot_be_played_is_named_and_the_others_are_kept(saved, text, reason):
    with pytest.warns(SkippedLevelWarning, match=f"levels.txt, line 5: {reason}"):
        (game,) = select_games(levels=saved(f"{HALL}\n{text}\n\n{ROOM}"))
    assert (game.levels, len(game.skipped)) == (read_levels(saved(f"{HALL}\n{ROOM}")), 1)


def test_a_folder_is_read_in_the_order_of_its_numbers(saved, tmp_path):
    files = saved(HALL, "level2.xsb"), saved(ROOM, "level10.SOK"), saved("Enjoy.", "README.txt")
    files[1].write_text(ROOM, encoding="utf-16")
    with pytest.warns(SkippedLevelWarning, match="README.txt holds no Sokoban level"):
        levels = read_levels(tmp_path)
    assert levels == read_levels(saved(f"{HALL}\n{ROOM}"))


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
        ("999(999(999#))", "line 1: .*10,000 cells"),
        ("9999#\n" * 500, "draws over 4,194,304 cells"),
        (HALL + "\n5#|#@$.#|5", "line 5: a run length must"),
        (HALL + "\n5#|#@$.12345-#|5#", "line 5: a run length must"),
        (HALL + "\n5#\n#@$.2\n5#", "line 6: a run length must"),
        ("5#|#@$.#|5#\n5#|#@$.-|5#", "line 2: each row must"),
        ("5#|#@$.#|5#\n5#|#@$.#|2#", "line 2: .*not closed"),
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
