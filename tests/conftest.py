import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from rulegym.eval.experiments.sweep import job, sweep
from rulegym.scripts.cli import main

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The study data that lies beside a checkout, where there is any."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the study data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def public_games():
    """A folder with the 25 public ARC-AGI-3 games."""
    if "RULEGYM_PUBLIC_GAMES" not in os.environ:
        pytest.skip("set RULEGYM_PUBLIC_GAMES to a folder with the public games")
    return Path(os.environ["RULEGYM_PUBLIC_GAMES"])


@pytest.fixture
def jobs_in_this_process(monkeypatch):
    """A sweep's job in a process of its own would spend most of a test on importing torch."""

    def launch_here(command, values, folder, home):
        job._work(command, values, str(folder))

    monkeypatch.setattr(sweep, "launch", launch_here)


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def rulegym(capsys, monkeypatch, tmp_path):
    """Run the program in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run
