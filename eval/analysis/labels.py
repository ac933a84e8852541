"""Refuse labels in a table that may be one label spelled in two ways."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from .language import Words
from .sheets import Sheet

SHORTEST_WITH_TYPO = 4
"""The shortest label that is checked for typos.

Shorter ones, such as A and B, often differ in one letter on purpose.
"""
GAP = re.compile(r"(?<=[^\W\d_])(\s+|[_-])(?=[^\W_])|(?<=\d)(\s+|[_-])(?=[^\W\d_])")
"""A pattern for what separates a word from a word or a number.

A gap between two numbers, or a minus sign, has a meaning and is kept.
"""


def refuse_mixed_case(sheet: Sheet, meanings: Sequence[Words]) -> None:
    """Refuse two parts of meanings that differ only in case, unless they are codes, as A or aB."""
    first: dict[str, str] = {}
    for row, meaning in enumerate(meanings):
        for part in meaning:
            if len(part) > 2 and (other := first.setdefault(part.casefold(), part)) != part:
                raise _doubt(sheet, row, "meaning", part, other)


def refuse_respellings(
    sheet: Sheet, name: str, labels: Sequence[str], scopes: Sequence[Hashable]
) -> None:
    """Refuse two labels of one scope that differ only in case, spacing or a number's form."""
    first: dict[tuple[Hashable, str], str] = {}
    for row, (label, scope) in enumerate(zip(labels, scopes, strict=True)):
        other = first.setdefault((scope, _folded(label)), label)
        if other != label:
            raise _doubt(sheet, row, name, label, other)


def refuse_typos(
    sheet: Sheet,
    name: str,
    labels: Sequence[str],
    chains: Sequence[str],
    places: Sequence[Hashable],
) -> None:
    """Refuse a label that is one slip from a commoner one, and whose rows that one lacks.

    `places` says what each row is, but for its label. A label with several `chains`, all its own,
    is taken to be meant.
    """
    rows: dict[str, list[int]] = defaultdict(list)
    for row, label in enumerate(labels):
        rows[label].append(row)
    # Labels whose numbers differ, such as chain1 and chain2, are meant to differ.
    by_numbers = defaultdict(list)
    for label in rows:
        if len(label) >= SHORTEST_WITH_TYPO - 1:
            by_numbers[tuple(re.findall(r"\d+", label))].append(label)
    for alike in by_numbers.values():
        most = max(len(rows[label]) for label in alike)
        for label in (label for label in alike if len(rows[label]) < most):
            own = {chains[row] for row in rows[label]}
            near = process.extract(label, alike, scorer=OSA.distance, score_cutoff=1, limit=None)
            for other, *_ in near:
                if (
                    len(other) >= SHORTEST_WITH_TYPO
                    and len(rows[other]) > len(rows[label])
                    and {places[r] for r in rows[label]}.isdisjoint(places[r] for r in rows[other])
                    and (len(own) == 1 or any(chains[row] in own for row in rows[other]))
                ):
                    raise _doubt(sheet, rows[label][0], name, label, other)


def _folded(label: str) -> str:
    if number := re.fullmatch(r"0*(\d+)(\.0*)?", label):
        return number[1]
    return GAP.sub("", label.casefold())


def _doubt(sheet: Sheet, row: int, name: str, label: str, other: str) -> Exception:
    return sheet.error(
        row,
        f"the {name} {label!r} may be another spelling of {other!r}. "
        "Spell them alike or, if they differ, give them names that are further apart",
    )
