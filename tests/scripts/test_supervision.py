import json
import os
import shlex
import signal
import sys
from pathlib import Path

import pytest

from rulegym.envs.arc3.recordings import read_recording
from rulegym.eval.runs import Run, jobs

GAMES = ("--games", "gems,crates,lamps", "--actions", 4, "--workers", 1)
PAIR = ("--pair", "mute:Mute(symbol=1)", "--episodes", 1, "--workers", 1)
MUTE = """
class Mute:
    def __init__(self, symbol): self.symbol = symbol
    def speak(self, demonstrations): return [self.symbol] * 8
    def execute(self, message, query): return query
"""


@pytest.fixture
def stop_and_go_on(rulegym, monkeypatch):
    """Signal a command as its second job begins, then do as it says. Return the jobs begun."""
    attempt, begun = jobs._attempt, []
    Path("mute.py").write_text(MUTE)

    def run(*arguments, number=signal.SIGTERM):
        def watched(job):
            begun.append(job.name)
            if len(begun) == 2:
                os.kill(os.getpid(), number)
            return attempt(job)

        with monkeypatch.context() as patch:
            patch.setattr(jobs, "_attempt", watched)
            stopped = rulegym(*arguments)
            assert stopped.status == 128 + number
            assert "Kept in" in stopped.err
            assert rulegym(*shlex.split(stopped.err.split("Go on with: rulegym")[1])).status == 0
        assert not [*Path().rglob(".*"), *Path().rglob("*.lock")]
        return begun

    yield run
    sys.modules.pop("mute", None)


def figures(path):
    def untimed(table):
        return {k: v for k, v in table.items() if "seconds" not in k and k != "ms_per_action"}

    return json.loads(Path(path).read_text(), object_hook=untimed)


@pytest.mark.parametrize(
    "command",
    [
        ("eval", "agent", "--agent", "random", "--record", *GAMES),
        ("eval", "worldmodel", "--model", "copy", *GAMES),
        ("eval", "referential", "--library", "small", "--split", "singles,train", *PAIR),
    ],
    ids=lambda command: command[1],
)
def test_a_stopped_evaluation_goes_on_to_the_same_results(rulegym, stop_and_go_on, command):
    first, *rest = stop_and_go_on(*command, "--json", "resumed.json")
    assert first not in rest
    assert len(list(Path("runs").iterdir())) == 1
    rulegym(*command, "--json", "whole.json")
    assert figures("resumed.json") == figures("whole.json")


def test_a_stopped_overwrite_goes_on_to_replace_the_run_and_the_json(rulegym, stop_and_go_on):
    command = ("eval", "agent", "--agent", "random", *GAMES, "--out=run", "--json", "out.json")
    rulegym(*command, "--actions", 1)
    stop_and_go_on(*command, "--overwrite", number=signal.SIGINT)
    assert Run("run").results()["summary"]["actions"] == 12
    assert figures("out.json")["summary"]["actions"] == 12


def test_a_stopped_record_makes_only_what_it_has_not_made(rulegym, stop_and_go_on):
    rulegym("record", *GAMES, "--actions", 1)
    assert stop_and_go_on("record", *GAMES, "--overwrite") == ["gems", "crates", "crates", "lamps"]
    assert [len(list(read_recording(path))) for path in Path("recordings").iterdir()] == [5] * 3


@pytest.mark.parametrize("command", [(), ("eval",), ("eval", "agent"), ("play",)])
def test_help_shows_no_value_for_a_flag(rulegym, command):
    shown = rulegym(*command, "--help").out
    assert "--help" in shown
    assert "bool" not in shown.lower()
