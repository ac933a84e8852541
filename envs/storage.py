"""Atomic writes, searches of folders, readers of JSON and TOML, and versioned JSON documents."""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import Path
from typing import Any

from .errors import InputError

REPLACEMENT = "replacement"
"""The folder in which a run grows, inside the run that it is to overwrite."""
LONGEST_NAME = 120
MOST_DEPTH = 64
"""The deepest nesting of tables and lists that settings and documents may have."""
_WRITER = "rulegym.worldmodel.atomic"
"""The world model saves theories and imports no other part, so it holds the atomic writer. That is
loaded at the first write, so that importing an environment does not load the model."""
_DEEP_KEY = re.compile(rf"""(?:\.[ \t]*[\w"'-]+[ \t]*){{{MOST_DEPTH}}}""")


def safe_name(name: str) -> str:
    """Turn a name into one that suits a file. If it has to change, it gets a digest of itself."""
    safe = re.sub(r"[^\w=.+-]+", "-", name, flags=re.ASCII)[:LONGEST_NAME].strip(".-")
    return name if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def atomic_path(path: Path, scratch_folder: Path | None = None) -> AbstractContextManager[Path]:
    """Give a scratch path for a file or a folder, which replaces `path` if the block succeeds."""
    return import_module(_WRITER).atomic_path(path, scratch_folder)


def clear_scratch(folder: Path, name: str | None = None) -> None:
    """Delete the scratch paths that a killed process left in `folder`: all, or those for `name`."""
    import_module(_WRITER).clear_scratch(folder, name)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def refuse_existing(path: Path | None, overwrite: bool) -> None:
    """Check an output file before the work that would fill it begins."""
    if path is None:
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists already. Choose another name, or pass --overwrite.")


def is_run(folder: Path) -> bool:
    # Unlike Path.is_file, this takes a name of any length, such as a class with its arguments.
    return os.path.isfile(folder / "run.json")  # noqa: PTH113


def replaced_by(folder: Path) -> Path | None:
    """The run whose place the run in `folder` is to take, if any."""
    waiting = re.fullmatch(rf"{REPLACEMENT}(-\d+)?", folder.name) and is_run(folder.parent)
    return folder.parent if waiting else None


def files_below(folder: Path, pass_by: Callable[[Path], object] = replaced_by) -> Iterator[Path]:
    """The files at any depth of a folder, through links too, apart from hidden ones.

    Folders for which `pass_by` is true are left out. By default these are the unfinished
    overwrites of runs, which would otherwise mix with the runs that they are to replace.
    """
    seen = set()
    for parent, folders, files in folder.walk(follow_symlinks=True):
        if (place := parent.resolve()) in seen:
            folders.clear()
            continue
        seen.add(place)
        folders[:] = sorted(n for n in folders if not n.startswith(".") and not pass_by(parent / n))
        yield from (parent / name for name in sorted(files) if not name.startswith("."))


def read_json(path: Path) -> Any:
    """Parse a JSON file in any of the encodings that JSON allows."""
    try:
        return parse_json(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def parse_json(text: str | bytes, source: Path | str) -> Any:
    """Parse JSON text, or raise an `InputError` that names `source`."""
    try:
        return json.loads(text)
    except RecursionError:
        raise too_deep(source) from None
    except ValueError as error:
        raise InputError(f"{source} is not valid JSON: {error}.") from error


def parse_toml(text: str, source: Path | str) -> dict[str, Any]:
    """Parse TOML text, and refuse deep nesting with an `InputError` that names `source`."""
    if _DEEP_KEY.search(text):  # The parser's time grows with the square of a key's parts.
        raise too_deep(source)
    try:
        return shallow(tomllib.loads(text), source)
    except RecursionError:
        raise too_deep(source) from None


def shallow[T](value: T, source: Path | str) -> T:
    """Return `value`, unless it is nested so deeply that recursing over it might overflow."""
    level: list[Any] = [value]
    for _ in range(MOST_DEPTH + 1):
        inner = (
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        )
        if not (level := [item for items in inner for item in items]):
            return value
    raise too_deep(source)


def too_deep(source: Path | str) -> InputError:
    return InputError(f"{source} is nested more than {MOST_DEPTH} deep, which is the limit.")


def write_document(path: Path, kind: str, version: int, body: Mapping[str, Any]) -> None:
    """Write `body` atomically as version `version` of the format `rulegym.<kind>`."""
    document = {"format": f"rulegym.{kind}", "version": version, **body}
    write_text(path, json.dumps(document, indent=1, allow_nan=False) + "\n")


def read_document(path: Path, kind: str, version: int) -> dict[str, Any]:
    """Read what `write_document` wrote, refusing other formats and versions past `version`."""
    document = shallow(read_json(path), path)
    if not isinstance(document, dict) or document.get("format") != f"rulegym.{kind}":
        raise InputError(f"{path} is not a RuleGym {kind} file.")
    found = document.get("version")
    if found not in range(1, version + 1):
        raise InputError(
            f"{path} has {kind} format version {found!r}, and this release reads up to {version}."
        )
    return document
