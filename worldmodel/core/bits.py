"""The processor's own instructions for counting bits, which numba does not offer."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.extending import intrinsic


@intrinsic
def _count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, given: builder.ctpop(given[0])


@intrinsic
def _highest_bit(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        zeros = builder.ctlz(given[0], context.get_constant(types.boolean, False))
        return builder.sub(context.get_constant(types.int64, 63), zeros)

    return types.int64(types.uint64), generate


count_bits = cast(Callable[[np.uint64], int], _count_bits)
highest_bit = cast(Callable[[np.uint64], int], _highest_bit)
