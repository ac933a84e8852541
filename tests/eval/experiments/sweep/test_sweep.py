"""Sweeps in real processes, of a user's player from a folder with its own `agents.py`."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from distributed import Client

from rulegym.envs.errors import InputError
from rulegym.eval.experiments.sweep.commands import settings_for
from rulegym.eval.experiments.sweep.plan import Point, SweepPlan
from rulegym.eval.experiments.sweep.sweep import SweepSettings, sweep
from rulegym.eval.runs import Run, start_run

AGENTS = """
import os, time
from pathlib import Path
from rulegym.agents.players.random import RandomPlayer

class Waiting(RandomPlayer):
    '''Notes each start. With seed 1, it then waits for as long as the file `hold` exists.'''
    def seed(self, seed):
        super().seed(seed)
        with open("starts", "a") as starts:
            print(seed, os.getppid(), file=starts)
        while seed == 1 and Path("hold").exists():
            time.sleep(0.05)
"""
SWEEP = """
command = "eval agent"
settings = {agent = "agents:Waiting", games = "gems", actions = 150}
grid.seed = [0, 1]
"""
PROGRAM = [sys.executable, "-c", "from rulegym.scripts.cli import main; main()"]


def set_up(folder):
    (folder / "agents.py").write_text(AGENTS)
    (folder / "s.toml").write_text(SWEEP)
    (folder / "hold").touch()
    (folder / "starts").touch()


def starts(folder):
    """The seed of each job that began, with the process that launched it."""
    return [tuple(map(int, line.split())) for line in (folder / "starts").read_text().splitlines()]


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@contextmanager
def running(command, folder):
    with subprocess.Popen(command, cwd=folder) as process:
        try:
            yield process
        finally:
            process.kill()


def games(folder):
    files = sorted(folder.glob("runs/sweep-s/jobs/*/results.json"))
    return [json.loads(f.read_text())["games"]["gems"] | {"ms_per_action": 0} for f in files]


@pytest.fixture(scope="module")
def resumed(tmp_path_factory):
    """A local sweep that was killed during its second job, and run again."""
    folder = tmp_path_factory.mktemp("local")
    set_up(folder)
    command = [*PROGRAM, "sweep", "s.toml", "--workers", "1"]
    with running(command, folder):
        wait_for(lambda: len(starts(folder)) == 2)
    (folder / "hold").unlink()
    subprocess.run(command, cwd=folder, check=True)
    return folder


def test_a_killed_sweep_resumes_and_repeats_no_finished_job(resumed):
    assert [seed for seed, _ in starts(resumed)] == [0, 1, 1]
    results = json.loads((resumed / "runs/sweep-s/results.json").read_text())
    assert results["summary"] == {"jobs": 2, "finished_earlier": 1, "failed": 0}


def test_a_cluster_that_loses_a_worker_gives_the_local_results(resumed, tmp_path):
    set_up(home := tmp_path)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    local = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--host", address, *local]
    worker = [sys.executable, "-m", "distributed.cli.dask_worker", address, *local]
    worker += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny"]
    with ExitStack() as stack:
        stack.enter_context(running(scheduler, elsewhere))
        workers = [stack.enter_context(running(worker, elsewhere)) for _ in range(2)]
        with Client(address, timeout=240, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=240)
        program = stack.enter_context(
            running([*PROGRAM, "sweep", "s.toml", "--cluster", address], home)
        )
        [launcher] = wait_for(lambda: [parent for seed, parent in starts(home) if seed == 1])
        next(worker for worker in workers if worker.pid == launcher).kill()
        wait_for(lambda: len(starts(home)) == 3)
        (home / "hold").unlink()
        assert program.wait(240) == 0
    assert sorted(seed for seed, _ in starts(home)) == [0, 1, 1]
    assert len(games(home)) == 2
    assert games(home) == games(resumed)


def test_a_failed_job_is_reported_and_the_rest_go_on(rulegym):
    Path("s.toml").write_text("""
        command = "eval agent"
        settings = {games = "gems", actions = 5}
        grid.agent = ["randm", "random"]
    """)
    outcome = rulegym("sweep", "s.toml", "--workers", 1)
    assert outcome.status == 1
    assert "agent=randm failed: Unknown player 'randm'. Did you mean random?" in outcome.err
    assert Path("runs/sweep-s/jobs/agent=random/results.json").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("150", "151", "other settings for actions"), ("[0, 1]", "[0]", "which is not a job of")],
)
def test_an_edited_file_never_mixes_with_earlier_results(rulegym, resumed, old, new, cause):
    Path("s.toml").write_text(SWEEP.replace(old, new))
    outcome = rulegym("sweep", "s.toml", "--out", resumed / "runs/sweep-s")
    assert outcome.status == 2
    assert cause in outcome.err
    assert len(games(resumed)) == 2


def test_a_plan_built_in_code_runs_jobs_of_different_commands(tmp_path):
    def point(name, command, **values):
        values |= {"games": "gems", "actions": 5}
        return Point(name, command, values, settings_for(command, values), name)

    playing = point("a", "eval agent", agent="random")
    plan = SweepPlan(None, [playing, point("b", "eval worldmodel", model="copy")], [])
    with start_run("sweep", SweepSettings(command="eval agent"), tmp_path / "run") as run:
        assert sweep(plan, run, workers=1)["failures"] == {}
        assert [Run(run.folder / "jobs" / name).kind for name in "ab"] == plan.commands
        with pytest.raises(InputError, match="is a run of `rulegym eval worldmodel`"):
            sweep(SweepPlan(None, [playing, point("b", "eval agent")], []), run)


@pytest.mark.usefixtures("jobs_in_this_process")
def test_a_sweep_of_a_player_and_a_deep_agent_draws_their_returns_unasked(rulegym):
    Path("s.toml").write_text("""
        settings = {env = "sb3_worlds:Signs-v0", actions = 8, steps = 16}
        arms.ours = {command = "eval agent", agent = "random"}
        arms.DQN = {command = "train sb3", algorithm = "dqn"}
    """)
    outcome = rulegym("sweep", "s.toml", "--workers", 1)
    assert outcome.status == 0, outcome.err
    assert str(Path("runs/sweep-s/figures/returns.png")) in outcome.out
    assert rulegym("report", "runs/sweep-s").status == 0
    assert Path("runs/sweep-s/report.html").read_text().count('<img src="data:image/png') == 1
