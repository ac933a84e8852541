from pathlib import Path

import pytest
from made_runs import make_run

PLAY = ("eval", "agent", "--agent", "random", "--games", "gems", "--actions", 2)


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((*PLAY, "--out", "j", "--json", "j/run.json"), "the run in j needs"),
        ((*PLAY, "--out", "j", "--json", "j/games/gems.json"), "the run in j needs"),
        ((*PLAY, "--out", "j", "--json", "j"), "makes it a folder"),
        (("audit", "--out", "j/k", "--json", "./j"), "makes it a folder"),
        (("audit", "--out", "t.csv/run"), "not a folder"),
        (("audit", "--json", "old/results.json"), "a run's own file"),
        (("report", "old", "--out", "old/run.json"), "a run's own file"),
        (("chains", "t.csv", "--json", "t.csv"), "the input t.csv"),
        (("audit", "--library", "mine:LIBRARY", "--json", "mine.py"), "the input mine.py"),
        (("compare", "a=ol*", "b=old", "--out", "old"), "the input old"),
        (("eval", "agent", "--agent", "old", "--out", "old"), "the input old"),
        (("eval", "worldmodel", "--recordings", "old/lives", "--out", "old"), "the input old/"),
        (("eval", "referential", "--tasks", "old/lives", "--json", "old/lives/t.json"), "input"),
    ],
)
def test_outputs_that_clash_are_refused_before_any_work(rulegym, arguments, cause):
    make_run(Path("old"), {"n": 1}, kind="train sb3")
    Path("old/lives").mkdir()
    Path("old/lives/t.json").write_text("{}")
    Path("t.csv").write_text("precious")
    Path("mine.py").write_text("LIBRARY = []")
    before = contents()
    outcome = rulegym(*arguments, "--overwrite")
    assert (outcome.status, contents()) == (2, before)
    assert cause in outcome.err


def test_a_run_may_share_its_players_name_and_hold_the_json(rulegym):
    for again in ((), ("--overwrite",)):
        assert rulegym(*PLAY, "--out", "random", "--json", "random/copy.json", *again).status == 0
        assert Path("random/copy.json").read_text() == Path("random/results.json").read_text()
