"""Read the lines of a recording, which is a JSON Lines file that may be compressed or cut short."""

import gzip
import lzma
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, Literal

from pydantic import BaseModel, ValidationError

from .errors import InputError

SUFFIXES = (".jsonl", ".jsonl.gz", ".jsonl.xz")
LONGEST_LINE = 64 * 2**20
"""The most characters on a line. The engine's longest reply takes a quarter of this."""


class CutShortWarning(UserWarning):
    """A recording ends in the middle of a line, and only its whole lines were read."""


def open_recording(path: Path, mode: Literal["rt", "xt"]) -> IO[str]:
    """Open a recording as text, through the compression that its suffix names."""
    encoding = "utf-8-sig" if mode == "rt" else "utf-8"
    opener: Any = {".gz": gzip.open, ".xz": lzma.open}.get(path.suffix.lower(), open)
    return opener(path, mode, encoding=encoding)


def parsed_lines[L: BaseModel](path: Path, form: type[L]) -> Iterator[tuple[int, L]]:
    """Yield each parsed line with its number.

    JSON that stops early is allowed on the last line only.
    """
    broken: tuple[int, str] | None = None
    number = 0
    try:
        for number, text in _lines(path):
            if broken:
                raise line_fault(path, *broken)
            try:
                yield number, form.model_validate_json(text)
            except ValidationError as error:
                broken = number, _forgivable(path, number, text, error)
    except EOFError:
        broken = broken or (number + 1, "")
    if broken:
        message = f"{path} is cut short at line {broken[0]}. The whole lines before it were read."
        warnings.warn(message, CutShortWarning, stacklevel=3)


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    number = 0
    try:
        with open_recording(path, "rt") as file:
            while text := file.readline(LONGEST_LINE):
                number += 1
                if len(text) == LONGEST_LINE:
                    raise line_fault(path, number, f"it is over {LONGEST_LINE:,} characters long")
                if not text.isspace():
                    # A crash may leave zeros where the rest of a line was to go.
                    yield number, text.strip("\0\n ")
    except UnicodeDecodeError:
        cause = "it is not UTF-8 text; a compressed file's name must end in .gz or .xz"
        raise line_fault(path, number + 1, cause) from None
    except (OSError, lzma.LZMAError, zlib.error) as error:
        raise line_fault(path, number + 1, f"it cannot be read ({error})") from None


def _forgivable(path: Path, number: int, text: str, error: ValidationError) -> str:
    """Return why a line is invalid, if a crash may have cut it short. Any other fault is raised."""
    first = error.errors(include_input=False)[0]
    if first["type"] != "json_invalid":
        place = ".".join(map(str, first["loc"])) or "the line"
        raise line_fault(path, number, f"{place}: {first['msg']}")
    if '"x": {"timestamp"' in text or '"y": {"timestamp"' in text:
        raise line_fault(
            path, number, "the toolkit broke off at a click given in NumPy ints; give it int(x)"
        )
    cause = f"it is not one whole JSON object ({first['msg']})"
    if text[:1] not in "{" or "EOF while parsing" not in first["msg"]:
        raise line_fault(path, number, cause)
    return cause


def line_fault(path: Path, line: int, cause: str) -> InputError:
    """The error for what is wrong with a line of a recording."""
    return InputError(f"{path}, line {line}: {cause.rstrip('.')}.")
