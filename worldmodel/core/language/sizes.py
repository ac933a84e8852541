"""The size of a theory by the harness's fixed code, which is what compression is measured in."""

from collections.abc import Iterator
from typing import Any

from ...language.values import NODE_BITS, number_bits
from .contents import Contents
from .pictures import Picture
from .words import MINE

PIXEL_BITS = 4


def leaves(part: Any) -> Iterator[Any]:
    """The pictures and the numbers in a part of a theory, and None for each node."""
    if isinstance(part, tuple | frozenset) and not isinstance(part, Picture):
        yield None
        for member in sorted(part) if isinstance(part, frozenset) else part:
            yield from leaves(member)
    elif part:
        yield part


def theory_bits(theory: Contents) -> int:
    """Each node and each number costs its bits, and each distinct picture its pixels."""
    parts = theory.laws, theory.arrows, theory.undo, theory.sprites, theory.facings
    found = [*leaves((*parts, theory.stride, theory.stride_cells, (*theory.exceptions,)))]
    pixels = sum(
        (p.marks >= 0).sum() for p in {leaf for leaf in found if isinstance(leaf, Picture)}
    )
    named = (number_bits(n) if isinstance(n, int) and n != MINE else NODE_BITS for n in found)
    return int(sum(named) + PIXEL_BITS * pixels + sum(gauge.bits for gauge in theory.gauges))
