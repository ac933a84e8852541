"""The time limit on a game's own code, and how a grid world is held to it."""

import signal
import threading
from collections.abc import Generator
from contextlib import contextmanager
from typing import Annotated, Any, Self

import gymnasium
from pydantic import Field

from ...envs.arc3.catalog import GameError

STEP_SECONDS = 30.0
"""The time that a game's own code has for one action, which as a rule takes it milliseconds."""
StepSeconds = Annotated[float, Field(gt=0, le=86_400)]


class StalledError(GameError):
    """A game's code did not return in time. What it gave until then is sound."""

    @classmethod
    def after(cls, seconds: float, game_id: str, doing: str) -> Self:
        return cls(
            f"The game {game_id} was stopped after {seconds:g} seconds of {doing}. "
            "If it is only slow, raise --step-seconds."
        )


class _Alarm(BaseException):
    """The signal that time is up, which passes through an environment's `except Exception`."""


class StepTimeLimit(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Interrupts a `reset` or a `step` that takes longer than `seconds`.

    An environment's spaces and `info` need not pickle, so it stays in this process, and a signal
    stops it. That works only in the main thread, not on Windows, and not inside a call of C code.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], seconds: float, game_id: str) -> None:
        super().__init__(env)
        self._seconds, self._game_id = seconds, game_id

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        with self._limit("starting"):
            return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        with self._limit(f"taking action {action}"):
            return self.env.step(action)

    @contextmanager
    def _limit(self, doing: str) -> Generator[None]:
        if not _alarm_is_free():
            yield
            return
        handler = signal.signal(signal.SIGALRM, _ring)
        try:
            try:
                signal.setitimer(signal.ITIMER_REAL, self._seconds)
                yield
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
        except _Alarm:
            raise StalledError.after(self._seconds, self._game_id, doing) from None
        finally:
            signal.signal(signal.SIGALRM, handler)


def _alarm_is_free() -> bool:
    """Whether this thread can set the process's one timer without cancelling a caller's."""
    return (
        hasattr(signal, "setitimer")
        and threading.current_thread() is threading.main_thread()
        and not signal.getitimer(signal.ITIMER_REAL)[0]
    )


def _ring(*_: Any) -> None:
    raise _Alarm
