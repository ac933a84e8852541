"""A language as a plain table: one meaning and one message for each episode."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...envs.errors import InputError

type Words = tuple[str, ...]

ABSENT = -1
"""The value that pads a meaning or a message which is shorter than the longest."""

MOST_ROWS = 200_000
MOST_SYMBOLS = 10_000
LONGEST = 256


@dataclass(frozen=True)
class Language:
    """A language, in which row `i` says that `meanings[i]` was expressed as `messages[i]`.

    Meanings may repeat.

    A meaning is a sequence of parts (the operations of a rule, or the values of attributes), and a
    message is a sequence of symbols.
    """

    meanings: tuple[Words, ...]
    messages: tuple[Words, ...]

    @classmethod
    def of(
        cls, meanings: Iterable[Iterable[object] | int], messages: Iterable[Iterable[object]]
    ) -> "Language":
        """Build from lists or arrays. As text, a meaning is words and a message is characters."""
        return cls(
            tuple(_parts(meaning) for meaning in meanings),
            tuple(tuple(map(str, message)) for message in messages),
        )

    def __post_init__(self) -> None:
        if len(self.meanings) != len(self.messages):
            raise InputError(
                f"There are {len(self.meanings)} meanings but {len(self.messages)} messages."
            )
        if not 0 < len(self) <= MOST_ROWS:
            raise InputError(f"A language needs 1 to {MOST_ROWS:,} rows, not {len(self):,}.")
        if max(map(len, self.meanings + self.messages)) > LONGEST:
            raise InputError(f"A meaning or a message may have at most {LONGEST} parts.")
        if self.symbols.max() >= MOST_SYMBOLS:
            raise InputError(f"A language may have at most {MOST_SYMBOLS:,} different symbols.")

    def __len__(self) -> int:
        return len(self.meanings)

    def __add__(self, other: "Language") -> "Language":
        return Language(self.meanings + other.meanings, self.messages + other.messages)

    def take(self, rows: Iterable[int]) -> "Language":
        """The language of some of the rows."""
        rows = list(rows)
        return Language(
            tuple(self.meanings[row] for row in rows), tuple(self.messages[row] for row in rows)
        )

    @cached_property
    def meaning_ids(self) -> np.ndarray:
        """A number for each row's meaning, which is equal where the meanings are."""
        return number(self.meanings)

    @cached_property
    def message_ids(self) -> np.ndarray:
        """A number for each row's message, which is equal where the messages are."""
        return number(self.messages)

    @cached_property
    def parts(self) -> np.ndarray:
        """The number of each part of each meaning, or `ABSENT`, as (rows, longest meaning)."""
        return _padded(self.meanings)

    @cached_property
    def symbols(self) -> np.ndarray:
        """The number of each symbol of each message, or `ABSENT`, as (rows, longest message)."""
        return _padded(self.messages)


def number(items: Iterable[Hashable]) -> np.ndarray:
    """Number the items from 0 in order of first appearance, equal items alike."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items], dtype=np.int64)


def spell(words: Words) -> str:
    """A meaning or a message as results and tables show it."""
    return (" | " if any(" " in word for word in words) else " ").join(words)


def _parts(meaning: Iterable[object] | int) -> Words:
    if isinstance(meaning, str):
        return tuple(meaning.split())
    return tuple(map(str, meaning)) if isinstance(meaning, Iterable) else (str(meaning),)


def _padded(rows: Sequence[Words]) -> np.ndarray:
    lengths = np.array([len(row) for row in rows])
    codes = np.full((len(rows), max(lengths.max(), 1)), ABSENT, dtype=np.int32)
    codes[np.arange(codes.shape[1]) < lengths[:, None]] = number(w for row in rows for w in row)
    return codes
