import gzip
import json
import logging
import lzma

import gymnasium
import numpy as np
import pytest
from arc3_fixtures import CORRIDOR_SOURCE, LOSE, UNOFFERED, WALK, board, install_game
from arcengine import GameAction
from hypothesis import given
from hypothesis import strategies as st

from rulegym.envs.arc3.actions import encode
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.recorder import Record
from rulegym.envs.arc3.recordings import CutShortWarning, find_recordings, read_recording
from rulegym.envs.arc3.steps import GameState
from rulegym.envs.arc3.toolkit import import_toolkit
from rulegym.envs.errors import InputError

FRAME = board((8, 1, 2, 3, 4)).tolist()
PACKERS = {".jsonl": bytes, ".jsonl.gz": gzip.compress, ".jsonl.xz": lzma.compress}


def line(action, click=None, **fields):
    data = {"game_id": "toy-1", "state": "NOT_FINISHED", "frame": [FRAME], **fields}
    return json.dumps(
        {"timestamp": "", "data": data | {"action_input": {"id": action, "data": click}}}
    )


LINES = [line("RESET"), line("ACTION3"), line("ACTION6", {"x": 5, "y": 9})]
ACTIONS = [(0, 0, 0), (3, 0, 0), (6, 5, 9)]
TEXT = "\n".join(LINES) + "\n"


def read(folder, content, suffix=".jsonl"):
    path = folder / f"life{suffix}"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_recording(path))


def toolkit_recording(folder, x, source=CORRIDOR_SOURCE, **options):
    toolkit = import_toolkit()
    info = toolkit.EnvironmentInfo(game_id="corr-0001")
    info.local_dir = str(install_game(folder / "games", source=source) / "corr" / "0001")
    silent = logging.Logger("toolkit", logging.CRITICAL)
    game = toolkit.LocalEnvironmentWrapper(
        info, silent, "card", save_recording=True, recordings_dir=str(folder), **options
    )
    game.step(GameAction.ACTION6, data={"x": x, "y": 9})
    game.step(GameAction.ACTION4)
    return next((folder / "card").iterdir())


@pytest.mark.parametrize("suffix", PACKERS)
def test_each_compression_gives_the_same_steps(tmp_path, suffix):
    steps = read(tmp_path, PACKERS[suffix](TEXT.encode()), suffix)
    assert [step.action for step in steps] == ACTIONS
    assert steps[-1].frame.tolist() == FRAME


@pytest.mark.parametrize("text", ["\ufeff" + TEXT, TEXT.replace("\n", "\r\n\r\n"), TEXT.strip()])
def test_a_file_as_an_editor_saves_it_gives_the_same_steps(tmp_path, text):
    assert [step.action for step in read(tmp_path, text)] == ACTIONS


def test_the_older_dialect_has_numbers_a_score_and_a_closing_scorecard(tmp_path):
    lines = [
        line(0),
        json.dumps({"timestamp": "", "data": {"tokens": 12}}),
        line(6, {"game_id": "toy-1", "x": 5, "y": 9}, score=1, win_score=8, state="GAME_OVER"),
        line(1, frame=[]),
        json.dumps({"timestamp": "", "data": {"won": 0, "score": 1, "cards": {}}}),
    ]
    _, last = read(tmp_path, "\n".join(lines))
    assert (last.action, last.levels_completed, last.win_levels) == ((6, 5, 9), 1, 8)
    assert last.state is GameState.GAME_OVER


@pytest.mark.parametrize(
    "scorecard", [{"state": None, "score": 12.5}, {"levels_completed": [1, 0], "game_id": None}]
)
def test_a_closing_scorecard_may_reuse_the_names_of_fields(tmp_path, scorecard):
    assert len(read(tmp_path, TEXT + json.dumps({"timestamp": "", "data": scorecard}))) == 3


@given(st.integers(1, len(LINES[2]) - 1), st.sampled_from(["", "\n", "\0\0\0"]))
def test_a_file_cut_anywhere_in_a_line_gives_its_whole_lines_and_says_so(
    tmp_path_factory, cut, end
):
    with pytest.warns(CutShortWarning, match="life.jsonl is cut short at line 4"):
        steps = read(tmp_path_factory.mktemp("cut"), TEXT + LINES[2][:cut] + end)
    assert [step.action for step in steps] == ACTIONS


@pytest.mark.parametrize("suffix", [".jsonl.gz", ".jsonl.xz"])
def test_a_compressed_file_cut_short_gives_its_whole_lines(tmp_path, suffix):
    noise = line("ACTION1", frame=np.random.default_rng(0).integers(16, size=(1, 64, 64)).tolist())
    with pytest.warns(CutShortWarning):
        steps = read(tmp_path, PACKERS[suffix]((TEXT + noise).encode())[:-1000], suffix)
    assert [step.action for step in steps] == ACTIONS


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "line 1: the file ends with no frames"),
        ([line(0), line(0)], "line 2: the file ends with no real actions"),
        ([line(0, frame=[[["red"] * 64] * 64])], "line 1: data.frame.0.0.0: .* integer"),
        ([line(0, frame=[[[1] * 64] * 63])], "line 1: a frame is not 64 by 64"),
        ([line(0), line(6, {"x": 1})], "line 2: the click has no whole numbers"),
        ([line(0), line(9)], "line 2: ARC action numbers run from 0 to 7"),
        ([line(0), line("JUMP")], "line 2: data.action_input.id"),
        ([line(0), LINES[1][:99], line(1)], "line 2: it is not one whole JSON object"),
        ([line(0), line(1), line(1) + ","], "line 3: it is not one whole JSON object"),
        (["a,b,c"], "line 1: it is not one whole JSON object"),
        (['{"step": 1}'], "line 1: data: Field required"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_line_and_cause(tmp_path, lines, message):
    with pytest.raises(InputError, match=f"life.jsonl, {message}"):
        read(tmp_path, "\n".join(lines))


def test_a_file_that_is_not_what_its_name_says_is_refused(tmp_path):
    with pytest.raises(InputError, match="not UTF-8"):
        read(tmp_path, gzip.compress(TEXT.encode()))
    with pytest.raises(InputError, match="cannot be read"):
        read(tmp_path, TEXT, ".jsonl.xz")


def test_steps_come_as_a_stream_before_a_later_fault(tmp_path):
    (tmp_path / "life.jsonl").write_text(TEXT + "[]\n")
    assert next(read_recording(tmp_path / "life.jsonl")).action == (0, 0, 0)


def test_the_toolkits_file_without_frames_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 1: it has no frames"):
        list(read_recording(toolkit_recording(tmp_path, 5, include_frame_data=False)))


def test_the_toolkits_file_corrupted_by_numpy_ints_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"line 2: .*NumPy ints"):
        list(read_recording(toolkit_recording(tmp_path, np.int64(5))))


def test_folders_are_searched_to_any_depth_for_recordings_alone(tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    for name in ("a/b/x.JSONL.gz", "y.jsonl", "._y.jsonl", "a/metrics.jsonl", "notes.txt"):
        (tmp_path / name).touch()
    found = find_recordings([tmp_path, tmp_path / "y.jsonl"])
    assert [path.name for path in found] == ["x.JSONL.gz", "y.jsonl"]


def corridor(folder):
    return gymnasium.make("RuleGym/ArcAgi3-v0", games_dir=install_game(folder / "own"))


def test_the_wrapper_writes_what_the_toolkit_writes(tmp_path):
    with Record(corridor(tmp_path), tmp_path / "ours.jsonl") as env:
        env.reset(seed=0)
        env.step(np.int64(encode((6, 5, 9))))
        env.step(WALK)
    ours, theirs = (
        [json.loads(text)["data"] | {"guid": ""} for text in path.read_text().splitlines()]
        for path in (tmp_path / "ours.jsonl", toolkit_recording(tmp_path, 5))
    )
    assert ours == theirs


@pytest.mark.parametrize("suffix", PACKERS)
def test_the_wrapper_records_what_reached_the_game(tmp_path, suffix):
    with Record(corridor(tmp_path), tmp_path / f"life{suffix}") as env:
        env.reset()
        for action in (WALK, UNOFFERED, LOSE, WALK):
            env.step(action)
    steps = read_recording(tmp_path / f"life{suffix}")
    assert [step.action[0] for step in steps] == [0, WALK, LOSE, 0]


@pytest.mark.parametrize("actions", [(), (UNOFFERED,), (0, 0)])
def test_a_recording_of_resets_alone_opens(tmp_path, actions):
    with Record(corridor(tmp_path), tmp_path / "life.jsonl") as env:
        env.reset()
        for action in actions:
            env.step(action)
    steps = read_recording(tmp_path / "life.jsonl")
    assert [step.action for step in steps] == [(0, 0, 0)] * (1 + actions.count(0))


@pytest.mark.parametrize("pixel", [-1, -128, 16, 127])
def test_the_toolkits_pixels_outside_the_colours_are_read_as_they_are_played(tmp_path, pixel):
    source = (
        CORRIDOR_SOURCE
        + f"""

class Hole:
    def render_interface(self, frame):
        frame[63, 63] = {pixel}
        return frame


def Camera(background, plain=Camera):
    camera = plain(background=background)
    camera._interfaces = [Hole()]
    return camera
"""
    )
    first, *_ = read_recording(toolkit_recording(tmp_path, 5, source))
    frame, _ = ArcAgi3Env(games_dir=tmp_path / "games").reset(seed=0)
    assert np.array_equal(first.frame, frame)
    assert frame[63, 63] == 5


@given(st.integers(-2, 17) | st.integers(-(2**70), 2**70))
def test_a_pixel_is_its_colour_or_else_black(tmp_path_factory, pixel):
    text = line("RESET", frame=[[[pixel] + [3] * 63] * 64])
    (step,) = read(tmp_path_factory.mktemp("pixel"), text)
    assert step.frame[0, :2].tolist() == [pixel if 0 <= pixel < 16 else 5, 3]


def test_the_wrapper_replaces_no_file(tmp_path):
    (tmp_path / "life.jsonl").write_text("precious")
    with pytest.raises(InputError, match="exists already"):
        Record(corridor(tmp_path), tmp_path / "life.jsonl")


@pytest.mark.filterwarnings("ignore::rulegym.envs.arc3.recordings.CutShortWarning")
@pytest.mark.parametrize("suffix", [".jsonl", ".jsonl.gz"])
def test_the_wrappers_lines_are_on_disk_before_it_closes(tmp_path, suffix):
    with Record(corridor(tmp_path), tmp_path / f"life{suffix}") as env:
        env.reset()
        env.step(WALK)
        assert len(list(read_recording(tmp_path / f"life{suffix}"))) == 2
