"""The processor's own instruction for counting bits, which numba does not offer."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.extending import intrinsic


@intrinsic
def _count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, given: builder.ctpop(given[0])


count_bits = cast(Callable[[np.uint64], int], _count_bits)
