"""The audit, which finds the programs that no known program computes in any disguise.

Augmentation trains a program P as s T P T⁻¹ s⁻¹, for every dihedral transform T and permutation s
of the colours. The audit searches those for each held-out program, on a battery of grids. A match
agrees on every grid or, as in the study, on all of enough grids where neither program breaks a tie.
So a program is new only if, for each disguise of each known one, some grid tells them apart.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .grids import COLOURS, LARGEST_SIDE, PAD, Canvases
from .operations import Machine, Rule
from .operations.compiling import compiled
from .operations.interpreter import Programs, Table, run, workspace
from .operations.views import (
    TURNS,
    disguise,
    equal,
    grid_on,
    inverse,
    layer,
)
from .probes import SIDE, battery, colour_bits, colour_traits, members, screening_grids
from .screening import fingerprints, rule_out

LEAST_GRIDS = 300
"""The least number of grids without a tie on which two programs must agree to match up to ties."""
MOST_TIES = 0.92
"""The most share of grids on which a program may tie. It leaves about half of `LEAST_GRIDS`."""


@dataclass(frozen=True)
class Witness:
    """Why a program is not new: `rule` computes it, under `turn` and with `colours` renamed.

    With `up_to_ties`, the two differ, but only on grids where one of them breaks a tie.
    """

    rule: Rule
    turn: str
    colours: dict[int, int]
    up_to_ties: bool

    def __str__(self) -> str:
        parts = [self.turn] if self.turn != "identity" else []
        parts += [f"{old}→{new}" for old, new in self.colours.items()]
        under = f" (under {' '.join(parts)})" if parts else ""
        return ", ".join(self.rule) + under + ", up to ties" * self.up_to_ties


def new_rules(
    machine: Machine, colours: int, rules: Sequence[Rule], known: Sequence[Rule]
) -> list[Rule]:
    """Return those of `rules` that are not `known` ones in disguise."""
    witnesses = find_witnesses(machine, colours, rules, known)
    return [rule for rule, witness in zip(rules, witnesses, strict=True) if witness is None]


def find_witnesses(
    machine: Machine, colours: int, rules: Sequence[Rule], known: Sequence[Rule]
) -> Iterator[Witness | None]:
    """For each rule, one of `known` that computes it in some disguise, or None."""
    exact, loose = (_Search(machine, colours, known, up_to_ties) for up_to_ties in (False, True))
    programs = machine.encode(rules)
    sought = zip(programs, colour_traits(machine, colours, programs)[0].tolist(), strict=True)
    return (exact.witness(*each) or loose.witness(*each) for each in sought)


class _Search:
    """A search of the known programs' disguises, on all grids or on those without a tie."""

    def __init__(
        self, machine: Machine, colours: int, known: Sequence[Rule], up_to_ties: bool
    ) -> None:
        self.machine, self.known, self.up_to_ties = machine, known, up_to_ties
        self.grids, self.screen = battery(colours), screening_grids(colours)
        self.programs = machine.encode(known)
        self.named, self.blind = colour_traits(machine, colours, self.programs)
        self.prints = fingerprints(machine, self.programs, self.screen, len(TURNS), up_to_ties)
        # A program that ties nearly always leaves too few grids, and is slow to try.
        self.testable = np.array(
            [not up_to_ties or self._ties(program) < MOST_TIES for program in self.programs], bool
        )

    def witness(self, program: Programs, own_colours: int) -> Witness | None:
        machine, named, up_to_ties = self.machine, self.named, self.up_to_ties
        trials, work = self._trials(program), workspace()
        if len(trials[0]) < LEAST_GRIDS:
            return None
        own = fingerprints(machine, program[None], self.screen, 1, up_to_ties)[0, 0]
        either = (named | own_colours) * (named != 0)
        possible = np.tile(self.testable[:, None], len(TURNS))
        rule_out(own, self.prints, colour_bits(self.screen), either, self.blind, possible)
        for index, turn in np.argwhere(possible):
            maps, known = _colour_maps(int(named[index]), int(either[index])), self.programs[index]
            with machine.running() as table:
                found = _first_match(table, known, turn, maps, *trials, up_to_ties, work)
            if found >= 0:
                image = maps[found, 0].tolist()
                moved = {c: image[c] for c in members(int(named[index])) if image[c] != c}
                return Witness(self.known[index], TURNS[turn], moved, up_to_ties)
        return None

    def _trials(self, program: Programs) -> tuple[Canvases, Canvases]:
        """Return the grids that count, and the program's outputs. One that overflows is 0 by 0."""
        (outputs,), (tied,) = self.machine.run(program[None], self.grids, LARGEST_SIDE)
        kept = ~tied & (outputs[:, 0, 0] != PAD) if self.up_to_ties else slice(None)
        return self.grids[kept], outputs[kept]

    def _ties(self, program: Programs) -> float:
        """The share of some random grids on which the program breaks a tie."""
        _, tied = self.machine.run(program[None], self.grids[-400:], 2 * SIDE)
        return float(tied.mean())


@cache
def _colour_maps(named: int, either: int) -> NDArray[np.uint8]:
    """List a permutation and its inverse, (M, 2, 10), for each injection of `named` into `either`.

    Both are sets of colours, as bits. The identity is first.
    """
    moved = members(named)
    order = moved + members(either & ~named)
    images = np.array(list(itertools.permutations(range(len(order)), len(moved))), np.int64)
    # The colours that a map leaves unused complete it to a permutation, in their order.
    rank = np.tile(np.arange(len(order)), (len(images), 1))
    np.put_along_axis(rank, images, np.arange(-len(moved), 0), axis=1)
    maps = np.tile(np.arange(COLOURS), (len(images), 1))
    maps[:, order] = np.array(order, np.int64)[rank.argsort(axis=1)]
    return np.stack([maps, maps.argsort(axis=1)], axis=1).astype(np.uint8)


@compiled
def _first_match(
    table: Table,
    known: Programs,
    turn: int,
    maps: NDArray[np.uint8],
    inputs: Canvases,
    outputs: Canvases,
    up_to_ties: bool,
    work: Canvases,
) -> int:
    """The first of `maps` under which `known`, turned, gives the outputs, or -1."""
    g = 0  # A grid that refutes one map tends to refute the next, so each starts from there.
    for m in range(len(maps)):
        agreed = 0
        for _ in range(len(inputs)):
            hidden = disguise(grid_on(inputs, g), inverse(turn), maps[m, 1], layer(work, 3))
            result, tied = run(table, known, hidden, LARGEST_SIDE, work)
            if not up_to_ties or (result.size and not tied):
                result = disguise(result, turn, maps[m, 0], layer(work, 3))
                if not equal(result, grid_on(outputs, g)):
                    agreed = 0
                    break
                agreed += 1
            g = (g + 1) % len(inputs)
        if agreed >= LEAST_GRIDS:
            return m
    return -1
