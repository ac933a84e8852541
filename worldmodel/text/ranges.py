"""Sets of rows, of columns and of places in English, such as "3 to 9 or 12"."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, groupby, product

from ..boards.board import PLACES
from . import parsing as p
from .nouns import A_NUMBER

_A_COORDINATE = p.number(range(-256, 256))
_PLACE = "({}, {})"


def _runs(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """The first and the last of each run of consecutive numbers."""
    groups = groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0])
    runs = ([number for _, number in group] for _, group in groups)
    return [(run[0], run[-1]) for run in runs]


def _through(first: int, last: int) -> range:
    if last < first:
        raise ValueError(f"a range runs upwards, and {first} is above {last}")
    return range(first, last + 1)


def _write_spans(spans: Iterable[tuple[object, object]]) -> str:
    return " or ".join(
        f"{first}" if first == last else f"{first} to {last}" for first, last in spans
    )


def _some(span: p.Parser[Iterable[int]]) -> p.Parser[frozenset[int]]:
    return p.phrase("{}", lambda spans: frozenset(chain(*spans)), p.listed(span, "or"))


def write_numbers(numbers: Iterable[int]) -> str:
    """What `SOME_NUMBERS` reads."""
    return _write_spans(_runs(numbers))


def box_of_places(rows: Iterable[int], columns: Iterable[int]) -> frozenset[int]:
    """The places that lie in some rows and some columns, each as one number."""
    return frozenset(PLACES * y + x for y, x in product(rows, columns))


def write_places(places: Iterable[int]) -> str:
    """What `SOME_PLACES` reads: some boxes, each by its first and its last corner."""
    columns, rows = defaultdict[int, list[int]](list), defaultdict[tuple[int, int], list[int]](list)
    for place in places:
        y, x = divmod(place + PLACES // 2, PLACES)
        columns[y].append(x - PLACES // 2)
    for y, xs in columns.items():
        for run in _runs(xs):
            rows[run].append(y)
    return _write_spans(
        (_PLACE.format(left, top), _PLACE.format(right, bottom))
        for (left, right), ys in sorted(rows.items())
        for top, bottom in _runs(ys)
    )


def _box(left: int, top: int, right: int, bottom: int) -> frozenset[int]:
    return box_of_places(_through(top, bottom), _through(left, right))


SOME_NUMBERS = _some(
    p.either(
        p.phrase("{} to {}", _through, _A_COORDINATE, _A_COORDINATE),
        p.phrase("{}", p.together, A_NUMBER),
    )
)
SOME_PLACES = _some(
    p.either(
        p.phrase(f"{_PLACE} to {_PLACE}", _box, *[_A_COORDINATE] * 4),
        p.phrase(_PLACE, lambda x, y: _box(x, y, x, y), *[_A_COORDINATE] * 2),
    )
)
