"""The baseline that never composes: it applies the first training rule that fits, in any disguise.

A message is one number, whose places are the rule, the turn and the permutation of the colours.
"""

from collections.abc import Sequence

from ...envs.referential import Demonstration, Grid, Library
from ...envs.referential.grids import COLOURS, as_grid
from ...envs.referential.memory import ProgramFit, ProgramMemory
from ...envs.referential.operations.views import TURNS
from .symbolic import LibrarySeat, from_digits, pad_pairs, to_digits


class MemoriserSpeaker(LibrarySeat):
    """A speaker that names the first training rule that fits the demonstrations.

    It sends zeros if none fits, or if the channel cannot hold the name.
    """

    def speak(self, demonstrations: Sequence[Demonstration]) -> list[int]:
        memory, length, vocabulary = self.library.memory, self.game.length, self.game.vocabulary
        fit = memory.first_fit(*pad_pairs(demonstrations).swapaxes(0, 1))
        number = 0 if fit is None else _number_of(fit, memory)
        return to_digits(number if number < vocabulary**length else 0, vocabulary, length)


class MemoriserExecutor(LibrarySeat):
    """An executor that applies the rule which the message names, or else copies the query."""

    def execute(self, message: Sequence[int], query: Grid) -> Grid:
        memory, query = self.library.memory, as_grid(query, "The query")
        number = from_digits(self.game.checked([message])[0].tolist(), self.game.vocabulary)
        answer = memory.apply(_fit_of(number, memory), query) if number else None
        return query if answer is None else answer


class MemoriserPair:
    """The `memoriser` baseline, which shows what remembering the training rules can score."""

    def __init__(self, library: str | Library | None = None) -> None:
        self.speaker, self.executor = MemoriserSpeaker(library), MemoriserExecutor(library)


def _number_of(fit: ProgramFit, memory: ProgramMemory) -> int:
    """Encode a fit as a number from 1 up.

    The permutation is its Lehmer code, so that a plain rule's number is small.
    """
    number = 0
    for colour in range(memory.colours, 0, -1):
        later = fit.colours[colour : memory.colours + 1]
        number = number * len(later) + sorted(later).index(later[0])
    return 1 + (number * len(TURNS) + fit.turn) * len(memory.programs) + fit.program


def _fit_of(number: int, memory: ProgramMemory) -> ProgramFit:
    number, program = divmod(number - 1, len(memory.programs))
    number, turn = divmod(number, len(TURNS))
    unused, colours = list(range(1, memory.colours + 1)), [0]
    while unused:
        number, place = divmod(number, len(unused))
        colours.append(unused.pop(place))
    return ProgramFit(program, turn, (*colours, *range(len(colours), COLOURS)))
