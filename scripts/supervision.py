"""The checks around every command: its outputs are checked first, and a stop is explained.

Ctrl+C and SIGTERM both unwind a command as `KeyboardInterrupt`. The notes on that exception say
what was kept, and the command that goes on is the same one, with `--out` at the run's folder.
"""

import functools
import shlex
import signal
import sys
import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import typer

from ..eval.runs.tables import say
from .outputs import check_outputs

_arguments: ContextVar[Sequence[str]] = ContextVar("arguments", default=())


@contextmanager
def command_line(arguments: Sequence[str]) -> Generator[None]:
    """Remember the words that were typed, to repeat them after a stop."""
    token = _arguments.set(arguments)
    try:
        yield
    finally:
        _arguments.reset(token)


def supervised(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command so that after a signal it exits with the status that a shell would give it."""

    @functools.wraps(command)
    def run(**options: Any) -> None:
        check_outputs(options)
        received = signal.SIGINT

        def stop(number: int, _: Any) -> None:
            nonlocal received
            received = number
            raise KeyboardInterrupt

        before = signal.signal(signal.SIGTERM, stop)
        try:
            with _plain_warnings():
                command(**options)
        except KeyboardInterrupt as interrupt:
            say(_explain(interrupt, options), "yellow", stderr=True)
            raise typer.Exit(128 + received) from None
        finally:
            signal.signal(signal.SIGTERM, before)

    return run


@contextmanager
def _plain_warnings() -> Generator[None]:
    """Show RuleGym's own warnings as sentences, without the place in the code that gave them."""
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if category.__module__.startswith("rulegym."):
            say(str(message), "yellow", stderr=True)
        else:
            usual(message, category, *place, **more)

    with warnings.catch_warnings():
        warnings.showwarning = show
        yield


def _explain(interrupt: KeyboardInterrupt, options: dict[str, Any]) -> str:
    from ..eval.runs import Run, Stopped

    if not (notes := getattr(interrupt, "__notes__", ())):
        return "Stopped."
    words = list(_arguments.get() or sys.argv[1:])
    if isinstance(interrupt, Stopped):
        words = [word for word in words if word != "--overwrite"]
        if not options.get("resume"):
            words = _with_out(words, interrupt.folder)
        if options.get("json") and options.get("overwrite"):
            Run(interrupt.folder).save_header(overwrites=str(options["json"].resolve()))
    return f"Stopped. {' '.join(notes)}\nGo on with: {shlex.join(['rulegym', *words])}"


def _with_out(words: list[str], folder: Path) -> list[str]:
    pairs = zip(["", *words], words, strict=False)
    kept = [word for last, word in pairs if "--out" not in (last, word.partition("=")[0])]
    return [*kept, "--out", str(folder)]
