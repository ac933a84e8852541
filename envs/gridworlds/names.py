"""The words for a world's actions, channels and values, in which its laws are written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, Self

from ..errors import InputError


@dataclass(frozen=True)
class Names:
    """A world's names. Each part may be empty."""

    actions: tuple[str, ...] = ()
    channels: tuple[str, ...] = ()
    values: tuple[Mapping[int, str], ...] = ()
    """For each channel, or for a plain grid as a whole: the names of some of its values."""

    @classmethod
    def of(cls, actions: Any = None, channels: Any = None, values: Any = None) -> Self:
        """Build names from lists, from dicts by number, or from an `Enum`, as users give them.

        `values` is one such table for a plain grid, or a list with one for each channel.
        """
        tables = values if _holds_tables(values) else [] if values is None else [values]
        return cls(_listed(actions), _listed(channels), tuple(map(_table, tables)))

    def __or__(self, other: "Names") -> "Names":
        """Return these names, with the other's parts where these are empty."""
        return Names(
            self.actions or other.actions,
            self.channels or other.channels,
            self.values or other.values,
        )

    def fitted(self, actions: int, channels: int) -> Self:
        """Keep the parts that suit these numbers of actions and channels."""
        return replace(
            self,
            actions=self.actions if len(self.actions) == actions else (),
            channels=self.channels if len(self.channels) == channels else (),
            values=self.values if len(self.values) == max(channels, 1) else (),
        )

    def with_values(self, more: Mapping[int, str], channels: int) -> Self:
        """Return these names, with more added for the values of the first channel."""
        first, *others = self.values or ({},) * max(channels, 1)
        return replace(self, values=({**first, **more}, *others))


def _holds_tables(values: Any) -> bool:
    return isinstance(values, list | tuple) and not any(isinstance(each, str) for each in values)


def _listed(names: Any) -> tuple[str, ...]:
    table = _table(names)
    return tuple(table[number] for number in sorted(table))


def _table(names: Any) -> dict[int, str]:
    if names is None:
        return {}
    if isinstance(names, type) and issubclass(names, Enum):
        numbered = all(isinstance(member.value, int) for member in names)
        words = [member.name.lower().replace("_", " ") for member in names]
        names = dict(zip((m.value for m in names), words, strict=True)) if numbered else words
    if isinstance(names, Mapping):
        pairs = [*names.items()]
    elif isinstance(names, Sequence) and not isinstance(names, str):
        pairs = [*enumerate(names)]
    else:
        pairs = [(None, None)]
    try:
        if all(isinstance(name, str) for _, name in pairs):
            return {int(number): str(name) for number, name in pairs}  # type: ignore
    except (TypeError, ValueError):
        pass
    raise InputError(
        "Names must be a list of strings, a dict from numbers to strings, or an Enum, not "
        f"{names!r}."
    )
