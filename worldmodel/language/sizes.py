"""The size of a theory by the harness's fixed code, which is what compression is measured in."""

from collections.abc import Iterator
from typing import Any

from .contents import Contents
from .gauges import ROLES, Gauge
from .pictures import Picture
from .words import MINE

NODE_BITS = PIXEL_BITS = 4


def number_bits(value: int) -> int:
    """2·⌊log2(|value| + 1)⌋ + 2."""
    return 2 * (abs(value) + 1).bit_length()


def gauge_bits(gauge: Gauge) -> int:
    """A pace takes two bits for what counts of each role, and its other numbers."""
    paces = [gauge.latest, *(pace for _, pace in gauge.paces)]
    numbers = [*gauge.bar, *dict(gauge.paces), *(number for pace in paces for number in pace[1:])]
    nodes = 1 + len(paces) + gauge.inert.bit_count() + gauge.inert_keys.bit_count()
    return NODE_BITS * nodes + 2 * ROLES * len(paces) + sum(map(number_bits, numbers))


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
    parts += (*filter(None, (theory.window, theory.goals)),)
    found = [*leaves((*parts, theory.stride, theory.stride_cells, (*theory.exceptions,)))]
    pixels = sum(
        (p.marks >= 0).sum() for p in {leaf for leaf in found if isinstance(leaf, Picture)}
    )
    named = (number_bits(n) if isinstance(n, int) and n != MINE else NODE_BITS for n in found)
    return int(sum(named) + PIXEL_BITS * pixels + sum(map(gauge_bits, theory.gauges)))
