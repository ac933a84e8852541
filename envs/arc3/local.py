"""Play a game on this machine, on the engine itself.

The toolkit's wrapper is passed by, since it hides exceptions and its import has side effects.
"""

import inspect
from typing import Any, cast

import numpy as np
from arcengine import ARCBaseGame, FrameDataRaw

from ..errors import InputError
from .actions import RESET, Action, describe
from .catalog import ArcGame, GameError, fitting_baseline
from .engine import engine_input, step_of
from .steps import Frame, Step


class LocalSession:
    """A game that runs in this process.

    It must be given only available actions, on a board that is in play.
    """

    scorecard = None

    def __init__(self, game: ArcGame) -> None:
        self.game = game
        self._class = game.load()
        self._engine: ARCBaseGame | None = None
        self._start: tuple[int, int] | None = None
        self._history: list[Action] = []
        self._board: Frame | None = None

    @property
    def game_id(self) -> str:
        return self.game.id

    def human_actions(self, levels: int) -> tuple[int, ...] | None:
        return fitting_baseline(self.game.baseline, levels)

    def start(self, seed: int, level: int) -> Step:
        """Build the game afresh, which is the only way in which a seed reaches it."""
        takes_seed = "seed" in inspect.signature(self._class).parameters
        arguments: dict[str, Any] = {"levels": self.game.levels} if self.game.levels else {}
        try:
            engine = cast(Any, self._class)(**arguments, **{"seed": seed} if takes_seed else {})
        except Exception as error:
            raise self._failure("being built", error) from error
        if level >= (levels := len(engine._levels)):
            raise InputError(f"{self.game_id} has levels 0 to {levels - 1}, and no level {level}.")
        self._engine, self._start, self._history = engine, (seed, level), []
        first = self._perform(RESET, full_reset=True)
        if level == 0:
            return first
        try:
            engine.set_level(level)
        except Exception as error:
            raise self._failure(f"starting level {level}", error) from error
        engine._score = level
        self._keep_progress()
        first = self._perform(RESET, full_reset=True)
        if engine.level_index != level:
            self._board = None
            raise InputError(
                f"{self.game_id} cannot start on level {level}: it handles RESET itself, and goes "
                f"to level {engine.level_index}."
            )
        return first

    def require_known_state(self) -> None:
        if self._board is None:
            raise GameError(
                f"The state of {self.game_id} is unknown after a failure. Call reset()."
            )

    def act(self, action: Action) -> Step:
        if action == RESET:
            self._keep_progress()
        self._history.append(action)
        return self._perform(action)

    def close(self) -> None:
        """Do nothing, since a local game holds nothing open."""

    def _keep_progress(self) -> None:
        # The engine restarts the whole game on RESET if it has counted no action in this level.
        assert self._engine is not None
        self._engine._action_count = max(self._engine._action_count, 1)

    def _perform(self, action: Action, full_reset: bool = False) -> Step:
        assert self._engine is not None
        self._board = None
        try:
            reply = cast(FrameDataRaw, self._engine.perform_action(engine_input(action), raw=True))
            step = step_of(self.game.id, action, reply, full_reset)
        except Exception as error:
            raise self._failure(f"taking {describe(action)}", error) from error
        self._board = step.frame
        return step

    def _failure(self, doing: str, error: Exception) -> GameError:
        return GameError(
            f"The game {self.game_id} failed on {doing}: {type(error).__name__}: {error}"
        )

    def __getstate__(self) -> dict[str, Any]:
        # A game's objects do not pickle faithfully (bp35 and lf52 go astray), so it is replayed.
        return {name: vars(self)[name] for name in ("game", "_start", "_history", "_board")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__init__(state["game"])
        if state["_board"] is None:
            return
        step = self.start(*state["_start"])
        for action in state["_history"]:
            step = self.act(action)
        if not np.array_equal(step.frame, state["_board"]):
            raise GameError(
                f"The game {self.game_id} cannot be unpickled: the same seed and actions gave "
                "another board. All of its randomness must come from its seed."
            )
