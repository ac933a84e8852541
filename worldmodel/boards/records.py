"""Rows of arrays that compiled code reads by name, declared once as typed classes."""

from typing import Any, Protocol, get_type_hints

import numpy as np


class Rows[Row](Protocol):
    """An array of records, as compiled code sees it."""

    def __getitem__(self, index: Any, /) -> Row: ...
    def __setitem__(self, index: Any, row: Row, /) -> None: ...
    def __len__(self) -> int: ...


def dtype_of(row: type, number: type = np.int32, **arrays: int) -> np.dtype[Any]:
    """The record with a class's fields. `arrays` gives the length of each that holds several."""
    fields = get_type_hints(row).items()
    return np.dtype(
        [(n, float if kind is float else number, arrays.get(n, ())) for n, kind in fields]
    )


def with_room(array: np.ndarray, used: int, needed: int) -> np.ndarray:
    """An array that has at least so many rows, and begins with the rows that are used."""
    if needed <= len(array):
        return array
    larger = np.zeros((needed + used // 2, *array.shape[1:]), array.dtype)
    larger[:used] = array[:used]
    return larger
