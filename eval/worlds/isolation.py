"""Play other people's games in a process of their own, which ends itself if a step never does."""

import faulthandler
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from ...envs.arc3.actions import Action, describe
from ...envs.arc3.catalog import ArcGame, GameError, fitting_baseline
from ...envs.arc3.environment import ArcAgi3Env, Session
from ...envs.arc3.local import LocalSession
from ...envs.arc3.steps import Step
from ...envs.errors import InputError
from .stalls import STEP_SECONDS, StalledError


class IsolatedEnv(ArcAgi3Env):
    """`ArcAgi3Env` in which loading the game, starting it and each action have a time limit."""

    def __init__(self, game: ArcGame, step_seconds: float = STEP_SECONDS, **options: Any) -> None:
        def open_session(game: ArcGame) -> Session:
            # The bundled games always return, and are spared the cost of a process.
            bundled = game.origin == "bundled"
            return LocalSession(game) if bundled else IsolatedSession(game, step_seconds)

        super().__init__(game, local_session=open_session, **options)


class IsolatedSession:
    """A `LocalSession` in a child process, which lives from `start` to `close`."""

    scorecard = None

    def __init__(self, game: ArcGame, step_seconds: float) -> None:
        self._game, self._step_seconds = game, step_seconds
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def game_id(self) -> str:
        return self._game.id

    def human_actions(self, levels: int) -> tuple[int, ...] | None:
        return fitting_baseline(self._game.baseline, levels)

    def start(self, seed: int, level: int) -> Step:
        if self._process is None:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(self._step_seconds)],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl+C is the parent's to handle.
            )
            self._ask("loading", "load", self._game)
        return self._ask("starting", "start", seed, level)

    def act(self, action: Action) -> Step:
        return self._ask(f"taking {describe(action)}", "act", action)

    def require_known_state(self) -> None:
        if self._process is None:
            raise GameError(f"The game {self.game_id} has no process any more. Call reset().")

    def close(self) -> None:
        if self._process is not None:
            process, self._process = self._process, None
            with suppress(BrokenPipeError), process:
                process.kill()

    def _ask(self, doing: str, method: str, *arguments: Any) -> Any:
        process, asked = self._process, time.monotonic()
        assert process and process.stdin and process.stdout
        try:
            _send(process.stdin, (method, arguments))
            reply = pickle.load(process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            status = process.wait()
            self.close()
            if time.monotonic() - asked >= self._step_seconds:
                raise StalledError.after(self._step_seconds, self.game_id, doing) from None
            raise GameError(
                f"The game {self.game_id} ended its process on {doing}, with status {status}."
            ) from None
        if isinstance(reply, InputError):
            raise reply
        return reply


def _send(pipe: IO[bytes], message: Any) -> None:
    pipe.write(pickle.dumps(message, protocol=5))  # This protocol keeps frames read-only.
    pipe.flush()


def _listen(pipe: IO[bytes], requests: SimpleQueue[Any]) -> None:
    """Pass requests on, and end the process with its parent, even in the middle of a step."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(1)


def _serve(step_seconds: float) -> None:
    # The game gets other standard streams, so that it may print.
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    session = None
    while True:
        method, arguments = requests.get()
        # This watchdog is a C thread, which neither a bare `except` nor a held GIL can stop.
        faulthandler.dump_traceback_later(step_seconds, exit=True, file=nowhere)
        try:
            if method == "load":
                session, reply = LocalSession(*arguments), None
            else:
                reply = getattr(session, method)(*arguments)
        except InputError as error:
            reply = error
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.flush()
        _send(replies, reply)


if __name__ == "__main__":
    _serve(float(sys.argv[1]))
