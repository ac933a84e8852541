"""The VGDL games of Tsividis and others (2021), run by their own engine from the user's checkout.

VGDL, the Video Game Description Language, gives a game as a text of rules and a map for each level.
"""

import importlib
import os
import random
import sys
import warnings
from collections.abc import Generator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from .errors import InputError, require_extra, unknown_name
from .options import known_options

ORIGIN = (
    "The VGDL games and their engine are those of Tsividis and others (2021). Clone the branch "
    "rl-ddqn-reproduce of https://github.com/botcs/RC_RL, and set VGDL to that folder."
)
KEYS = {
    "wait": "K_UNKNOWN",
    "right": "K_RIGHT",
    "left": "K_LEFT",
    "up": "K_UP",
    "down": "K_DOWN",
    "space": "K_SPACE",
}
"""Each action, with pygame's name for its key."""
GAMES_FOLDER = "all_games"
FIRST_MAP = "_lvl0.txt"
MOST_COLOURS = 63
MOST_BYTES = 2**20


class LevelTexts(NamedTuple):
    """A level as the engine reads it."""

    rules: str
    map: str

    @property
    def rows(self) -> list[str]:
        return [row for row in self.map.split("\n") if row]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])


def find_checkout(checkout: str | Path | None = None) -> Path:
    """The folder that holds the engine: `checkout`, or else the one that $VGDL names."""
    if not (named := checkout or os.environ.get("VGDL")):
        raise InputError(f"The environment variable VGDL is not set. {ORIGIN}")
    folder = Path(named).expanduser().resolve()
    if not (folder / "vgdl" / "rlenvironmentnonstatic.py").is_file():
        raise InputError(f"{folder} holds no VGDL engine. {ORIGIN}")
    require_extra("vgdl", "termcolor")
    return folder


def games_in(folder: Path) -> list[str]:
    """The names of the games that have a first level in a folder."""
    return sorted(path.name.removesuffix(FIRST_MAP) for path in folder.glob(f"*{FIRST_MAP}"))


def read_levels(game: str, folder: Path) -> list[LevelTexts]:
    """Read a game's levels.

    Level N is the map `GAME_lvlN.txt`, under the rules `GAME_desc_N.txt` or else `GAME.txt`.
    """
    if game not in (games := games_in(folder)):
        raise unknown_name("VGDL game", game, games)
    levels: list[LevelTexts] = []
    while (map_file := folder / f"{game}_lvl{len(levels)}.txt").is_file():
        own = folder / f"{game}_desc_{len(levels)}.txt"
        rules_file = own if own.is_file() else folder / f"{game}.txt"
        levels.append(level := LevelTexts(_read(rules_file), _read(map_file)))
        if len(set(map(len, level.rows))) != 1:
            raise InputError(f"{map_file} needs rows of one length. A space is an empty cell.")
    return levels


class VGDLEnv(gymnasium.Env[NDArray[np.int16], SupportsIndex]):
    """A VGDL game. An episode is a level, and with `advance` a win moves on to the next one.

    The observation is (rows, columns, 2), padded with 0 to the largest level. It holds the colours
    of a cell's top sprite and of the one below, numbered from 1 as they are first seen. A sprite
    between cells is rounded to the nearest, and what the avatar holds or faces is hidden. The
    reward is 1 for a win, -1 for a loss, and otherwise the change in the game's score.

    The game's files lie in `games_dir`, by default the checkout's `all_games`. The engine evaluates
    parts of the rules as Python. An episode is cut after `limit` steps.
    """

    action_names = tuple(KEYS)
    channel_names = ("top", "below")
    channels_first = False

    def __init__(
        self,
        game: str = "zelda",
        level: int = 0,
        advance: bool = True,
        limit: int = 2000,
        checkout: str | Path | None = None,
        games_dir: str | Path | None = None,
    ) -> None:
        folder = find_checkout(checkout)
        self.game, self.advance, self.limit = game, advance, limit
        self._levels = read_levels(game, Path(games_dir or folder / GAMES_FOLDER).expanduser())
        self.level_shapes = [level.shape for level in self._levels]
        self.level = self._checked(level)
        self._engine, self._playing = _engine_module(folder), None
        self._colours: dict[tuple[int, ...], int] = {}
        height, width = np.max(self.level_shapes, axis=0).tolist()
        self._shape = height, width, len(self.channel_names)
        self.observation_space = gymnasium.spaces.Box(0, MOST_COLOURS, self._shape, np.int16)
        self.action_space = gymnasium.spaces.Discrete(len(KEYS))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int16], dict[str, Any]]:
        super().reset(seed=seed)
        self.level = self._checked(known_options(options, "level").get("level", self.level))
        draw = int(self.np_random.integers(2**31))
        self._chance = random.Random(draw).getstate(), np.random.RandomState(draw).get_state()
        self._steps = 0
        with self._in_engine():
            self._playing = self._engine.createRLInputGameFromStrings(*self._levels[self.level])
            self._playing.softReset()
        return self._grid(self._playing._game), {"level": self.level}

    def step(
        self, action: SupportsIndex
    ) -> tuple[NDArray[np.int16], float, bool, bool, dict[str, Any]]:
        if self._playing is None:
            raise ResetNeeded("Call reset() first.")
        if not self.action_space.contains(action):
            raise InputError(
                f"An action must be one integer from 0 to {len(KEYS) - 1}, not {action!r}."
            )
        with self._in_engine():
            reply = self._playing.step(getattr(self._engine.pygame, [*KEYS.values()][action]))
        self._steps += 1
        ended = bool(reply["ended"])
        info = {"level": self.level, "is_success": ended and bool(reply["win"])}
        if info["is_success"] and self.advance:
            self.level = (self.level + 1) % len(self._levels)
        cut = self._steps >= self.limit and not ended
        return self._grid(self._playing._game), float(reply["reward"]), ended, cut, info

    def _checked(self, level: int) -> int:
        if level not in range(count := len(self._levels)):
            raise InputError(f"{self.game} has the levels 0 to {count - 1}, and not {level!r}.")
        return level

    @contextmanager
    def _in_engine(self) -> Generator[None]:
        """Hide the engine's printing, and its use of the global random generators."""
        callers = _swap_generators(self._chance)
        try:
            with redirect_stdout(StringIO()):
                yield
        except Exception as error:
            fault = f"{type(error).__name__}: {error}"
            raise InputError(
                f"VGDL cannot run level {self.level} of {self.game}: {fault}"
            ) from error
        finally:
            self._chance = _swap_generators(callers)

    def _grid(self, game: Any) -> NDArray[np.int16]:
        grid = np.zeros(self._shape, np.int16)
        dead, size = set(game.kill_list), game.block_size
        for sprite in game:
            row, column = int(sprite.rect.top / size + 0.5), int(sprite.rect.left / size + 0.5)
            if sprite not in dead and 0 <= row < game.height and 0 <= column < game.width:
                colour = self._colours.setdefault(tuple(sprite.color), len(self._colours) + 1)
                grid[row, column] = colour, grid[row, column, 0]
        return grid


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is over {MOST_BYTES // 2**20} MB, which is the limit.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def _swap_generators(states: tuple[Any, Any]) -> tuple[Any, Any]:
    """Set the states of Python's and NumPy's global generators, and return those that they had."""
    before = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.setstate(states[0])
    np.random.set_state(states[1])  # noqa: NPY002
    return before


@cache
def _engine_module(checkout: Path) -> Any:
    """Import the engine. It asks for IPython, which it uses only for debugging."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    stand_in: Any = ModuleType("IPython")
    stand_in.embed = None
    sys.modules.setdefault("IPython", stand_in)
    sys.path.insert(0, str(checkout))
    try:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            return importlib.import_module("vgdl.rlenvironmentnonstatic")
    except Exception as error:
        fault = f"{type(error).__name__}: {error}"
        raise InputError(f"Cannot load the VGDL engine in {checkout}: {fault}. {ORIGIN}") from error
    finally:
        sys.path.remove(str(checkout))
        if sys.modules["IPython"] is stand_in:
            del sys.modules["IPython"]
