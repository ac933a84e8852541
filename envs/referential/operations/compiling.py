"""The few low-level pieces that let plain loops over grids compile quickly and run quickly."""

from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir
from numba import cfunc, njit, types
from numba.extending import intrinsic, register_jitable

from ...caching import cached
from ..grids import Grid

type Result = tuple[int, int, int]
"""The output's height and width, and 1 if the operation had to break a tie."""
type Kernel = Callable[[Grid, Grid, int, int], Result]
"""A kernel, which reads a grid and writes its output at the top left of a larger buffer.

It takes two further arguments.
"""

_VIEW = types.Array(types.uint8, 2, "A")
_RESULT = types.UniTuple(types.int64, 3)
_ARGUMENTS = (_VIEW, _VIEW, types.int64, types.int64)
KERNEL = _RESULT(*_ARGUMENTS)


def compiled[F: Callable[..., Any]](function: F) -> F:
    """Compile with numba on first use, and keep the result on disk."""
    return cached(njit, error_model="numpy", no_cfunc_wrapper=True)(function)


def inner[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only compiled code calls, which needs no entry from Python."""
    register: Any = register_jitable(error_model="numpy", forceinline=True)
    return register(function)


@cache
def compile_kernel(kernel: Kernel) -> Any:
    """The kernel as a C function, whose `address` stays valid for the life of the process."""
    return cached(cfunc, KERNEL, error_model="numpy")(kernel)


def _call(_typing: Any, address: Any, grid: Any, out: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        shape = ir.FunctionType(context.get_value_type(_RESULT), [v.type for v in values[1:]])
        return builder.call(builder.inttoptr(values[0], shape.as_pointer()), values[1:])

    return _RESULT(types.int64, *_ARGUMENTS), generate


def _call_back(_typing: Any, address: Any, array: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        arguments = [context.make_array(array)(context, builder, values[1]).data, values[2]]
        shape = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.inttoptr(values[0], shape.as_pointer()), arguments)
        return context.get_dummy_value()

    return types.void(types.int64, array, types.int64), generate


def _strided(_typing: Any, array: Any, offset: Any, shape: Any, strides: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        view = context.make_array(_VIEW)(context, builder)
        start = builder.gep(data, [values[1]])
        context.populate_array(
            view, data=start, shape=values[2], strides=values[3], itemsize=1, meminfo=None
        )
        return view._getvalue()

    pair = types.UniTuple(types.intp, 2)
    return _VIEW(array, types.intp, pair, pair), generate


call: Any = intrinsic(_call)
"""`call(address, grid, out, a, b)` runs the kernel at an address, in compiled code."""
call_back: Any = intrinsic(_call_back)
"""`call_back(address, array, number)` gives a C function the array's data, in compiled code."""
strided: Any = intrinsic(_strided)
"""`strided(array, offset, shape, strides)` is a 2-D view of an array's bytes, in compiled code.

Unlike a slice, it does not count as a reference, so it must not outlive the compiled call.
"""
