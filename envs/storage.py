"""Atomic writes, and JSON documents that carry their format and its version."""

import json
import secrets
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import InputError


@contextmanager
def atomic_path(path: Path) -> Generator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def clear_scratch(folder: Path, name: str = "*") -> None:
    """Delete the scratch files for `name` that a killed process has left in `folder`."""
    for scratch in folder.glob(f".{'[0-9a-f]' * 8}-{name}"):
        if scratch.is_file():
            scratch.unlink(missing_ok=True)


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


def read_json(path: Path) -> Any:
    """Parse a JSON file in any of the encodings that JSON allows."""
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error


def write_document(path: Path, kind: str, version: int, body: Mapping[str, Any]) -> None:
    """Write `body` atomically as version `version` of the format `rulegym.<kind>`."""
    document = {"format": f"rulegym.{kind}", "version": version, **body}
    write_text(path, json.dumps(document, indent=1, allow_nan=False) + "\n")


def read_document(path: Path, kind: str, version: int) -> dict[str, Any]:
    """Read what `write_document` wrote, refusing other formats and versions past `version`."""
    document = read_json(path)
    if not isinstance(document, dict) or document.get("format") != f"rulegym.{kind}":
        raise InputError(f"{path} is not a RuleGym {kind} file.")
    found = document.get("version")
    if found not in range(1, version + 1):
        raise InputError(
            f"{path} has {kind} format version {found!r}, and this release reads up to {version}."
        )
    return document
