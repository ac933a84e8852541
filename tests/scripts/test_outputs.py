from pathlib import Path

import pytest
from made_runs import make_run

PLAY = ("eval", "agent", "--agent", "random", "--games", "gems", "--actions", 2)
WORLD = ("eval", "agent", "--env", "mine:World-v0")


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
        ((*PLAY, "--theory", "old/lives/t.json", "--out", "old"), "the input old/lives/t.json"),
        ((*PLAY, "--theory", "old/lives/t.json", "--out", "old/replacement"), "the input old/"),
        ((*PLAY, "--theory", "links/t.sok", "--out", "old"), "the input links/t.sok"),
        ((*PLAY, "--theory", "old/away.txt", "--out", "old"), "the input old/away.txt"),
        (("eval", "agent", "--levels", "links", "--out", "old"), "the input links/t.sok"),
        (("eval", "agent", "--agent", "played", "--out", "played"), "the input played"),
        (("eval", "agent", "--agent", "old/lives", "--out", "old"), "the input old/lives"),
        (("eval", "agent", "--agent", "m:A(x='old/lives')", "--out", "old"), "the input old/lives"),
        (("eval", "agent", "--games", "gems,old.own:Game", "--out", "old"), "the input old/own.py"),
        ((*WORLD, "--wrapper", "old.own:Wrapper", "--out", "old"), "the input old/own.py"),
        ((*WORLD, "--json", "mine.py"), "the input mine.py"),
        ((*WORLD, "--env-kwargs", '{"map": "t.csv"}', "--json", "t.csv"), "the input t.csv"),
        (
            ("eval", "worldmodel", "--recordings", ".", "--out", "old"),
            "the input old/lives/a.jsonl",
        ),
        (("eval", "worldmodel", "--minari", "old/lives", "--out", "old"), "the input old/lives"),
        (("compare", ".", "--out", "old"), "old. Choose another"),
        (("sweep", "s.toml", "--out", "old"), "the input old/lives/t.json"),
        (
            ("train", "referential", "--set", "tasks=old/lives", "--out", "old"),
            "the input old/lives",
        ),
    ],
)
def test_outputs_that_clash_are_refused_before_any_work(rulegym, arguments, cause):
    make_run(Path("old"), {"n": 1}, kind="train sb3")
    Path("old/lives").mkdir()
    Path("old/lives/t.json").write_text("{}")
    Path("t.csv").write_text("precious")
    Path("mine.py").write_text("LIBRARY = []")
    make_run(Path("played"), {"n": 1}, kind="eval agent")
    Path("old/lives/a.jsonl").write_text("{}")
    Path("old/own.py").write_text("")
    Path("old/away.txt").symlink_to("../t.csv")
    Path("links").mkdir()
    Path("links/t.sok").symlink_to("../old/lives/t.json")
    Path("s.toml").write_text('command = "eval agent"\n[grid]\ntheory = ["old/lives/t.json"]')
    before = contents()
    outcome = rulegym(*arguments, "--overwrite")
    assert (outcome.status, contents()) == (2, before)
    assert cause in outcome.err


def test_a_run_may_share_its_players_name_and_hold_the_json(rulegym):
    for again in ((), ("--overwrite",)):
        assert rulegym(*PLAY, "--out", "random", "--json", "random/copy.json", *again).status == 0
        assert Path("random/copy.json").read_text() == Path("random/results.json").read_text()


def test_a_run_may_be_overwritten_under_a_name_or_a_folder_that_it_only_shares(rulegym):
    Path("levels").mkdir()
    Path("levels/hall.sok").write_text("5#|#@$.#|5#\n63#|#@$.58-#|63#")
    crates = ("eval", "agent", "--agent", "random", "--actions", 2, "--levels", "levels")
    for arguments in ((*PLAY, "--out", "gems"), (*crates, "--out", "levels/run")):
        assert rulegym(*arguments).status == 0
        assert (again := rulegym(*arguments, "--overwrite")).status == 0
    assert "hall.sok, line 2: level 2 of the file" in again.err
    assert "Warning" not in again.err
