"""The run folder: `run.json` (kind, settings, seed, versions), `metrics.jsonl`, `results.json`.

    with start_run("eval agent", settings, out, overwrite) as run:
        run.finish(evaluate(settings, run, workers))

The kind is the command's words. A run that reads files keeps their digests in `inputs.json`.
"""

import json
import math
import platform
import time
from collections.abc import Generator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel

from ...envs.errors import InputError, require_extra
from ...envs.storage import (
    clear_scratch,
    is_run,
    read_document,
    replaced_by,
    shallow,
    write_document,
    write_text,
)
from ..clocks import cpu_time
from .folders import INPUTS, LOCK, discard, make_folder, replace, stored
from .inputs import digests, find_inputs, is_data
from .results import is_number, jsonable, read_results, write_results
from .settings import completed, flatten
from .tables import say

VERSION = 1
INPUTS_FORMAT = ("run-inputs", 1)
PACKAGES = (
    *("rulegym", "gymnasium", "arc-agi", "arcengine", "numpy", "scipy", "numba"),
    *("torch", "stable-baselines3", "sb3-contrib", "transformers", "peft"),
)


class Stopped(KeyboardInterrupt):
    """An interrupt that left work in `folder`, where the same settings go on from it."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.folder = folder


class Run:
    """An existing run folder. `start_run` makes a new one."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        if not is_run(self.folder):
            raise InputError(f"{folder} is not a run folder: it has no run.json.")
        self.header = read_document(self.folder / "run.json", "run", VERSION)
        if not (isinstance(self.header.get("settings"), dict) and "kind" in self.header):
            raise InputError(f"{self.folder / 'run.json'} lacks its kind or its settings.")
        self.kind: str = self.header["kind"]
        self.settings: dict[str, Any] = self.header["settings"]
        self._tensorboard: Any = None
        self._clocks_at_zero: tuple[float, float] | None = None

    @property
    def seconds(self) -> float:
        """The wall time so far, over every start of the run."""
        if self._clocks_at_zero is None:
            return self.header.get("seconds", 0.0)
        return time.monotonic() - self._clocks_at_zero[0]

    @property
    def cpu_seconds(self) -> float:
        """The CPU time of the run's main process so far, over every start."""
        if self._clocks_at_zero is None:
            return self.header.get("cpu_seconds", 0.0)
        return cpu_time() - self._clocks_at_zero[1]

    def start_clocks(self) -> None:
        self._clocks_at_zero = (
            time.monotonic() - self.seconds,
            cpu_time() - self.cpu_seconds,
        )

    def save_header(self, **entries: Any) -> None:
        """Write `run.json` again, with the time so far and any further `entries`."""
        self.header |= {"seconds": self.seconds, "cpu_seconds": self.cpu_seconds, **entries}
        write_document(self.folder / "run.json", "run", VERSION, self.header)

    @property
    def finished(self) -> bool:
        return (self.folder / "results.json").exists()

    def log(self, metrics: Mapping[str, Any]) -> None:
        """Append a line to `metrics.jsonl`. Give a `step` for it to be drawn as a curve."""
        line = jsonable(metrics)
        with (self.folder / "metrics.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")
        self.save_header()  # A run that is killed outright still counts up to here.
        if self._tensorboard is not None and "step" in line:
            for name, value in line.items():
                if name != "step" and is_number(value):
                    self._tensorboard.add_scalar(name, value, line["step"])

    def metrics(self) -> list[dict[str, Any]]:
        """The logged lines. A last line that a crash cut short is left out."""
        path = self.folder / "metrics.jsonl"
        lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
        try:
            logged = [dict(json.loads(line)) for line in lines if line.strip()]
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"{path} has a line that is not a JSON object: {error}.") from error
        return shallow(logged, path)

    def rewind(self, step: float) -> None:
        """Forget what was logged after `step`, on resuming from that step's checkpoint."""
        kept = (line for line in self.metrics() if line.get("step", step) <= step)
        write_text(self.folder / "metrics.jsonl", "".join(json.dumps(k) + "\n" for k in kept))

    def finish(self, results: Mapping[str, Any]) -> None:
        """Write `results.json`, which marks the run as finished."""
        self.save_header()
        write_results(self.folder / "results.json", results)

    def results(self) -> dict[str, Any]:
        if not self.finished:
            raise InputError(f"The run in {self.folder} has not finished: it has no results.json.")
        return read_results(self.folder / "results.json")

    @contextmanager
    def tensorboard(self) -> Generator[None]:
        """Send what is logged inside the block to TensorBoard too."""
        require_extra("neural", "torch", "tensorboard")
        from torch.utils.tensorboard import SummaryWriter

        with SummaryWriter(str(self.folder / "tensorboard")) as self._tensorboard:
            yield
        self._tensorboard = None


@contextmanager
def start_run(
    kind: str,
    settings: BaseModel,
    out: Path | None = None,
    overwrite: bool = False,
    *,
    resume: bool = False,
    tensorboard: bool = False,
) -> Generator[Run]:
    """Make a run folder at `out`, or a fresh one under `./runs`.

    An unfinished run of the same kind, settings and input files at `out` is reopened, unless
    `overwrite` asks for a fresh start; with `resume`, so is a finished one. The block goes on from
    what it finds.

    A run that is overwritten stays until the new one has finished with no new `failures`. Only
    then does `run.folder` become `out`.

    An interrupt always leaves the folder, and becomes `Stopped`, with a note of what was kept: the
    command line prints that, and the command that goes on. An error before anything is stored
    leaves no folder.
    """
    if tensorboard:
        require_extra("neural", "torch", "tensorboard")
    run = _reopen(out, kind, settings, resume, overwrite)
    fresh = run is None
    if run is None:
        folder = make_folder(kind, out, overwrite)
        write_document(folder / "run.json", "run", VERSION, _header(kind, settings))
        run = Run(folder)
    try:
        with _working_on(run), run.tensorboard() if tensorboard else nullcontext():
            if not (fresh or run.finished):
                say(f"Going on with the run in {run.folder}", "dim", stderr=True)
            _note_inputs(run, settings)
            yield run
    except KeyboardInterrupt as interrupt:
        stopped = Stopped(run.folder)
        stopped.add_note(_kept(run.folder))
        raise stopped from interrupt
    except BaseException as error:
        if stored(run.folder):
            error.add_note(_kept(run.folder))
        elif fresh:
            discard(run.folder)
        raise
    _take_place(run)


def changed_settings(run: Run, settings: BaseModel) -> list[str]:
    """List the settings that differ from a stored run's.

    One that the run lacks counts as its default.

    A setting also differs if a file of data that it names has been edited since the run began.
    """
    wanted = flatten(settings.model_dump(mode="json"))
    saved = dict.fromkeys(wanted) | flatten(completed(run.settings, type(settings)))
    changed = {key: key for key, value in saved.items() if wanted.get(key) != value}
    for option, path in _edited(run, _digests(run, settings)):
        if is_data(option, path):
            changed.setdefault(option, f"{option} ({path} has been edited)")
    return list(changed.values())


def find_runs(path: Path) -> list[Run]:
    """Find the run at `path`, with its jobs if it is a sweep, or else the runs below `path`."""
    if not path.is_dir():
        raise InputError(f"There is no run folder at {path}.")
    if is_run(path):
        run, jobs = Run(path), path / "jobs"
        return [run, *find_runs(jobs)] if run.kind == "sweep" and jobs.is_dir() else [run]
    below = (child for child in path.iterdir() if child.is_dir() and not child.name.startswith("."))
    return [run for child in sorted(below) for run in find_runs(child)]


def _digests(run: Run, settings: BaseModel) -> dict[str, dict[str, str]]:
    """For each setting that names files, a digest of each file as it is now."""
    found: dict[str, dict[str, str]] = {}
    for source in find_inputs(settings.model_dump()):
        found.setdefault(source.option, {}).update(digests(source, run.folder))
    return found


def _edited(run: Run, now: Mapping[str, Mapping[str, str]]) -> list[tuple[str, str]]:
    """The settings and files that differ from those on which the run's work was done."""
    if not ((run.folder / INPUTS).is_file() and stored(run.folder)):
        return []
    earlier = read_document(run.folder / INPUTS, *INPUTS_FORMAT).get("digests", {})
    return [
        (option, path)
        for option, files in now.items()
        for path, digest in files.items()
        if earlier.get(option, {}).get(path, digest) != digest
    ]


def _note_inputs(run: Run, settings: BaseModel) -> None:
    now = _digests(run, settings)
    for _, path in _edited(run, now):
        say(f"{path} has been edited since this run began.", "yellow", stderr=True)
    if now:
        write_document(run.folder / INPUTS, *INPUTS_FORMAT, {"digests": now})


def _header(kind: str, settings: BaseModel) -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for package in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    stored = settings.model_dump(mode="json")
    return {
        "kind": kind,
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "seed": stored.get("seed"),
        "settings": stored,
        "versions": versions,
        "platform": platform.platform(),
    }


def _reopen(
    folder: Path | None, kind: str, settings: BaseModel, resume: bool, overwrite: bool
) -> Run | None:
    """The run in `folder`, if it is one to go on with."""
    if folder is None or not is_run(folder):
        return None
    if not resume and (overwrite or Run(folder).finished):
        with _lock(folder):
            return None
    run = Run(folder)
    advice = "Choose another folder with --out, or start afresh with --overwrite."
    if run.kind != kind:
        raise InputError(f"Cannot resume {folder}: it is a run of `rulegym {run.kind}`. {advice}")
    if changed := ", ".join(changed_settings(run, settings)):
        raise InputError(f"Cannot resume {folder}: it has other settings for {changed}. {advice}")
    return run


@contextmanager
def _lock(folder: Path) -> Generator[None]:
    try:
        held = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another process is still at work on the run in {folder}.") from None
    try:
        with held:
            yield
    finally:
        (folder / LOCK).unlink(missing_ok=True)


@contextmanager
def _working_on(run: Run) -> Generator[None]:
    """Hold a run's folder for one stretch of work, and leave it tidy afterwards."""
    with _lock(run.folder):
        run.rewind(math.inf)
        run.start_clocks()
        try:
            yield
        finally:
            for folder, inner, _ in run.folder.resolve().walk():
                clear_scratch(folder)
                # A sweep's jobs tidy their own folders, and on a cluster may outlive it.
                inner[:] = [name for name in inner if not is_run(folder / name)]
            if not run.finished:
                run.save_header()


def _kept(folder: Path) -> str:
    note = f"Kept in {folder}: {', '.join(stored(folder)) or 'the settings, but no work yet'}."
    old = replaced_by(folder)
    return f"{note} The earlier run in {old} is as it was." if old else note


def _take_place(run: Run) -> None:
    old = replaced_by(run.folder)
    if old is not None and run.finished and _failures(run.folder) <= _failures(old):
        replace(old, run.folder)
        run.folder = old


def _failures(folder: Path) -> set[str]:
    try:
        return set(Run(folder).results().get("failures", ()))
    except InputError:
        return set()
