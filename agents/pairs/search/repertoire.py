"""A library's operations, with every disguise that augmentation can give them."""

import itertools
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ....envs.referential import PAD, Library, Operation, sizes_of
from ....envs.referential.grids import COLOURS, Canvases, widen
from ....envs.referential.operations import Machine
from ....envs.referential.operations.views import TURNS
from ....envs.referential.probes import battery, members, named_colours, run_singles

SIZE, SHAPE, TALLY = 1, 2, 4
"""Bits for what an operation may preserve: the size, the empty cells, each colour's count."""


class Repertoire:
    """A library's operations in order, and then their distinct disguises, as rows of one machine.

    `variants[k]` lists the rows of operation k, itself first. `origin[row]` is one (k, variant)
    that gives a row. `chances[row]` is the expected number of operations that turn into it.
    """

    def __init__(self, library: Library) -> None:
        self.plain = len(library.operations)
        self.probes = battery(library.colours)[:64]
        operations = list(library.operations)
        rows = {key: row for row, key in reversed(list(enumerate(self._behaviours(operations))))}
        self.variants: list[list[int]] = []
        self.origin = {row: (row, 0) for row in range(self.plain)}
        for k, named in enumerate(named_colours(library.machine, library.colours)):
            variants = [k]
            for key, disguise in self._disguises(operations[k], members(named), library)[1:]:
                if key not in rows:
                    rows[key] = len(operations)
                    self.origin[len(operations)] = k, len(variants)
                    operations.append(disguise)
                variants.append(rows[key])
            self.variants.append(variants)
        self.machine = Machine(operations)
        self.chances = np.zeros(len(operations))
        for variants in self.variants:
            np.add.at(self.chances, variants, 1 / len(variants))
        self.keeps = _kept(self.machine, battery(library.colours)[:256])

    def _disguises(
        self, operation: Operation, named: Sequence[int], library: Library
    ) -> list[tuple[bytes, Operation]]:
        same = range(COLOURS)
        turned = self._distinct(operation.disguised(turn, same) for turn in range(len(TURNS)))
        renamings = [list(same)]
        if named:
            images = itertools.permutations(range(1, library.colours + 1), len(named))
            renamings += [_permutation(named, image) for image in images]
        return self._distinct(
            operation.disguised(variant.turn, colours)
            for _, variant in turned
            for colours in renamings
        )

    def _distinct(self, operations: Iterable[Operation]) -> list[tuple[bytes, Operation]]:
        listed = list(operations)
        first: dict[bytes, Operation] = {}
        for key, operation in zip(self._behaviours(listed), listed, strict=True):
            first.setdefault(key, operation)
        return list(first.items())

    def _behaviours(self, operations: Sequence[Operation]) -> list[bytes]:
        outputs, _ = run_singles(Machine(operations), self.probes)
        return [output.tobytes() for output in outputs]


repertoire_of = lru_cache(maxsize=8)(Repertoire)


def _permutation(named: Sequence[int], image: Sequence[int]) -> list[int]:
    """A permutation of all colours that takes `named` to `image`."""
    rest = (colour for colour in range(COLOURS) if colour not in image)
    return [image[named.index(c)] if c in named else next(rest) for c in range(COLOURS)]


def _kept(machine: Machine, grids: Canvases) -> NDArray[np.int64]:
    """Return, for each operation, the bits of what it preserves on all of the grids."""
    outputs, _ = run_singles(machine, grids)
    inputs = widen(grids, outputs.shape[-1])
    size = (sizes_of(outputs) == sizes_of(inputs)).all(axis=(1, 2))
    shape = size & ((outputs == 0) == (inputs == 0)).all(axis=(1, 2, 3))
    counts = [
        (outputs == colour).sum(axis=(2, 3)) == (inputs == colour).sum(axis=(1, 2))
        for colour in range(1, PAD)
    ]
    return SIZE * size + SHAPE * shape + TALLY * np.all(counts, axis=(0, 2))
