"""The speaker that searches, and the executor that runs what it is told."""

from collections.abc import Iterator, Sequence

import numpy as np

from ....envs.referential import PAD, Demonstration, Grid, Library, pad, unpad
from ....envs.referential.grids import LARGEST_SIDE, Canvases, as_grid, widen
from ....envs.referential.operations.interpreter import STOP, Programs
from ....envs.referential.probes import SIDE
from ..symbolic import LibrarySeat, pad_pairs
from .enumeration import fitting
from .repertoire import Repertoire, repertoire_of
from .spelling import Spelling

ROUNDS = (
    ((1, True),),
    ((2, False),),
    ((3, False), (2, True)),
    ((3, True),),
)
"""Sets of programs, as (steps, with disguises), from the likeliest to the least likely.

The search ends with the first round in which any fit.
"""
VOTERS = 32
BALLOTS = 45


class _SearchSeat(LibrarySeat):
    @property
    def spelling(self) -> Spelling:
        return Spelling(repertoire_of(self.library), self.game.length, self.game.vocabulary)

    def explain(self, message: Sequence[int]) -> str:
        """The program that a message spells, in words."""
        program = self.spelling.read(self.game.checked([message])[0].tolist())
        return ", ".join(self.spelling.repertoire.machine.decode(program)) or "copy the query"


class SearchSpeaker(_SearchSeat):
    """A speaker that spells the likeliest program that fits, or else the empty program."""

    def speak(self, demonstrations: Sequence[Demonstration]) -> list[int]:
        pairs, spelling = pad_pairs(demonstrations), self.spelling
        for programs in self._candidates(pairs):
            for program in _ranked(spelling.repertoire, programs, len(pairs)):
                if (message := spelling.write(program)) is not None:
                    return message
        return [0] * self.game.length

    def _candidates(self, pairs: Canvases) -> Iterator[Programs]:
        repertoire = self.spelling.repertoire
        everything = len(repertoire.machine.operations)
        for sets in ROUNDS:
            found = [
                fitting(repertoire, everything if disguised else repertoire.plain, steps, pairs)
                for steps, disguised in sets
                if steps <= self.spelling.steps
            ]
            if found:
                yield np.concatenate(found)
        if len(pairs) <= 2:
            return
        # Permuted colours break ties in another order, so the true program can miss a pair.
        for steps in range(1, min(2, self.spelling.steps) + 1):
            subsets = (np.delete(pairs, k, axis=0) for k in range(len(pairs)))
            yield np.concatenate([fitting(repertoire, everything, steps, s) for s in subsets])


class SearchExecutor(_SearchSeat):
    """An executor that runs the program which the message spells.

    It copies a query whose answer would be over 30 cells a side.
    """

    def execute(self, message: Sequence[int], query: Grid) -> Grid:
        query = as_grid(query, "The query")
        program = self.spelling.read(self.game.checked([message])[0].tolist())
        outputs, _ = self.spelling.repertoire.machine.run(
            np.array([program], np.int64), pad([query], LARGEST_SIDE), LARGEST_SIDE
        )
        return query if outputs[0, 0, 0, 0] == PAD else unpad(outputs[0, 0])


class SearchPair:
    """The `search` pair, which is the ceiling for learned pairs and the default partner."""

    def __init__(self, library: str | Library | None = None) -> None:
        self.speaker, self.executor = SearchSpeaker(library), SearchExecutor(library)


def _ranked(repertoire: Repertoire, programs: Programs, shown: int) -> Programs:
    """Sort programs so that those likeliest to be right about another grid come first.

    Half of the prior is on plain episodes and half on augmented ones, at 1/n for each step.
    """
    if len(programs) < 2:
        return programs
    steps = programs != STOP
    augmented = np.where(steps, repertoire.chances[programs], 1).prod(axis=1)
    plain = (programs < repertoire.plain).all(axis=1)
    priors = (plain + augmented) / repertoire.plain ** steps.sum(axis=1)
    likeliest = np.argsort(-priors, kind="stable")[:VOTERS]
    programs, priors = programs[likeliest], priors[likeliest]

    grids = widen(repertoire.probes[-BALLOTS:], 2 * SIDE)
    outputs, _ = repertoire.machine.run(programs, grids, 2 * SIDE)
    drawn = (outputs != grids).any(axis=(2, 3)) & (outputs[:, :, 0, 0] != PAD)
    # Only grids that a rule changes are drawn, so the fewer it changes, the likelier each is.
    posteriors = priors / ((drawn.sum(axis=1) + 1) / (BALLOTS + 1)) ** (shown + 1)
    words = outputs.reshape(len(programs), BALLOTS, -1).view(np.int64)
    agreements = ((words[:, None] == words).all(axis=3) & drawn).sum(axis=2)
    return programs[np.argsort(-agreements @ posteriors, kind="stable")]
