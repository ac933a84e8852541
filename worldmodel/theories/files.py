"""Theories in files: their text, or JSON that holds the same lines section by section."""

import json
import re
from pathlib import Path
from typing import Any

from ..atomic import atomic_path
from ..language.contents import Contents
from ..migration import OLDER_SECTIONS, is_older, migrate, migrate_version_1
from ..text import parsing as p
from ..text.document import (
    HEADINGS,
    Lines,
    blaming,
    numbered_lines,
    read_theory,
    sections,
    write_theory,
)
from ..text.loading import read_file

FORMAT, VERSION = "rulegym.theory", 8
FIRST_OF_THIS_LANGUAGE = 5
"""Later versions have only added to what a theory can say."""
LARGEST_FILE = 64 * 2**20
_TITLE = "RuleGym theory,? version {}"
_IS_TITLE = re.compile(r"\W*rulegym\s+theory", re.IGNORECASE)


def _checked(version: Any) -> int:
    if version not in range(1, VERSION + 1):
        raise ValueError(f"its version is {version!r}, and this release reads 1 to {VERSION}")
    return version


def encode(theory: Contents) -> dict[str, Any]:
    """A theory as JSON-ready data."""
    return {"format": FORMAT, "version": VERSION, **sections(theory)}


def decode(data: Any) -> Contents:
    """The inverse of `encode`, which also reads older versions."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError(f'it lacks "format": "{FORMAT}"')
    if (version := _checked(data.get("version"))) == 1:
        return migrate_version_1(data)
    known = HEADINGS if version >= FIRST_OF_THIS_LANGUAGE else OLDER_SECTIONS
    lines: Lines = []
    for name, section in data.items():
        if name in ("format", "version"):
            continue
        if name not in known:
            raise ValueError(f"it has {name!r}, which is none of {', '.join(known)}")
        if not isinstance(section, list) or not all(isinstance(line, str) for line in section):
            raise ValueError(f"{name!r} is not a list of strings")
        lines += [(f"line {n} of {name!r}", line) for n, line in enumerate(section, 1)]
    if "laws" not in data:
        raise ValueError("'laws' is missing")
    return read_theory(lines) if version >= FIRST_OF_THIS_LANGUAGE else migrate(lines)


def parse(text: str) -> Contents:
    """Read a theory's text, of any version. With no title, its wording tells which."""
    lines, version = list[tuple[str, str]](), None
    for place, line in numbered_lines(text):
        if _IS_TITLE.match(line):
            with blaming(place):
                version = p.Line(line).read(p.phrase(_TITLE, _checked, p.number(range(2**31))))
        else:
            lines.append((place, line))
    if version is not None:
        return read_theory(lines) if version >= FIRST_OF_THIS_LANGUAGE else migrate(lines)
    try:
        return read_theory(lines)
    except ValueError:
        if not is_older(lines):
            raise
    return migrate(lines)


def _is_text(path: Path) -> bool:
    return path.suffix.lower() == ".txt"


def save(theory: Contents, path: Path) -> None:
    """Write a theory atomically."""
    if _is_text(path):
        text = f"{p.filled(_TITLE, VERSION)}\n\n{write_theory(theory)}"
    else:
        text = json.dumps(encode(theory), indent=1, ensure_ascii=False)
    with atomic_path(path) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")


def load(path: Path) -> Contents:
    """Read a theory, or raise a `ValueError` that names the file and the cause."""

    def read(content: bytes) -> Contents:
        if not _is_text(path):
            return decode(json.loads(content))
        if not (text := content.decode("utf-8-sig")).strip():
            raise ValueError("it is empty")
        return parse(text)

    return read_file(path, "a theory", LARGEST_FILE, read)
