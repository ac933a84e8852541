"""One job of a sweep, in a fresh process of its own.

So a job gives the same result wherever it runs: it shares no random state, imported modules or
current folder with the threads of a Dask worker, or with the job before it.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

from filelock import FileLock

from ....envs.errors import InputError
from ....envs.storage import is_run
from ...runs import Run, start_run
from ...runs.jobs import Job, run_jobs
from .commands import perform, settings_for

REPORTED = 2
"""The exit status of a job whose log ends with its error."""
TIDYING_SECONDS = 5


def is_done(folder: Path) -> bool:
    return is_run(folder) and Run(folder).finished and not Run(folder).results().get("failures")


def launch(command: str, values: dict[str, Any], folder: Path, home: Path) -> None:
    """Run a job from the folder `home`, and wait for it. Its output goes to a log beside it."""
    if not (folder.parent.is_dir() and home.is_dir()):
        raise InputError(f"This worker cannot see {folder.parent}: it needs a shared file system.")
    log = _beside(folder, "log")
    order = json.dumps([command, values, str(folder)], default=str)
    with (
        log.open("ab") as output,
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, order],
            cwd=home,
            env=os.environ | {"OMP_NUM_THREADS": "1", "PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
        ) as process,
    ):
        status = process.wait()
    if status == REPORTED:
        raise InputError(log.read_text("utf-8", "replace").splitlines()[-1])
    if not is_done(folder):
        raise InputError(f"Its process ended with status {status}. See {log}.")


def _beside(folder: Path, suffix: str) -> Path:
    return folder.with_name(f"{folder.name}.{suffix}")


def _work(command: str, values: dict[str, Any], folder: str) -> None:
    settings = settings_for(command, values)
    # A job of a sweep that was killed may still be running on a cluster.
    with FileLock(_beside(Path(folder), "lock")):
        if is_done(Path(folder)):
            return
        with start_run(command, settings, Path(folder), resume=True) as run:
            (run.folder / "results.json").unlink(missing_ok=True)  # That of a try that failed.
            run.finish(perform(command, settings, run))
    if failures := run.results().get("failures"):
        raise InputError("; ".join(f"{name}: {error}" for name, error in failures.items()))


def _exit_with_launcher() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(TIDYING_SECONDS)
    os._exit(1)


def _stop(*_: Any) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def _main(order: str) -> None:
    """Run one job. If it loses its launcher, it stops as after Ctrl+C and leaves its run tidy."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _stop)
    threading.Thread(target=_exit_with_launcher, daemon=True).start()
    try:
        [outcome] = run_jobs([Job("job", _work, tuple(json.loads(order)))], workers=1)
    except KeyboardInterrupt:
        sys.exit("Stopped.")
    if outcome.error is not None:
        sys.stdout.flush()
        print(outcome.details, " ".join(outcome.error.split()), sep="\n", file=sys.stderr)
        sys.exit(REPORTED)


if __name__ == "__main__":
    _main(sys.argv[1])
