"""Slow work, done in order and off the thread that draws."""

import queue
import threading
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from ...envs.errors import InputError


class Worker:
    """Runs jobs one at a time. Their results are handed over by `deliver`, on the caller's thread.

    Unlike an executor's, its thread is a daemon: an agent that is stuck cannot prevent quitting.
    """

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]
        self._jobs = queue.SimpleQueue()
        self._awaited: deque[tuple[Future[Any], Callable[[Any], object]]] = deque()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def backlog(self) -> int:
        """How many jobs have not been delivered."""
        return len(self._awaited)

    def submit[Result](self, job: Callable[[], Result], then: Callable[[Result], object]) -> None:
        future: Future[Result] = Future()
        self._awaited.append((future, then))
        self._jobs.put((job, future))

    def deliver(self, wait: bool = False) -> None:
        """Hand over the results that are ready, or all of them. A job's error is raised here."""
        while self._awaited and (wait or self._awaited[0][0].done()):
            future, then = self._awaited.popleft()
            then(future.result())

    def close(self) -> None:
        """Drop the jobs that have not begun, and give the one that has a moment to end."""
        for future, _ in self._awaited:
            future.cancel()
        self._awaited.clear()
        self._jobs.put(None)
        self._thread.join(timeout=1)

    def _work(self) -> None:
        for job, future in iter(self._jobs.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except BaseException as error:
                    future.set_exception(error)


def describe_failure(who: str, error: Exception) -> str:
    """One line on an error in a user's model or agent, with the place where it was raised."""
    if isinstance(error, InputError):
        return f"{who} failed: {error}"
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(place.filename).name}, line {place.lineno}"
    return f"{who} failed: {type(error).__name__}: {error} ({where})"
