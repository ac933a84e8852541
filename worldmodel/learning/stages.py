"""The two stages of a step, as the learner sees them: evidence, verdicts, patches, abduction.

Repainting is learned from the scene that the true moves left. So if both stages are exact on a
past step, so is the whole prediction.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .. import table as t
from ..forward import Firing, board_of, moves_of
from ..frames import HEADINGS, SIDE, Ints, Mask
from ..language import terms, transforms
from ..language import vectors as v
from ..language.brushes import WRONG, judge
from ..language.expressions import Expression
from ..perception import columns as c
from ..perception.layers import Moves
from ..perception.segmentation import label_mask
from ..perception.tracking import overlapping
from ..table import Buffer, History, Table, tabulate
from ..theory import MovePatch, PaintPatch
from ..transition import REWIND, Transition
from .abduction import Explanation, displacements
from .repaints import Change, repaints, stamp_of
from .selectors import Vocabulary


class Puzzle(NamedTuple):
    """A missed change: a name for it, its size in the stage's units, and its abduction set."""

    name: int
    size: int
    explanations: Iterator[Explanation]


class Stage[Patch: tuple](ABC):
    """What one chapter of the theory has to reproduce."""

    def __init__(self) -> None:
        self.history = History()

    @abstractmethod
    def record(self, transition: Transition) -> Table:
        """Add a step to the history, and give its table."""

    @abstractmethod
    def verdicts(self, transform: Expression, rows: Ints) -> Ints:
        """For each row: `WRONG`, or how much of the step's change the transform brings about."""

    @abstractmethod
    def patch(self, step: int, firings: Sequence[Firing]) -> Patch:
        """What must be memorised for the firings to be exact; empty if they are."""

    @abstractmethod
    def errors(self, step: int, firings: Sequence[Firing]) -> int:
        """How much the firings leave wrong."""

    @abstractmethod
    def puzzles(self, step: int, firings: Sequence[Firing]) -> Iterator[Puzzle]:
        """The changes that the firings miss, largest first."""

    def probes(self, seed: Explanation) -> Vocabulary:
        """Terms that suit this transform, beyond the standing vocabulary."""
        table = self.history.table
        step = table.steps[table.entities[seed.row, c.STEP]]
        pilot = table.entities[step[t.FIRST] + step[t.PILOT]]
        speed = int(abs(pilot[c.VELOCITY_X]) + abs(pilot[c.VELOCITY_Y]))
        if not speed:
            return {}
        steered = step[t.ACTION] in HEADINGS
        ahead, behind = (v.arrow(s) if steered else v.onward(s) for s in (speed, -speed))
        return {
            terms.at(behind): 3.5,
            terms.at(ahead): 4.0,
            terms.of(terms.the_pilot(), terms.at(ahead)): 3.5,
            terms.of(terms.the_pilot(), terms.along(ahead)): 4.0,
        }


FREE = 1 << 10
"""A label for rows whose moves do not matter, because the board was rewound."""


class Motion(Stage[MovePatch]):
    """Which entities move, and by how much."""

    def __init__(self) -> None:
        super().__init__()
        self._moves: list[Moves] = []
        self._labels = Buffer(np.int16, 3)
        """For each row: dx, dy, and whether it only rides along as part of a larger entity."""

    def record(self, transition: Transition) -> Table:
        scene, moves = transition.before.scene, transition.moves
        table = tabulate(transition.before, transition.action, scene)
        labels = np.zeros((len(table.entities), 3), np.int16)
        if moves == REWIND:
            labels[:] = FREE
        for row, vector in moves.items():
            areas = table.entities[:, c.AREA]
            labels[[r for r in overlapping(scene, row) if areas[r] < areas[row]]] = *vector, 1
            labels[row] = *vector, 0
        self.history.append(table)
        self._moves.append(moves)
        self._labels.extend(labels)
        return table

    def verdicts(self, transform: Expression, rows: Ints) -> Ints:
        vectors, labels = transform.evaluate(self.history.table, rows), self._labels.view[rows]
        right = (vectors[:, 0] == labels[:, 0]) & (vectors[:, 1] == labels[:, 1])
        matters = ((vectors[:, 0] != 0) | (vectors[:, 1] != 0)) & (labels[:, 2] != FREE)
        return np.where(right, labels[:, 2] == 0, WRONG) * matters

    def patch(self, step: int, firings: Sequence[Firing]) -> MovePatch:
        table, truth = self.history.table, self._moves[step]
        guess = moves_of(firings, table)
        labels = self._labels.view[table.steps[step, t.FIRST] :]
        patch = [(row, *vector) for row, vector in truth.items() if guess.get(row) != vector]
        for row, vector in guess.items():
            *true_vector, riding = labels[row].tolist()
            if row not in truth and riding != FREE and not (riding and [*vector] == true_vector):
                patch.append((row, 0, 0))
        return tuple(sorted(patch))

    def errors(self, step: int, firings: Sequence[Firing]) -> int:
        return len(self.patch(step, firings))

    def puzzles(self, step: int, firings: Sequence[Firing]) -> Iterator[Puzzle]:
        table = self.history.table
        first = int(table.steps[step, t.FIRST])
        missed = [(first + row, dx, dy) for row, dx, dy in self.patch(step, firings) if dx or dy]
        for row, dx, dy in sorted(missed, key=lambda move: -table.entities[move[0], c.AREA]):
            moves = map(transforms.move, displacements(table, row, (dx, dy)))
            ways = [transforms.rewind()] if row == first else moves
            yield Puzzle(row, 1, (Explanation(row, way) for way in ways))

    def probes(self, seed: Explanation) -> Vocabulary:
        vector = seed.transform.arguments[0] if seed.transform.arguments else None
        if not isinstance(vector, Expression):
            return {}
        if vector.name == v.slide.name:
            return super().probes(seed)
        return {
            **super().probes(seed),
            terms.at(vector): 1.6,
            terms.along(vector): 1.5,
            terms.at(v.times(vector, -1)): 2.2,
            terms.at(v.times(vector, 2)): 3.0,
            terms.at(v.times(vector, 3)): 5.0,
        }


MOST_REGIONS, MOST_TILES = 6, 48
"""A step that misses more regions, or more that are all of one size, poses them as one change."""


def _regions(mask: Mask) -> list[Mask]:
    labels, count = label_mask(mask, True)
    sizes = np.bincount(labels[mask])
    tiles = count <= MOST_TILES and sizes.min() == sizes.max()
    if count > MOST_REGIONS and not tiles:
        return [mask]
    return sorted((labels == index for index in range(count)), key=lambda region: -region.sum())


class Painting(Stage[PaintPatch]):
    """Which pixels change once everything has moved."""

    def __init__(self) -> None:
        super().__init__()
        self._truths = Buffer(np.uint8, SIDE, SIDE)

    def record(self, transition: Transition) -> Table:
        table = tabulate(transition.before, transition.action, transition.moved)
        self.history.append(table)
        self._truths.extend(transition.scene.board[None])
        return table

    def verdicts(self, transform: Expression, rows: Ints) -> Ints:
        table = self.history.table
        return judge(table, rows, transform.evaluate(table, rows), self._truths.view)

    def _wrong(self, step: int, firings: Sequence[Firing]) -> Mask:
        return board_of(firings, self.history.table, step) != self._truths.view[step]

    def patch(self, step: int, firings: Sequence[Firing]) -> PaintPatch:
        wrong = self._wrong(step, firings)
        regions = _regions(wrong) if wrong.any() else ()
        return tuple(stamp_of(region, self._truths.view[step]) for region in regions)

    def errors(self, step: int, firings: Sequence[Firing]) -> int:
        return int(np.count_nonzero(self._wrong(step, firings)))

    def puzzles(self, step: int, firings: Sequence[Firing]) -> Iterator[Puzzle]:
        table, truth = self.history.table, self._truths.view[step]
        missed = self._wrong(step, firings) & (table.images[step, t.CANVAS] != truth)
        for region in _regions(missed) if missed.any() else ():
            change = Change(table, step, truth, missed, region)
            yield Puzzle(int(region.argmax()), int(region.sum()), repaints(change))
