"""Finds the source of episodes that an environment's or a command's settings name."""

from pathlib import Path

from ..errors import InputError
from .episodes import Source
from .library_files import load_library
from .real import load_real_rules

DEFAULT_LIBRARY = "a"


def load_source(
    library: str | Path | Source | None = None,
    tasks: str | Path | None = None,
    families: int | None = None,
) -> Source:
    """Load a library, as `load_library` does, or with `tasks` real rules instead.

    `tasks` is ARC task files or RE-ARC. `families` keeps that many of RE-ARC's training families.
    """
    if not isinstance(tasks, str | Path | None):
        raise InputError(f"The tasks must be one name or path, not a {type(tasks).__name__}.")
    if tasks is not None:
        if library not in (None, DEFAULT_LIBRARY):
            raise InputError("Give a library or tasks, not both.")
        return load_real_rules(tasks, families)
    if families is not None:
        raise InputError("The setting families applies only to RE-ARC. Give its path as the tasks.")
    return library if isinstance(library, Source) else load_library(library or DEFAULT_LIBRARY)
