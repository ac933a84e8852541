"""The games that can be played here: bundled, downloaded, in a folder, or a user's own class."""

import hashlib
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from arcengine import ARCBaseGame
from platformdirs import user_cache_path
from pydantic import BaseModel, Field, ValidationError

from ..errors import InputError, unknown_name
from ..loading import load
from ..storage import files_below, read_json
from . import games as bundled
from .games.sokoban import SokobanLevel, read_collection

type Folder = str | Path | None


class GameError(InputError):
    """A game could not be loaded or played. The message names the game and the cause."""


@dataclass(frozen=True)
class ArcGame:
    """A game that has been found. None of its code runs until `load` is called."""

    id: str
    """The full id, with the version if there is one, as results record it."""
    origin: Literal["bundled", "file", "class"]
    source: type[ARCBaseGame] | Path
    class_name: str = ""
    baseline: tuple[int, ...] = ()
    downloaded: float = 0
    fault: str | None = None
    """Why the game's metadata could not be read, if it could not."""
    levels: tuple[SokobanLevel, ...] = field(default=(), repr=False)
    """Sokoban levels, which `crates` plays in place of its own."""
    skipped: tuple[str, ...] = ()
    """The place of each Sokoban level that was left out, with the reason."""

    @property
    def name(self) -> str:
        return self.id.partition("-")[0]

    @property
    def has_solver(self) -> bool:
        """Whether RuleGym can find a shortest solution of each level, as in generated games."""
        return self.origin == "bundled" and not self.levels

    def with_levels(self, path: Folder) -> "ArcGame":
        """Return the game with the Sokoban levels of a file or a folder, if one is given."""
        if path is None:
            return self
        if self.source is not bundled.Crates:
            raise InputError(f"Only the game crates plays levels from a file, and not {self.id}.")
        levels, skipped = read_collection(path)
        return replace(self, levels=levels, skipped=skipped)

    def load(self) -> type[ARCBaseGame]:
        """The game's class. For a game in a folder, this executes its Python file."""
        if self.fault is not None:
            raise GameError(f"Cannot load the game {self.id}: {self.fault}")
        if not isinstance(self.source, Path):
            return self.source
        try:
            found = getattr(_execute(self.source), self.class_name, None)
        except Exception as error:
            raise GameError(
                f"Cannot load the game {self.id} from {self.source}: "
                f"{type(error).__name__}: {error}"
            ) from error
        return _game_class(found, f"{self.class_name} in {self.source}")


class _Metadata(BaseModel):
    game_id: str = Field(min_length=1)
    class_name: str | None = None
    baseline_actions: list[int] | None = None
    date_downloaded: datetime | None = None


def fitting_baseline(baseline: Sequence[int], levels: int) -> tuple[int, ...] | None:
    """Return a person's actions on each level, unless the list does not fit the levels.

    Such a list is only a placeholder.
    """
    fits = len(baseline) == levels and all(count > 0 for count in baseline)
    return tuple(baseline) if fits else None


def cache_folder() -> Path:
    """Where `rulegym games --download` puts the public games."""
    return user_cache_path("rulegym") / "games"


def bundled_games() -> list[ArcGame]:
    return [ArcGame(name, "bundled", game) for name, game in bundled.BUNDLED.items()]


def scan(folder: Path) -> list[ArcGame]:
    """Find every version of every game in a folder, sorted by name and then oldest first."""
    found = (_read(file) for file in files_below(folder) if file.name == "metadata.json")
    return sorted(found, key=lambda game: (game.name, game.downloaded))


def games_on_disk(games_dir: Folder = None) -> list[ArcGame]:
    """List the games in a folder, which must hold some, or else those in the user's cache."""
    if games_dir is None:
        return scan(cache_folder())
    if not (folder := Path(games_dir).expanduser()).is_dir():
        raise InputError(f"There is no folder of games {folder}.")
    if not (found := scan(folder)):
        raise InputError(
            f"{folder} holds no games. Each is <name>/<version>/<name>.py beside a metadata.json."
        )
    return found


def find_game(name: str | type[ARCBaseGame] | None = None, games_dir: Folder = None) -> ArcGame:
    """Find a game by its name or full id, or a user's class, as itself or as `module:Class`.

    A bare name means the newest download. Names are sought in `games_dir`, or else in the user's
    cache, and then among the bundled games.
    """
    if name is None:
        return _default_game(games_dir)
    if not isinstance(name, str):
        return ArcGame(_game_class(name, repr(name)).__name__, "class", name)
    if ":" in name:
        return ArcGame(name, "class", _game_class(load(name), name))
    on_disk = games_on_disk(games_dir)
    candidates = bundled_games() + on_disk
    known = {game.name: game for game in candidates} | {game.id: game for game in candidates}
    for spelling in (name, name.strip().lower()):
        if spelling in known:
            return known[spelling]
    error = unknown_name("game", name, known if "-" in name else {g.name for g in candidates})
    if not on_disk:
        raise InputError(f"{error} For the public games, run `rulegym games --download` first.")
    raise error


def select_games(
    names: Iterable[str] = (), games_dir: Folder = None, levels: Folder = None
) -> list[ArcGame]:
    """Find the named games.

    With no names, take the newest of each in `games_dir`, or else the bundled games.

    `levels` are for `crates`, which need not be named then.
    """
    names = [*names] or ([] if levels is None else [bundled.Crates.name])
    if named := [find_game(name, games_dir).with_levels(levels) for name in names]:
        return list({game.id: game for game in named}.values())
    if games_dir is None:
        return bundled_games()
    return list({game.name: game for game in games_on_disk(games_dir)}.values())


def _default_game(games_dir: Folder) -> ArcGame:
    if games_dir is None:
        return next(game for game in bundled_games() if game.id == bundled.DEFAULT_GAME)
    first, *others = select_games((), games_dir)
    if others:
        raise InputError(f"{games_dir} holds several games. Name one, such as {first.name}.")
    return first


def _read(path: Path) -> ArcGame:
    """Read a game's metadata.

    A game whose metadata is broken is still listed, so that it fails alone and by its name.
    """
    try:
        metadata = _Metadata.model_validate(read_json(path))
    except InputError as error:
        return _broken(path, str(error))
    except ValidationError as error:
        first = error.errors()[0]
        return _broken(path, f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}.")
    name = metadata.game_id.partition("-")[0]
    # The toolkit takes the class's name from the id's first four characters.
    guesses = [stem[:1].upper() + stem[1:] for stem in (metadata.game_id[:4], name)]
    class_names = [metadata.class_name] if metadata.class_name else guesses
    files = {
        path.with_name(f"{stem}.py"): class_name
        for class_name in class_names
        for stem in (class_name.lower(), class_name, name)
        if Path(stem).name == stem
    }
    if not (source := next((file for file in files if file.is_file()), None)):
        return _broken(path, f"{path.parent} has no {name}.py.", metadata.game_id)
    downloaded = metadata.date_downloaded.timestamp() if metadata.date_downloaded else 0
    baseline = tuple(metadata.baseline_actions or ())
    return ArcGame(metadata.game_id, "file", source.resolve(), files[source], baseline, downloaded)


def _broken(path: Path, fault: str, game_id: str | None = None) -> ArcGame:
    folder = path.resolve().parent
    return ArcGame(game_id or f"{folder.parent.name}-{folder.name}", "file", path, fault=fault)


def _execute(path: Path) -> ModuleType:
    """Run a file once, as a module that any process names alike, so that its objects pickle."""
    source = path.read_bytes()
    name = f"rulegym_game_{hashlib.sha256(source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _game_class(found: Any, place: str) -> type[ARCBaseGame]:
    if not (isinstance(found, type) and issubclass(found, ARCBaseGame)):
        raise GameError(f"{place} is not a subclass of arcengine.ARCBaseGame.")
    return found
