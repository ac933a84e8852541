"""How a program is written as a message.

At 8 symbols of 32, the first three name operations: k is the library's k-th, and any other symbol
is no step. If the fourth is 1, the last four are one number that says which disguise each step
wears. With a smaller vocabulary a name takes several symbols, and a short message has fewer steps.
"""

from collections.abc import Iterable, Sequence

from ....envs.referential.operations import MOST_STEPS
from ....envs.referential.operations.interpreter import STOP
from ..symbolic import from_digits, to_digits
from .repertoire import Repertoire

DISGUISED = 1


class Spelling:
    """Writes programs as messages for one channel, and reads any message as some program."""

    def __init__(self, repertoire: Repertoire, length: int, vocabulary: int) -> None:
        self.repertoire, self.length, self.vocabulary = repertoire, length, vocabulary
        widths = (w for w in range(1, length) if vocabulary**w > repertoire.plain)
        self.width = next(widths, length)
        self.steps = min(MOST_STEPS, length // self.width)
        self.flag = self.steps * self.width

    def write(self, program: Iterable[int]) -> list[int] | None:
        """The message for rows of the repertoire, or None if the channel cannot hold them."""
        steps = [self.repertoire.origin[row] for row in program if row != STOP]
        if len(steps) > self.steps or any(k + 1 >= self.vocabulary**self.width for k, _ in steps):
            return None
        names = [
            symbol for k, _ in steps for symbol in to_digits(k + 1, self.vocabulary, self.width)
        ]
        disguises = 0
        for k, variant in reversed(steps):
            disguises = disguises * len(self.repertoire.variants[k]) + variant
        if not disguises:
            return names + [0] * (self.length - len(names))
        room = self.length - self.flag - 1
        if disguises >= self.vocabulary**room:
            return None
        digits = to_digits(disguises, self.vocabulary, room)
        return [*names, *[0] * (self.flag - len(names)), DISGUISED, *digits]

    def read(self, message: Sequence[int]) -> list[int]:
        """The rows of the repertoire that a message stands for."""
        disguised = self.flag < self.length and message[self.flag] == DISGUISED
        disguises = from_digits(message[self.flag + 1 :], self.vocabulary) if disguised else 0
        program = []
        for start in range(0, self.flag, self.width):
            name = from_digits(message[start : start + self.width], self.vocabulary)
            if 1 <= name <= self.repertoire.plain:
                variants = self.repertoire.variants[name - 1]
                disguises, variant = divmod(disguises, len(variants))
                program.append(variants[variant])
        return program
