"""The two ways in which hot loops are compiled. Compiling is most of a first run's time.

numba's cache does not notice an edit to a function that another file's kernel calls. After one,
delete the `*.nbi` files under this package.
"""

from collections.abc import Callable
from typing import Any, cast

from numba import njit

_KERNEL: dict[str, Any] = {"cache": True, "nogil": True, "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel[F: Callable[..., object]](function: F) -> F:
    """A loop that Python calls. It is cached on disk, and lets other threads run."""
    return cast(F, njit(**_KERNEL)(function))


def inner[F: Callable[..., object]](function: F) -> F:
    """A function that only kernels call, and that therefore needs no bridge from Python."""
    return cast(F, njit(**_INNER)(function))
