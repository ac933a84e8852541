"""Where a run is written, and how it takes the place of the run that it overwrites.

A run that overwrites another grows in a folder inside it, so that the old one stays whole and
where it was, however the new one ends.
"""

import itertools
import os
import re
import shutil
from datetime import datetime
from pathlib import Path

from ...envs.errors import InputError

DEFAULT_PARENT = Path("runs")
LOCK = "run.lock"
REPLACEMENT = "replacement"


def is_run(folder: Path) -> bool:
    # Unlike Path.is_file, this takes a name of any length, such as a class with its arguments.
    return os.path.isfile(folder / "run.json")  # noqa: PTH113


def make_folder(kind: str, out: Path | None, overwrite: bool) -> Path:
    """An empty folder for a new run."""
    if out is None:
        return _fresh(DEFAULT_PARENT, f"{kind.replace(' ', '-')}-{datetime.now():%Y%m%d-%H%M%S}")
    if out.is_file():
        raise InputError(f"{out} is a file. --out names a folder for the run.")
    if not out.exists() or not any(out.iterdir()):
        out.resolve().mkdir(parents=True, exist_ok=True)
        return out
    if not is_run(out):
        raise InputError(f"{out} holds files that are not a run's. Name a new or empty folder.")
    if not overwrite:
        raise InputError(f"{out} holds a run. Choose another folder, or pass --overwrite.")
    if Path.cwd().is_relative_to(out.resolve()):
        raise InputError(f"Cannot overwrite {out} from inside it.")
    return _fresh(replaced_by(out) or out, REPLACEMENT)


def replaced_by(folder: Path) -> Path | None:
    """The run whose place the run in `folder` is to take, if any."""
    waiting = re.fullmatch(rf"{REPLACEMENT}(-\d+)?", folder.name) and is_run(folder.parent)
    return folder.parent if waiting else None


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
    """The work that a run folder holds, in words: its files, and its folders with their sizes."""
    found = []
    for path in sorted(folder.iterdir()):
        if path.name in ("run.json", LOCK, "tensorboard"):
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
