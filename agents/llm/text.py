"""Grids and messages as the tokens of a language model.

A grid is one digit for each cell, a newline between rows and a full stop at the end. Each character
is one token, whatever the tokenizer would merge, so that a cell always has a token of its own.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ...envs.errors import InputError
from ...envs.referential import Demonstration, Grid

CHARACTERS = "0123456789\n."
NEWLINE, STOP = CHARACTERS.index("\n"), CHARACTERS.index(".")


@dataclass(frozen=True)
class Tokens:
    """The ids that one tokenizer gives to everything that the game writes."""

    characters: tuple[int, ...]
    alphabet: tuple[int, ...]
    """A token for each symbol of a message."""
    cue: int
    """The token that ends a prompt, and so asks for the message or the answer."""

    @classmethod
    def of(cls, tokenizer: Any, vocabulary: int) -> "Tokens":
        """Find the tokens that the game needs in a tokenizer.

        The alphabet is its first single letters outside ASCII, which mean nothing in English.
        """
        *characters, cue = (
            tokenizer.encode(character, add_special_tokens=False)[-1]
            for character in CHARACTERS + "="
        )
        letters = (token for token in range(len(tokenizer)) if _foreign(tokenizer.decode([token])))
        alphabet = tuple(islice(letters, vocabulary))
        if len({*characters, cue, *alphabet}) < len(CHARACTERS) + 1 + vocabulary:
            raise InputError(
                f"This model's tokenizer lacks a token for each digit, or {vocabulary} for letters "
                f"outside ASCII (it has {len(alphabet)}). Lower the vocabulary, or try another."
            )
        return cls(tuple(characters), alphabet, cue)

    def of_characters(self, characters: Iterable[int]) -> list[int]:
        return [self.characters[character] for character in characters]

    def speaker_prompt(self, demonstrations: Sequence[Demonstration]) -> list[int]:
        """Write each demonstration as its input, the cue and its output, and end with the cue."""
        pairs = (
            [*self.of_characters(write(before)), self.cue, *self.of_characters(write(after))]
            for before, after in demonstrations
        )
        return [*(token for pair in pairs for token in pair), self.cue]

    def executor_prompt(self, message: Iterable[int], query: Grid) -> list[int]:
        """Write the message, the query and the cue as tokens."""
        symbols = (self.alphabet[symbol] for symbol in message)
        return [*symbols, *self.of_characters(write(query)), self.cue]


def write(grid: Grid) -> list[int]:
    """Write a grid as a list of positions in `CHARACTERS`."""
    characters = np.column_stack([grid, np.full(len(grid), NEWLINE)]).ravel().tolist()
    return [*characters[:-1], STOP]


class GridWriter:
    """Builds a grid one character at a time, and allows only those that lead to a rectangle."""

    def __init__(self, largest: int) -> None:
        self.largest = largest
        self.rows: list[list[int]] = [[]]
        self.done = False

    def allowed(self) -> list[bool]:
        """For each of `CHARACTERS`, whether it may come next."""
        column, first_row = len(self.rows[-1]), len(self.rows) == 1
        width = self.largest if first_row else len(self.rows[0])
        may_end = column > 0 if first_row else column == width
        return [*[column < width] * NEWLINE, may_end and len(self.rows) < self.largest, may_end]

    def add(self, character: int) -> None:
        self.done = self.done or character == STOP
        if self.done:
            return
        if character == NEWLINE:
            self.rows.append([])
        else:
            self.rows[-1].append(character)

    @property
    def grid(self) -> Grid:
        return np.array(self.rows, np.uint8)


def _foreign(text: str) -> bool:
    # Letters with a case leave out Chinese characters, which are words.
    return len(text) == 1 and not text.isascii() and text.lower() != text.upper()
