"""The ways in which hot code is compiled. Compiling is most of a first run's time.

Compiled code works in records that Python hands it, and allocates nothing.
"""

import os
import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

from numba import njit
from numba.extending import register_jitable

_CONSTANTS = {"grids.py", "settings.py", "words.py", "counts.py"}
"""Files with no inner function whose constants are compiled in."""
_CALLERS = {"planning", "imagining"}
"""Folders whose code calls that of the others, and is not called by it."""

_UNCACHED = (
    "RuleGym cannot keep its compiled code, so every run compiles it again. "
    "To keep it, set NUMBA_CACHE_DIR to a folder that you can write to."
)
_BARE: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_CALLABLE: dict[str, Any] = {"nogil": True, "no_cfunc_wrapper": True}
_KERNEL: dict[str, Any] = _CALLABLE | _BARE
_INNER: dict[str, Any] = {"no_cfunc_wrapper": True, **_BARE}


@cache
def _edition(folder: str) -> int:
    """A digest of the shared code that a folder's may call. numba's cache notices edits only to a
    function's own file, so each cached name carries this."""
    shared = (
        source
        for path in sorted(Path(__file__).parent.rglob("*.py"))
        if path.parent.name == folder or path.parent.name not in _CALLERS
        if b"@inner" in (source := path.read_bytes()) or path.name in _CONSTANTS
    )
    return zlib.crc32(b"".join(shared))


def _cached(compiler: Any, function: Callable[..., object], **options: Any) -> Any:
    """Compile a function, and keep the result on disk if any folder can be written."""
    edition = _edition(min(_CALLERS.intersection(function.__module__.split(".")), default=""))
    function.__qualname__ = f"{function.__name__}_{edition:08x}"
    try:
        return compiler(cache=True, **options)(function)
    except RuntimeError as error:
        if "no locator available" not in str(error):
            raise
    # The environment tells `envs.caching`, and any child process, that this has been said.
    if "RULEGYM_UNCACHED" not in os.environ:
        os.environ["RULEGYM_UNCACHED"] = "1"
        print(_UNCACHED, file=sys.stderr)
    return compiler(**options)(function)


def kernel[F: Callable[..., object]](function: F) -> F:
    """A loop that Python calls. It is cached on disk, and lets other threads run."""
    return cast(F, _cached(njit, function, **_KERNEL))


def inner[F: Callable[..., object]](function: F) -> F:
    """A function that compiled code calls. To Python it stays what it is."""
    return cast(F, register_jitable(**_INNER)(function))


def allocating[F: Callable[..., object]](function: F) -> F:
    """A kernel that makes arrays of its own, and pays for counting references to them."""
    return cast(F, _cached(njit, function, **_CALLABLE))


def unchecked(function: Any, arguments: tuple[Any, ...]) -> Any:
    """A kernel for arguments whose types are exactly those of some given ones. It does not check
    them, since that can take longer than the kernel does."""
    if not hasattr(function, "compile"):
        return function  # Compiling is switched off.
    return function.compile(tuple(map(function.typeof_pyval, arguments)))
