"""Put a screen before the user, in a window or in the terminal."""

import os
from collections.abc import Callable
from contextlib import closing

from ...envs.errors import InputError
from .screen import Screen


def silence_pygame() -> None:
    """Keep pygame from printing its banner. This must come before its first import."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")


def show(build: Callable[[], Screen], terminal: bool) -> None:
    """Run a screen until the user quits. It is built only if there is somewhere to show it."""
    if terminal:
        from .terminal import Terminal as Frontend
        from .terminal import require_terminal as require
    else:
        silence_pygame()
        from .window import PygameWindow as Frontend
        from .window import require_display as require
    require()
    with closing(build()) as screen:
        Frontend(screen).run()
    if failure := screen.failure():
        raise InputError(failure)
