"""Where a run is written, and how it takes the place of the run that it overwrites.

A run that overwrites another grows in a folder inside it, so that the old one stays whole and
where it was, however the new one ends.
"""

import itertools
import shutil
from datetime import datetime
from pathlib import Path

from ...envs.errors import InputError
from ...envs.storage import REPLACEMENT, is_run, replaced_by

DEFAULT_PARENT = Path("runs")
LOCK = "run.lock"
INPUTS = "inputs.json"


def make_folder(kind: str, out: Path | None, overwrite: bool) -> Path:
    """Make an empty folder for a new run."""
    if out is None:
        return _fresh(DEFAULT_PARENT, f"{kind.replace(' ', '-')}-{datetime.now():%Y%m%d-%H%M%S}")
    if out.is_file():
        raise InputError(f"{out} is a file. --out names a folder for the run.")
    if (old := replaced_by(out)) and not (overwrite or is_run(out)):
        raise InputError(f"A run in {out} would overwrite the run in {old}. Choose another name.")
    if not out.exists() or not any(out.iterdir()):
        out.resolve().mkdir(parents=True, exist_ok=True)
        return out
    if not is_run(out):
        raise InputError(
            f"{out} holds files, and is not a run's folder. Name a new or empty folder."
        )
    if not overwrite:
        raise InputError(f"{out} holds a run. Choose another folder, or pass --overwrite.")
    if Path.cwd().is_relative_to(out.resolve()):
        raise InputError(f"Cannot overwrite {out} from inside it.")
    return _fresh(old or out, REPLACEMENT)


def replace(old: Path, new: Path) -> None:
    """Put `new`, which lies inside `old`, in its place. The old files are the last to go."""
    place = old.resolve()
    aside = _fresh(place.parent, f"{place.name}-replaced")
    place.rename(aside / place.name)
    try:
        (aside / place.name / new.name).rename(place)
    except BaseException:
        (aside / place.name).rename(place)
        aside.rmdir()
        raise
    shutil.rmtree(aside)


def stored(folder: Path) -> list[str]:
    """Describe the work that a run folder holds: its files, and its folders with their sizes."""
    found = []
    for path in sorted(folder.iterdir()):
        if path.name in ("run.json", LOCK, INPUTS, "tensorboard"):
            continue
        if path.is_file() and path.stat().st_size:
            found.append(path.name)
        elif path.is_dir() and (count := sum(inner.is_file() for inner in path.rglob("*"))):
            found.append(f"{path.name}/ ({count:,} file{'s' * (count > 1)})")
    return found


def discard(folder: Path) -> None:
    place = folder.resolve()
    for path in place.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    if place != Path.cwd():
        place.rmdir()


def _fresh(parent: Path, name: str) -> Path:
    parent.mkdir(exist_ok=True)
    for number in itertools.count(1):
        folder = parent / (name if number == 1 else f"{name}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        return folder
    raise AssertionError
