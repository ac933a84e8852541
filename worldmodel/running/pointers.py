"""Lets compiled code pass its arrays around as bare pointers.

numba hands an array to a function as seven words, and the interpreter passes ten arrays at every
call. As pointers they take a fraction of the time, both to run and to compile.
"""

import operator
from typing import Any, Protocol, cast

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable


class _Pointer(types.Type):
    """The start and the length of an array that has one axis."""

    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"Pointer({item})")


@register_model(_Pointer)
class _Model(models.StructModel):
    def __init__(self, manager: Any, pointer: _Pointer) -> None:
        members = [("start", types.CPointer(pointer.item)), ("length", types.intp)]
        super().__init__(manager, pointer, members)


@type_callable(operator.getitem)
def _type_getting(_: Any) -> Any:
    return lambda pointer, index: pointer.item if isinstance(pointer, _Pointer) else None


@type_callable(operator.setitem)
def _type_setting(_: Any) -> Any:
    return lambda pointer, index, item: types.none if isinstance(pointer, _Pointer) else None


@type_callable(len)
def _type_length(_: Any) -> Any:
    return lambda pointer: types.intp if isinstance(pointer, _Pointer) else None


def _address(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    index = context.cast(builder, given[1], signature.args[1], types.intp)
    return builder.gep(builder.extract_value(given[0], 0), [index])


@lower_builtin(operator.getitem, _Pointer, types.Integer)
def _get(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    address = _address(context, builder, signature, given)
    return context.unpack_value(builder, signature.return_type, address)


@lower_builtin(operator.setitem, _Pointer, types.Integer, types.Any)
def _set(context: Any, builder: Any, signature: Any, given: Any) -> None:
    item, address = signature.args[0].item, _address(context, builder, signature, given)
    context.pack_value(
        builder, item, context.cast(builder, given[2], signature.args[2], item), address
    )


@lower_builtin(len, _Pointer)
def _length(_: Any, builder: Any, __: Any, given: Any) -> Any:
    return builder.extract_value(given[0], 1)


@intrinsic
def _bare(_: Any, arrays: Any) -> Any:
    is_flat = [isinstance(array, types.Array) and array.ndim == 1 for array in arrays]
    members = [_Pointer(a.dtype) if flat else a for a, flat in zip(arrays, is_flat, strict=True)]
    result = types.NamedTuple(members, arrays.instance_class)

    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        values = cgutils.unpack_tuple(builder, given[0])
        for place in (place for place, flat in enumerate(is_flat) if flat):
            array = context.make_array(arrays[place])(context, builder, values[place])
            values[place] = cgutils.make_anonymous_struct(builder, [array.data, array.nitems])
        return context.make_tuple(builder, result, values)

    return result(arrays), generate


class _Baring(Protocol):
    def __call__[T](self, arrays: T, /) -> T: ...


bare = cast(_Baring, _bare)
"""In compiled code: the same named tuple, with a pointer for each array that has one axis."""
