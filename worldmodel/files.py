"""Theories in files: their text, or JSON that holds the same lines section by section."""

import json
import secrets
from os import PathLike
from pathlib import Path
from typing import Any

from .migration import migrate
from .parts import Parts
from .text import document
from .text.document import HEADINGS, READABLE, TITLE, VERSION
from .text.parsing import filled

FORMAT = "rulegym.theory"
LARGEST_FILE = 64 * 2**20


def encode(parts: Parts) -> dict[str, Any]:
    """A theory as JSON-ready data."""
    return {"format": FORMAT, "version": VERSION, **document.sections(parts)}


def decode(data: Any) -> Parts:
    """The inverse of `encode`, which also reads version 1."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError(f'it lacks "format": "{FORMAT}"')
    if data.get("version") == 1:
        return migrate(data)
    if data.get("version") not in READABLE:
        raise ValueError(
            f"its version is {data.get('version')!r}, and this release reads 1 to {VERSION}"
        )
    lines = []
    for name, section in data.items():
        if name in ("format", "version"):
            continue
        if name not in HEADINGS:
            raise ValueError(f"it has {name!r}, which is none of {', '.join(HEADINGS)}")
        if not isinstance(section, list) or not all(isinstance(line, str) for line in section):
            raise ValueError(f"{name!r} is not a list of strings")
        lines += [(f"line {n} of {name!r}", line) for n, line in enumerate(section, 1)]
    if "laws" not in data:
        raise ValueError("'laws' is missing")
    return document.read(lines)


def _is_text(path: Path) -> bool:
    return path.suffix.lower() == ".txt"


def save(parts: Parts, path: str | PathLike[str]) -> None:
    """Write a theory atomically."""
    path = Path(path)
    if _is_text(path):
        text = f"{filled(TITLE, VERSION)}\n\n{document.write(parts)}"
    else:
        text = json.dumps(encode(parts), indent=1, ensure_ascii=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}-{path.name}")
    try:
        scratch.write_text(text + "\n", encoding="utf-8")
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def load(path: str | PathLike[str]) -> Parts:
    """Read a theory, or raise a `ValueError` that names the file and the cause."""
    path = Path(path)
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"{path} is larger than {LARGEST_FILE >> 20} MiB, the limit for a theory.")
    try:
        if _is_text(path):
            if not (text := path.read_text(encoding="utf-8-sig")).strip():
                raise ValueError("it is empty")
            return document.parse(text)
        return decode(json.loads(path.read_bytes()))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        stop = "" if str(error).endswith("?") else "."
        raise ValueError(f"{path} cannot be read as a theory: {error}{stop}") from None
