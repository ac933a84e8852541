"""The baseline that knows no rules: a table from the patch around a cell to the cell's new colour.

The speaker fits the table to the demonstrations, and its message is the table. That takes the
game's widest channel, so this pair shows what is easy in a set of rules, and not what a short
message can say.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...envs.referential import Demonstration, Grid
from ...envs.referential.grids import COLOURS, as_grid, unpad_pairs
from ...envs.referential.seats import LARGEST_VOCABULARY, MOST_SYMBOLS, Game
from .symbolic import from_digits, pad_pairs, to_digits

WINDOWS = ([4], [4, 1, 3, 5, 7], [4, 1, 3, 5, 7, 0, 2, 6, 8])
"""Places in a square of 3 by 3, row by row: the middle, a cross, and all."""
CHANNEL = Game(length=MOST_SYMBOLS, vocabulary=LARGEST_VOCABULARY)
SYMBOLS_AN_ENTRY = 3
MOST_ENTRIES = CHANNEL.length // SYMBOLS_AN_ENTRY
MOST_CHOICES = 2 * COLOURS

type PatchTable = dict[int, int]
"""A table from a patch's pattern to a position in its choices."""


class LocalPatch(NamedTuple):
    """The cells of one window around one cell."""

    pattern: int
    """A number that says which cells are background and which share a colour. It is never 0."""
    choices: list[int]
    """The background, the patch's other colours in order of appearance, and then every colour."""


class PatchesSpeaker:
    """A speaker that sends as much of its table as the channel holds, and then zeros."""

    length, vocabulary = CHANNEL.length, CHANNEL.vocabulary

    def speak(self, demonstrations: Sequence[Demonstration]) -> list[int]:
        table = fit(unpad_pairs(*pad_pairs(demonstrations).swapaxes(0, 1)))
        message = []
        for pattern, choice in list(table.items())[:MOST_ENTRIES]:
            message += to_digits(pattern * MOST_CHOICES + choice, self.vocabulary, SYMBOLS_AN_ENTRY)
        return message + [0] * (self.length - len(message))


class PatchesExecutor:
    """An executor that colours each cell by its widest patch in the table, or else leaves it."""

    length, vocabulary = CHANNEL.length, CHANNEL.vocabulary

    def execute(self, message: Sequence[int], query: Grid) -> Grid:
        entries = batched(CHANNEL.checked([message])[0].tolist(), SYMBOLS_AN_ENTRY)
        table = dict(divmod(from_digits(entry, self.vocabulary), MOST_CHOICES) for entry in entries)
        query = as_grid(query, "The query")
        colours = query.ravel().tolist()
        for window in WINDOWS:
            colours = recolour(colours, patches_of(query, window), table)
        return np.array(colours, np.uint8).reshape(query.shape)


class PatchesPair:
    """The `patches` baseline, which repeats what became of cells with the same surroundings."""

    def __init__(self) -> None:
        self.speaker, self.executor = PatchesSpeaker(), PatchesExecutor()


def fit(demonstrations: Sequence[Demonstration]) -> PatchTable:
    """Fit a table. A pattern is kept if it gets more cells right than narrower patterns do.

    Narrow patterns come first, and among them the most useful. A demonstration that changes the
    size of its grid teaches nothing.
    """
    alike = [(before, after) for before, after in demonstrations if before.shape == after.shape]
    colours = [colour for before, _ in alike for colour in before.ravel().tolist()]
    wanted = [colour for _, after in alike for colour in after.ravel().tolist()]
    table: PatchTable = {}
    for window in WINDOWS:
        patches = [patch for before, _ in alike for patch in patches_of(before, window)]
        votes: dict[int, Counter[int]] = defaultdict(Counter)
        gains: Counter[int] = Counter()
        for (pattern, choices), colour, target in zip(patches, colours, wanted, strict=True):
            votes[pattern].update(n for n, choice in enumerate(choices) if choice == target)
            gains[pattern] -= colour == target
        gains.update({pattern: max(counts.values()) for pattern, counts in votes.items()})
        for pattern, _ in (+gains).most_common():
            table[pattern] = max(sorted(votes[pattern]), key=votes[pattern].__getitem__)
        colours = recolour(colours, patches, table)
    return table


def recolour(colours: list[int], patches: list[LocalPatch], table: PatchTable) -> list[int]:
    """The colours of cells, changed where the table has their patch."""
    return [
        choices[table[pattern] % len(choices)] if pattern in table else colour
        for colour, (pattern, choices) in zip(colours, patches, strict=True)
    ]


def patches_of(grid: Grid, window: list[int]) -> list[LocalPatch]:
    """Each cell's patch. The background is the commonest colour, and also lies beyond the edge."""
    background = int(np.bincount(grid.ravel()).argmax())
    squares = sliding_window_view(np.pad(grid, 1, constant_values=background), (3, 3))
    seen = list(map(tuple, squares.reshape(-1, 9)[:, window].tolist()))
    patches = {}
    for cells in set(seen):
        own = list(dict.fromkeys([background, *cells]))
        pattern = from_digits([own.index(cell) + 1 for cell in cells], COLOURS + 1)
        patches[cells] = LocalPatch(pattern, [*own, *range(COLOURS)])
    return [patches[cells] for cells in seen]
