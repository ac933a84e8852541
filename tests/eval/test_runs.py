from pathlib import Path

import numpy as np
import pytest
from made_runs import AnySettings, make_run

from rulegym.envs.errors import InputError
from rulegym.eval.runs import Run, start_run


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
