"""The clock behind every `cpu_seconds`: CPU time, without the time that numba takes to compile.

A first run on a machine compiles for a minute, and a later one loads the result from numba's
cache. Neither says anything about the agent that is timed.
"""

import time
from functools import cache


class _Compiling:
    """Adds up the CPU time in which numba holds its compiler lock, which it may take again."""

    def __init__(self) -> None:
        self.seconds, self.depth, self.since = 0.0, 0, 0.0

    def on_start(self, event: object) -> None:
        if not self.depth:
            self.since = time.process_time()
        self.depth += 1

    def on_end(self, event: object) -> None:
        # A lock that was taken before the first reading ends with no start.
        if self.depth == 1:
            self.seconds += time.process_time() - self.since
        self.depth = max(self.depth - 1, 0)


@cache
def _compiling() -> _Compiling:
    """Listen to numba from the first reading on. A command that times nothing never imports it."""
    from numba.core import event

    class CompileListener(_Compiling, event.Listener):
        pass

    listener = CompileListener()
    event.register("numba:compiler_lock", listener)
    return listener


def cpu_time() -> float:
    """This process's CPU seconds, on a clock that stops while numba compiles or loads code.

    As with `time.process_time`, only the difference between two readings has a meaning.
    """
    compiling = _compiling()
    return (compiling.since if compiling.depth else time.process_time()) - compiling.seconds
