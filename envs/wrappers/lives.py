"""Give each level a few lives and a little time, and then go on to the next, won or not."""

import math
import time
from collections.abc import Callable
from typing import Any, SupportsFloat, SupportsIndex, cast

import gymnasium

from ..arc3.actions import RESET, decode
from ..arc3.environment import ArcAgi3Env
from ..arc3.steps import Frame, GameState
from ..errors import InputError
from ..outcomes import EpisodeOutcome
from .actions import require_plain_game

type Reply = tuple[Frame, SupportsFloat, bool, bool, dict[str, Any]]


class LimitLives(
    gymnasium.Wrapper[Frame, SupportsIndex, Frame, SupportsIndex],
    gymnasium.utils.RecordConstructorArgs,
):
    """A wrapper that makes a local `ArcAgi3-v0` go on from a level that is not won in time.

    That is after `lives` tries, or after `seconds` of CPU time.

    A game over or a RESET ends a life. An action that comes too late is not carried out. In
    `info`, `levels_completed` and `levels_won` count only wins, `lives` counts those left with
    the present one, and `outcome` says how a level has just ended. The episode terminates with the
    last level. `clock` reads the CPU time.
    """

    def __init__(
        self,
        env: gymnasium.Env[Frame, Any],
        lives: int = 1,
        seconds: float | None = None,
        clock: Callable[[], float] = time.process_time,
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(
            self, lives=lives, seconds=seconds, clock=clock
        )
        super().__init__(env)
        require_plain_game(self)
        if lives < 1 or (seconds is not None and not seconds > 0):
            raise InputError(
                f"A level needs at least 1 life and more than 0 seconds, not {lives} and {seconds}."
            )
        self.lives, self.seconds, self._clock = lives, seconds or math.inf, clock
        self._game = cast(ArcAgi3Env, env.unwrapped)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Frame, dict[str, Any]]:
        frame, self._info = self.env.reset(seed=seed, options=options)
        self._wins = 0
        self._begin_level()
        return frame, self._told(None)

    def step(self, action: SupportsIndex) -> Reply:
        in_play = self._game.last_step.state is GameState.NOT_FINISHED
        self._lives_left -= in_play and decode(action) == RESET
        if self._lives_left < 1 or self._clock() > self._deadline:
            return self._move_on(EpisodeOutcome.TRUNCATED, ())
        frame, reward, terminated, truncated, self._info = self.env.step(action)
        if won := float(reward) > 0:
            self._wins += 1
            self._begin_level()
        self._lives_left -= self._info["state"] == GameState.GAME_OVER
        if self._lives_left < 1:
            return self._move_on(EpisodeOutcome.LOST, self._info.get("frames", ()))
        return frame, reward, terminated, truncated, self._told(EpisodeOutcome.WON if won else None)

    def _begin_level(self) -> None:
        self._lives_left, self._deadline = self.lives, self._clock() + self.seconds

    def _move_on(self, outcome: EpisodeOutcome, last_frames: tuple[Frame, ...]) -> Reply:
        step = self._game.last_step
        if (level := self._game.progress.levels + 1) >= step.win_levels:
            return step.frame.copy(), 0.0, True, False, self._told(outcome)
        frame, self._info = self.env.reset(seed=self._game.game_seed, options={"level": level})
        if "frames" in self._info:
            self._info["frames"] = (*last_frames, frame.copy())
        self._begin_level()
        return frame, 0.0, False, False, self._told(outcome)

    def _told(self, outcome: EpisodeOutcome | None) -> dict[str, Any]:
        wins = {"levels_completed": self._wins, "levels_won": self._wins}
        return self._info | wins | {"lives": self._lives_left, "outcome": outcome}
