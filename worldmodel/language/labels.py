"""The names that a world gives to its actions, its channels and the numbers in its grids."""

import operator
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ..cells import A_READING
from ..grids import MOST_CHANNELS, MOST_KEYS

LONGEST_NAME = 100
"""A longer name is cut to so many characters."""

type Named = tuple[tuple[int, str], ...]
"""Numbers in order, each with its name."""


class Labels(NamedTuple):
    """Names change how a theory is written, and never what it says. "" stands for no name."""

    actions: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()
    values: tuple[Named, ...] = ()
    """For each channel, or once for a plain grid: the names of the world's own numbers."""

    def extended(
        self,
        actions: Sequence[str] = (),
        channels: Sequence[str] = (),
        values: Sequence[Mapping[int, str]] = (),
    ) -> "Labels":
        """These names, and the given ones for whatever has none yet."""
        if isinstance(actions, str | Mapping) or isinstance(channels, str | Mapping):
            raise TypeError("The names of actions, and those of channels, are a list of strings.")
        if isinstance(values, Mapping) or not all(isinstance(each, Mapping) for each in values):
            raise TypeError("The names of values are a list with a dict for each channel.")
        pairs = zip_longest(self.values, values[:MOST_CHANNELS], fillvalue=())
        return Labels(
            _filled(self.actions, actions[:MOST_KEYS]),
            _filled(self.channels, channels[:MOST_CHANNELS]),
            _trimmed([_merged(old, dict(new)) for old, new in pairs]),
        )


def _checked(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"A name is a string, not {name!r}.")
    return name[:LONGEST_NAME]


def _trimmed[T](items: list[T]) -> tuple[T, ...]:
    while items and not items[-1]:
        items.pop()
    return tuple(items)


def _filled(old: tuple[str, ...], new: Sequence[str]) -> tuple[str, ...]:
    return _trimmed([a or _checked(b) for a, b in zip_longest(old, new, fillvalue="")])


def _merged(old: Named, new: dict[int, str]) -> Named:
    names = dict(old)
    for number in new.keys() - names.keys():
        if operator.index(number) not in A_READING:
            raise ValueError(f"A grid holds 32-bit integers, so {number} cannot be named.")
        if name := _checked(new[number]):
            names[int(number)] = name
    return old if len(names) == len(old) else tuple(sorted(names.items()))
