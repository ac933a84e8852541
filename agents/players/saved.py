"""A saved player: a folder with `player.json` and, if it has laws, `theory.txt`."""

from os import PathLike
from os.path import isfile
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ...envs.errors import InputError
from ...envs.storage import read_document, write_document
from ...worldmodel import Theory
from .experience import SeenStep

VERSION = 2
PLAYER, THEORY = "player.json", "theory.txt"
IN_A_RUN = "player"
"""The folder in which a run of `eval agent --env` keeps its player."""

type Folder = str | PathLike[str]


class SavedPlayer(BaseModel):
    """What `player.json` holds."""

    agent: str
    """The name of a shipped player."""
    has_theory: bool = False
    frozen: bool = False
    experience: list[SeenStep] = []


def write_player(path: Folder, saved: SavedPlayer, theory: Theory | None = None) -> None:
    """Write a player to a folder that is new, or holds nothing but an earlier save."""
    folder = Path(path).expanduser()
    if folder.is_file():
        raise InputError(f"{folder} is a file. A player is saved as a folder.")
    visible = any(not inner.name.startswith(".") for inner in folder.glob("*"))
    if visible and not (folder / PLAYER).is_file():
        raise InputError(f"{folder} holds files that are not a player's. Name a new folder.")
    # With the steps first, a stop in between leaves the earlier theory, which suits them too.
    body = saved.model_dump(mode="json", exclude_defaults=True)
    write_document(folder / PLAYER, "player", VERSION, body)
    if theory is not None:
        theory.save(folder / THEORY)


def find_player(path: Folder) -> Path | None:
    """The folder of the saved player at a path, which may be that of a run, if there is one."""
    folder = Path(path).expanduser()
    # Unlike `Path.is_file`, this takes a name of any length, such as a class with its arguments.
    places = (place for place in (folder, folder / IN_A_RUN) if isfile(place / PLAYER))  # noqa: PTH113
    return next(places, None)


def read_player(path: Folder) -> tuple[SavedPlayer, Theory | None]:
    """What `write_player` wrote."""
    folder = Path(path).expanduser()
    try:
        saved = SavedPlayer.model_validate(read_document(folder / PLAYER, "player", VERSION))
    except ValidationError as error:
        fault: Any = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise InputError(f"{folder / PLAYER} is damaged at {place}: {fault['msg']}.") from None
    return saved, read_theory(folder / THEORY) if saved.has_theory else None


def read_theory(path: Path) -> Theory:
    """`Theory.load`, whose faults here are an `InputError`."""
    try:
        return Theory.load(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(str(error)) from error
