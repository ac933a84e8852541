"""The two ways in which hot loops are compiled. Compiling is most of a first run's time.

numba's cache does not notice an edit to a function that another file's kernel calls. After one,
delete the `*.nbi` files under this package.
"""

from collections.abc import Callable
from typing import cast

from numba import njit


def kernel[F: Callable[..., object]](function: F) -> F:
    """A loop that Python calls. It is cached on disk, and lets other threads run."""
    return cast(F, njit(cache=True, nogil=True, no_cfunc_wrapper=True)(function))


def inner[F: Callable[..., object]](function: F) -> F:
    """A function that only kernels call, and that therefore needs no bridge from Python."""
    return cast(F, njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)(function))
