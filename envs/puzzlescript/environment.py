"""`RuleGym/PuzzleScript-v0`: any PuzzleScript game as a Gymnasium environment."""

from functools import partial
from numbers import Integral, Real
from pathlib import Path
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError, check_render_mode
from ..options import known_options
from ..window import RenderWindow
from .engine import MOST_TICKS, EngineReply, ScriptEngine, as_text, find_engine
from .files import DEFAULT_GAME, find_game, read_game
from .game import NOTHING, Grid, PlayableLevel

ACTION_NAMES = ("up", "left", "down", "right", "action", "restart")
ACTION_KEY, RESTART = 4, 5
SEEDS = 2**31
PICTURE_SIDE = 512
"""The side in pixels up to which a rendering is enlarged, by a whole factor."""


class PuzzleScriptEnv(gymnasium.Env[Grid, SupportsIndex]):
    """One PuzzleScript game. An episode is one level, and winning it pays 1.

    The observation is (rows, columns, collision layers). It holds each object's number in its
    layer, or 0 for nothing, and is padded with 0 to the size of the largest level. The actions
    are up, left, down, right, the action key and restart. A restart, by that action or by a
    rule, ends the episode as a loss.

    Args:
        game: A file, or the name of one of the engine's demos or of a game in the folder
            $PUZZLESCRIPT_GAMES.
        engine: A clone of increpare/PuzzleScript. By default it is $PUZZLESCRIPT.
        level: The level to start on, counted from 0. Messages are not levels.
        advance: After a win, let `reset` start the next level. The first follows the last.
        limit: The actions after which an episode is truncated, or None for no limit.
        seconds: How long compiling, or one turn, may take.
        levels: Keep only this many levels, from the first on.
        must_settle: Raise `InputError` at a turn that never comes to rest. With False, play goes
            on from the board as it stands when the turn is cut short.
    """

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 10}  # noqa: RUF012
    action_names = ACTION_NAMES
    channels_first = False

    def __init__(
        self,
        game: str | Path = DEFAULT_GAME,
        engine: str | Path | None = None,
        level: int = 0,
        advance: bool = True,
        limit: int | None = 300,
        seconds: float = 20,
        levels: int | None = None,
        must_settle: bool = True,
        render_mode: str | None = None,
    ) -> None:
        check_render_mode(render_mode, self.metadata["render_modes"])
        _check_limits(seconds, limit=limit, levels=levels)
        clone = find_engine(engine)
        path = find_game(game, clone)
        self.name = path.stem
        self._new_engine = partial(ScriptEngine, clone, read_game(path), path.name, seconds)
        self._engine: ScriptEngine | None = self._new_engine()
        self.game = self._engine.game
        self.levels = list(self.game.levels[:levels])
        self.level = self._checked_level(level)
        """The level that the next `reset` starts."""
        self.advance, self.limit, self.must_settle = advance, limit, must_settle
        self.render_mode = render_mode

        layers = self.game.layers
        self.level_shapes = [(each.rows, each.columns) for each in self.levels]
        self.channel_names = tuple(f"layer {number}" for number in range(len(layers)))
        self.value_names = tuple(
            dict(enumerate([NOTHING, *(thing.name for thing in layer)])) for layer in layers
        )
        self._shape = (*np.max(self.level_shapes, axis=0).tolist(), len(layers))
        most = max(map(len, layers))
        self.observation_space = gymnasium.spaces.Box(0, most, self._shape, np.int16)
        self.action_space = gymnasium.spaces.Discrete(len(ACTION_NAMES))

        self._start: tuple[PlayableLevel, int] | None = None
        """The episode's level and seed. With `_keys`, they bring a new engine up to date."""
        self._keys: list[int] = []
        self._steps = 0
        self._grid: Grid = np.zeros(self._shape, np.int16)
        self._window = RenderWindow(self.name, self.metadata["render_fps"])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_engine": None}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Grid, dict[str, Any]]:
        """Start a level. The option `level` chooses it, and play goes on from there."""
        self.level = self._checked_level(known_options(options, "level").get("level", self.level))
        super().reset(seed=seed)
        self._start, self._keys, self._steps = None, [], 0
        start = self.levels[self.level], int(self.np_random.integers(1, SEEDS))
        self._take(self._running_engine().start(*start), start[0])
        self._start = start
        return self._observe(), {"level": self.level}

    def step(self, action: SupportsIndex) -> tuple[Grid, float, bool, bool, dict[str, Any]]:
        """Press a key, and run the game until it comes to rest."""
        if self._start is None:
            raise ResetNeeded("Call reset() first.")
        if action not in self.action_space:
            raise InputError(
                f"An action must be a whole number from 0 to {RESTART}, not {action!r}."
            )
        key, (level, _) = int(action), self._start
        won, lost = False, key == RESTART
        if key < ACTION_KEY or (key == ACTION_KEY and self.game.takes_action):
            turn = self._running_engine().press(key)
            self._keys.append(key)
            self._take(turn, level)
            won, lost = turn.won, turn.lost
        number = self.levels.index(level)
        if won and self.advance:
            self.level = (number + 1) % len(self.levels)
        self._steps += 1
        ended = won or lost
        late = self.limit is not None and self._steps >= self.limit
        info = {"level": number, "is_success": won}
        return self._observe(), float(won), ended, late and not ended, info

    def draw_grid(self, grid: ArrayLike) -> NDArray[np.uint8]:
        """Draw any grid of this game, such as a predicted one, in its sprites of 5 by 5 pixels."""
        return self.game.draw(grid)

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        picture = self.draw_grid(self._grid)
        zoom = max(PICTURE_SIDE // max(picture.shape), 1)
        picture = picture.repeat(zoom, axis=0).repeat(zoom, axis=1)
        return self._window.show(picture) if self.render_mode == "human" else picture

    def close(self) -> None:
        self._window.close()
        if self._engine is not None:
            self._engine.close()

    def _running_engine(self) -> ScriptEngine:
        """Return the engine.

        After a copy, a fork or a failure, a new one replays the episode so far.
        """
        if self._engine is None or not self._engine.running:
            self._engine = self._new_engine()
            if self._start is not None:
                self._engine.start(*self._start)
            for key in self._keys:
                self._engine.press(key)
        return self._engine

    def _take(self, turn: EngineReply, level: PlayableLevel) -> None:
        """Keep the board that a turn left."""
        self._grid[:] = 0
        self._grid[: level.rows, : level.columns] = self.game.grid(turn.words, level)
        if self.must_settle and not turn.won and (turn.unsettled or turn.errors):
            cause = as_text(turn.errors) or f"Its rules still say `again` after {MOST_TICKS} ticks."
            raise InputError(
                f"{self.name} never settles on level {self.levels.index(level)}.\n{cause}\n"
                "To cut such turns short and play on, pass must_settle=False."
            )

    def _observe(self) -> Grid:
        if self.render_mode == "human":
            self.render()
        return self._grid.copy()

    def _checked_level(self, level: object) -> int:
        if not isinstance(level, Integral) or not 0 <= int(level) < len(self.levels):
            raise InputError(
                f"The levels of {self.name} run from 0 to {len(self.levels) - 1}, not {level!r}."
            )
        return int(level)


def _check_limits(seconds: object, **counts: object) -> None:
    if not (isinstance(seconds, Real) and float(seconds) > 0):
        raise InputError(f"`seconds` must be a number above 0, not {seconds!r}.")
    for name, count in counts.items():
        if count is not None and not (isinstance(count, Integral) and int(count) > 0):
            raise InputError(f"`{name}` must be a whole number above 0, or None, not {count!r}.")
