from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from made_runs import AnySettings, make_run
from pydantic import BaseModel

from rulegym.envs.arc3.recordings import find_recordings
from rulegym.envs.errors import InputError
from rulegym.eval.runs import Run, Stopped, changed_settings, start_run


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_run_keeps_its_settings_seed_versions_metrics_and_results():
    with start_run("eval agent", AnySettings(seed=7, agent="x")) as run:
        run.log({"step": np.int64(1), "loss": float("nan")})
        run.finish({"summary": {"score": np.float32(0.5), "curve": np.arange(2)}})
    stored = Run(run.folder)
    assert stored.folder.parent == Path("runs")
    assert (stored.header["seed"], stored.settings["agent"]) == (7, "x")
    assert stored.header["versions"]["numpy"] == np.__version__
    assert stored.metrics() == [{"step": 1, "loss": None}]
    assert stored.results() == {"summary": {"score": 0.5, "curve": [0, 1]}}


def test_runs_started_together_get_their_own_folders():
    assert len({make_run(None, {}).folder for _ in range(3)}) == 3


def test_a_run_is_replaced_only_when_asked():
    make_run(Path("a"), {"n": 1})
    with pytest.raises(InputError, match="--overwrite"):
        make_run(Path("a"), {"n": 2})
    with start_run("eval agent", AnySettings(), Path("a"), overwrite=True) as run:
        run.finish({"n": 3})
    assert Run("a").results() == {"n": 3}
    assert list(Path().iterdir()) == [Path("a")]


def test_a_folder_of_other_files_is_never_overwritten():
    Path("thesis").mkdir()
    Path("thesis/draft.tex").write_text("precious")
    with pytest.raises(InputError, match="not a run's"):
        start_run("eval agent", AnySettings(), Path("thesis"), overwrite=True).__enter__()
    assert Path("thesis/draft.tex").read_text() == "precious"


def test_a_run_that_fails_at_once_gives_back_the_one_that_it_was_to_replace():
    make_run(Path("a"), {"n": 1})
    with pytest.raises(InputError), start_run("eval agent", AnySettings(), Path("a"), True):
        raise InputError("a mistyped name")
    assert Run("a").results() == {"n": 1}


def test_resuming_drops_a_torn_line_and_refuses_other_settings():
    run = make_run(Path("a"), None, seed=1)
    (run.folder / "metrics.jsonl").write_text('{"step": 1}\n{"step": 2}\n{"st')
    with start_run("eval agent", AnySettings(seed=1), Path("a"), resume=True) as run:
        run.log({"step": 3})
    assert [line["step"] for line in run.metrics()] == [1, 2, 3]
    run.rewind(1)
    assert run.metrics() == [{"step": 1}]
    with pytest.raises(InputError, match="other settings for seed"):
        start_run("eval agent", AnySettings(seed=2), Path("a"), resume=True).__enter__()


def test_tensorboard_gets_the_logged_numbers():
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    with start_run("train sb3", AnySettings(), tensorboard=True) as run:
        run.log({"step": 5, "loss": 0.25, "stage": "one"})
    events = EventAccumulator(str(run.folder / "tensorboard")).Reload()
    assert [(event.step, event.value) for event in events.Scalars("loss")] == [(5, 0.25)]


def test_a_run_behind_a_link_is_replaced_where_it_lies():
    make_run(Path("disk/a"), {"n": 1})
    Path("link").symlink_to("disk/a")
    with start_run("eval agent", AnySettings(), Path("link"), overwrite=True) as run:
        run.finish({"n": 2})
    assert Run("disk/a").results() == {"n": 2}


def overwriting(**settings):
    return start_run("eval agent", AnySettings(**settings), Path("a"), overwrite=True)


def test_the_old_run_stays_until_the_one_that_overwrites_it_has_been_resumed_to_its_end():
    make_run(Path("a"), {"n": 1})
    with pytest.raises(Stopped) as stop, overwriting(seed=5) as run:
        run.log({"step": 1})
        assert Run("a").results() == {"n": 1}
        raise KeyboardInterrupt
    assert Run("a").results() == {"n": 1}
    run = make_run(stop.value.folder, {"n": 2}, seed=5)
    assert (run.folder, run.results(), run.metrics()) == (Path("a"), {"n": 2}, [{"step": 1}])
    assert sorted(map(str, Path().rglob("*"))) == [
        *("a", "a/metrics.jsonl", "a/results.json", "a/run.json")
    ]


@pytest.mark.parametrize(("before", "replaced"), [({}, False), ({"gems": "old"}, True)])
def test_a_run_with_new_failures_replaces_nothing(before, replaced):
    make_run(Path("a"), {"n": 1, "failures": before})
    with overwriting() as run:
        run.finish({"n": 2, "failures": {"gems": "new"}})
    assert run.results()["n"] == 2
    assert Run("a").results()["n"] == (2 if replaced else 1)


def test_a_run_that_is_stopped_before_any_work_keeps_its_folder_and_no_scratch():
    with pytest.raises(Stopped), start_run("eval agent", AnySettings(), Path("a")):
        Path("a/games").mkdir()
        Path("a/games/.0123abcd-gems.json").write_text("{")
        raise KeyboardInterrupt
    assert {path.name for path in Path("a").rglob("*")} == {"games", "metrics.jsonl", "run.json"}


def test_a_resumed_run_counts_the_time_of_all_its_legs(monkeypatch):
    clock = SimpleNamespace(now=0)
    clock.monotonic = lambda: clock.now
    monkeypatch.setattr("rulegym.eval.runs.run.cpu_time", lambda: clock.now / 2)
    monkeypatch.setattr("rulegym.eval.runs.run.time", clock)
    with pytest.raises(Stopped), start_run("train sb3", AnySettings(), Path("a")):
        clock.now += 10
        raise KeyboardInterrupt
    clock.now += 1000
    with start_run("train sb3", AnySettings(), Path("a")) as run:
        clock.now += 4
        run.finish({})
    assert (Run("a").seconds, Run("a").cpu_seconds) == (14, 7)


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_run_in_progress_is_not_joined_or_overwritten(overwrite):
    with start_run("eval agent", AnySettings(), Path("a")) as run:
        with pytest.raises(InputError, match="Another process"):
            start_run("eval agent", AnySettings(), Path("a"), overwrite).__enter__()
        run.finish({"n": 1})
    assert Run("a").results() == {"n": 1}


def test_a_run_from_before_a_setting_goes_on_only_without_it():
    class Later(AnySettings):
        disguise: int | None = None

    run = make_run(Path("a"), None, seed=1)
    assert changed_settings(run, Later(seed=1)) == []
    assert changed_settings(run, Later(seed=1, disguise=0)) == ["disguise"]


@pytest.mark.parametrize("depth", [500, 100_000])
@pytest.mark.parametrize("name", ["run.json", "results.json", "metrics.jsonl"])
def test_a_runs_deeply_nested_file_is_refused_by_name(rulegym, name, depth):
    path = make_run(Path("a"), {}).folder / name
    head = path.read_text().replace("\n", "").removesuffix("}") or '{"step": 1'
    path.write_text(head + ', "a": {' + '"a": {' * depth + "}" * (depth + 2) + "\n")
    outcome = rulegym("report", "a")
    assert outcome.status == 2
    assert name in outcome.err


class Reading(BaseModel):
    theory: Path = Path("theory.txt")
    levels: Path = Path("levels")
    agent: str = "mine:Agent"
    env_kwargs: dict = {"game": "game.txt", "log": "levels/log.out"}


def stopped_run():
    Path("levels").mkdir()
    for name in ("theory.txt", "levels/a.sok", "levels/log.out", "mine.py", "game.txt"):
        Path(name).write_text("first")
    with pytest.raises(Stopped), start_run("eval agent", Reading(), Path("a")) as run:
        run.log({"step": 1})
        raise KeyboardInterrupt


@pytest.mark.parametrize("name", ["theory.txt", "levels/a.sok", "game.txt"])
def test_a_run_goes_on_only_if_its_input_files_are_as_they_were(name):
    stopped_run()
    Path(name).write_text("other")
    refusal = pytest.raises(InputError, match=f"{name} has been edited")
    with refusal, start_run("eval agent", Reading(), Path("a")):
        pass
    Path(name).write_text("first")
    with start_run("eval agent", Reading(), Path("a")) as run:
        assert run.metrics() == [{"step": 1}]


def test_mended_code_a_log_and_a_new_file_do_not_keep_a_run_from_going_on(capsys):
    stopped_run()
    for name in ("mine.py", "levels/log.out", "levels/b.sok"):
        Path(name).write_text("other")
    with start_run("eval agent", Reading(), Path("a")):
        assert "mine.py has been edited" in capsys.readouterr().err


def test_a_run_from_before_inputs_were_noted_goes_on():
    stopped_run()
    Path("a/inputs.json").unlink()
    with start_run("eval agent", Reading(), Path("a")) as run:
        assert run.metrics() == [{"step": 1}]


def test_a_search_for_recordings_passes_by_an_overwrite_that_was_stopped():
    with start_run("eval agent", AnySettings(), Path("a")) as run:
        (run.folder / "old.jsonl").write_text("old")
        run.finish({})
    with pytest.raises(Stopped), start_run("eval agent", AnySettings(), Path("a"), True) as run:
        (run.folder / "new.jsonl").write_text("new")
        raise KeyboardInterrupt
    Path("a/loop").symlink_to(".")
    assert find_recordings(["a"]) == find_recordings(["."]) == [Path("a/old.jsonl")]
    assert find_recordings([run.folder]) == [run.folder / "new.jsonl"]
