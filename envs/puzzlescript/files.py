"""Find a PuzzleScript game by its path or its name, and read its source."""

import json
import os
import re
from pathlib import Path

from ..errors import InputError, unknown_name

DEFAULT_GAME = "ford"
MOST_BYTES = 8 * 2**20
PAGES = (".html", ".htm")
"""The suffixes of a game that the editor exported as a web page."""
_SOURCE_IN_PAGE = re.compile(r'\bsourceCode\s*=\s*("(?:[^"\\]|\\.)*+")')


def find_game(game: str | Path, engine: Path) -> Path:
    """Find a game's file, by its path or by its name.

    A name may be one of the engine's demos, a game in $PUZZLESCRIPT_GAMES, or ours.
    """
    # `Path.expanduser` would raise on a game's name that begins with a tilde.
    path = Path(os.path.expanduser(str(game)))  # noqa: PTH111
    if path.is_file():
        return path
    theirs = Path(os.environ.get("PUZZLESCRIPT_GAMES", ".")).expanduser()
    named: dict[str, Path] = {}
    for folder in (engine / "src" / "demo", theirs, Path(__file__).parent):
        for file in folder.glob("*.txt"):
            named.setdefault(file.stem, file)
    if str(game) in named:
        return named[str(game)]
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name one PuzzleScript game's file.")
    if len(path.parts) > 1 or path.suffix.lower() in (".txt", *PAGES):
        raise InputError(f"There is no file {path}.")
    raise unknown_name("PuzzleScript game", str(game), named)


def read_game(path: Path) -> str:
    """The source of a game, from a text file or from a page that the editor exported."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is too large. A game may have {MOST_BYTES >> 20} MB.")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save the game as plain text, in UTF-8.")
    return _source_in(text, path) if path.suffix.lower() in PAGES else text


def _source_in(page: str, path: Path) -> str:
    found = _SOURCE_IN_PAGE.search(page)
    try:
        return json.loads(found[1] if found else "")
    except ValueError:
        raise InputError(
            f"{path} holds no game. Give the page that the editor's EXPORT saves, "
            "or the game's source as a text file."
        ) from None
