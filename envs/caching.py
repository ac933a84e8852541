"""Compiling with numba's cache on disk, or without it where no folder can be written.

`worldmodel.compiled` does the same for the world model. Both run at import, and neither of the two
parts may import the other.
"""

import os
import sys
from collections.abc import Callable
from typing import Any

_UNCACHED = (
    "RuleGym cannot keep its compiled code, so every run compiles it again. "
    "To keep it, set NUMBA_CACHE_DIR to a folder that you can write to."
)


def cached(compiler: Any, *signature: Any, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return the decorator `njit` or `cfunc` with these arguments, and with a cache if possible."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return compiler(*signature, cache=True, **options)(function)
        except RuntimeError as error:
            if "no locator available" not in str(error):
                raise
        # The environment tells `worldmodel.compiled`, and child processes, that this has been said.
        if "RULEGYM_UNCACHED" not in os.environ:
            os.environ["RULEGYM_UNCACHED"] = "1"
            print(_UNCACHED, file=sys.stderr)
        return compiler(*signature, **options)(function)

    return decorate
