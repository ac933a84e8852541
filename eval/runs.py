"""The run folder: `run.json` (kind, settings, seed, versions), `metrics.jsonl`, `results.json`.

    with start_run("eval agent", settings, out, overwrite) as run:
        run.finish(evaluate(settings, run, workers))

The kind is the command's words. `report` and `compare` read these parts of a run, all optional:

- `results["summary"]`: `{metric: number or null}`, the headline figures.
- Tables: any other key that holds `{row: {column: scalar}}`, such as `games` or `splits`.
- The units that `compare` resamples: the rows of `games`, or of `splits.<name>.programs`, which is
  `{program: {"exact_match": …, "cell_accuracy": …, "episodes": …}}`.
- In a table's row: `curves`, `{name: [number or null, …]}`, and `laws`, a list of strings.
- `results["samples"]`: `[{"title": str, "palette": "arc3" or "grid", "panels": […]}]`, where a
  panel is `{"label": str, "grid": rows of colours}` or `{"label": str, "text": str}`.
- `results["failures"]`: `{job: error}`.
- Lines of `metrics.jsonl` with a `step` are drawn as learning curves, one for each numeric key.
- Any PNG or SVG file under the folder's `figures/`.
"""

import itertools
import json
import math
import platform
import secrets
import shutil
from collections.abc import Generator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from ..envs.errors import InputError, require_extra
from ..envs.storage import read_document, write_document, write_text
from .settings import flatten

VERSION = 1
DEFAULT_PARENT = Path("runs")
PACKAGES = (
    *("rulegym", "gymnasium", "arc-agi", "arcengine", "numpy", "scipy", "numba"),
    *("torch", "stable-baselines3", "sb3-contrib", "transformers", "peft"),
)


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

    @property
    def finished(self) -> bool:
        return (self.folder / "results.json").exists()

    def log(self, metrics: Mapping[str, Any]) -> None:
        """Append a line to `metrics.jsonl`. Give a `step` for it to be drawn as a curve."""
        line = jsonable(metrics)
        with (self.folder / "metrics.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")
        if self._tensorboard is not None and "step" in line:
            for name, value in line.items():
                if name != "step" and is_number(value):
                    self._tensorboard.add_scalar(name, value, line["step"])

    def metrics(self) -> list[dict[str, Any]]:
        """The logged lines. A last line that a crash cut short is left out."""
        path = self.folder / "metrics.jsonl"
        lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
        try:
            return [dict(json.loads(line)) for line in lines if line.strip()]
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} has a line that is not a JSON object: {error}.") from error

    def rewind(self, step: float) -> None:
        """Forget what was logged after `step`, on resuming from that step's checkpoint."""
        kept = (line for line in self.metrics() if line.get("step", step) <= step)
        write_text(self.folder / "metrics.jsonl", "".join(json.dumps(k) + "\n" for k in kept))

    def finish(self, results: Mapping[str, Any]) -> None:
        """Write `results.json`, which marks the run as finished."""
        write_results(self.folder / "results.json", results)

    def results(self) -> dict[str, Any]:
        if not self.finished:
            raise InputError(f"The run in {self.folder} has not finished: it has no results.json.")
        document = read_document(self.folder / "results.json", "results", VERSION)
        return {key: value for key, value in document.items() if key not in ("format", "version")}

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

    With `resume`, a run of the same kind and settings at `out` is reopened. A block that fails
    before it has stored anything leaves no folder, and gives back the run that it was to overwrite.
    """
    if tensorboard:
        require_extra("neural", "torch", "tensorboard")
    if resume and out is not None and is_run(out):
        opening = _reopen(out, kind, settings)
    else:
        opening = _create(out, _header(kind, settings), overwrite)
    with opening as run, run.tensorboard() if tensorboard else nullcontext():
        yield run


def changed_settings(run: Run, settings: BaseModel) -> list[str]:
    """Where a stored run differs. A setting that it lacks is from a later release, and agrees."""
    wanted = flatten(settings.model_dump(mode="json"))
    return [key for key, stored in flatten(run.settings).items() if wanted.get(key) != stored]


def is_run(folder: Path) -> bool:
    return (folder / "run.json").is_file()


def find_runs(path: Path) -> list[Run]:
    """The run at `path` with the jobs of a sweep there, or else the runs below `path`."""
    if not path.is_dir():
        raise InputError(f"There is no run folder at {path}.")
    if is_run(path):
        run, jobs = Run(path), path / "jobs"
        return [run, *find_runs(jobs)] if run.kind == "sweep" and jobs.is_dir() else [run]
    below = (child for child in path.iterdir() if child.is_dir() and not child.name.startswith("."))
    return [run for child in sorted(below) for run in find_runs(child)]


def find_tables(results: Mapping[str, Any]) -> dict[str, dict[str, dict[str, Any]]]:
    """Every `{row: {column: value}}` at any depth of the results, by its dotted path."""
    found = {}
    for key, value in results.items():
        if isinstance(value, dict) and value:
            if all(isinstance(row, dict) for row in value.values()):
                found[key] = value
            found |= {f"{key}.{name}": table for name, table in find_tables(value).items()}
    return found


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def write_results(path: Path, results: Mapping[str, Any]) -> None:
    """Write results atomically: a run's own, or the file that `--json` names."""
    write_document(path, "results", VERSION, jsonable(results))


def jsonable(value: Any) -> Any:
    """Turn NumPy values, tuples and paths into JSON's types, and NaN or infinity into null."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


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


@contextmanager
def _reopen(folder: Path, kind: str, settings: BaseModel) -> Generator[Run]:
    run = Run(folder)
    if run.kind != kind:
        raise InputError(f"Cannot resume {folder}: it is a run of `rulegym {run.kind}`.")
    if changed := changed_settings(run, settings):
        raise InputError(f"Cannot resume {folder}: it has other settings for {', '.join(changed)}.")
    run.rewind(math.inf)
    yield run


@contextmanager
def _create(out: Path | None, header: dict[str, Any], overwrite: bool) -> Generator[Run]:
    folder = out or _fresh_folder(header["kind"])
    replaced = _clear(folder, overwrite)
    place = folder.resolve()
    write_document(place / "run.json", "run", VERSION, header)
    (folder / "metrics.jsonl").touch()
    try:
        yield Run(folder)
    except BaseException:
        stored = (path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)
        if all(path.name == "run.json" or "tfevents" in path.name for path in stored):
            _empty(place)
            if replaced is not None:
                replaced.rename(place)
        raise
    finally:
        if replaced is not None and replaced.exists():
            shutil.rmtree(replaced)


def _empty(folder: Path) -> None:
    for path in folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    if folder != Path.cwd():
        folder.rmdir()


def _fresh_folder(kind: str) -> Path:
    name = f"{kind.replace(' ', '-')}-{datetime.now():%Y%m%d-%H%M%S}"
    DEFAULT_PARENT.mkdir(exist_ok=True)
    for number in itertools.count(1):
        folder = DEFAULT_PARENT / (name if number == 1 else f"{name}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        return folder
    raise AssertionError


def _clear(folder: Path, overwrite: bool) -> Path | None:
    """Make way for a new run. Return where the run that was there has been set aside, if any."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. --out names a folder for the run.")
    if not folder.exists() or not any(folder.iterdir()):
        return None
    if not is_run(folder):
        raise InputError(f"{folder} holds files that are not a run's. Name a new or empty folder.")
    if not overwrite:
        raise InputError(f"{folder} holds a run. Choose another folder, or pass --overwrite.")
    if Path.cwd().is_relative_to(folder.resolve()):
        raise InputError(f"Cannot overwrite {folder} from inside it.")
    place = folder.resolve()
    return place.rename(place.with_name(f".{place.name}-replaced-{secrets.token_hex(4)}"))
