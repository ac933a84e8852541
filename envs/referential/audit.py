"""Which programs compute something that no known program does, in any disguise.

Augmentation trains a program P as s T P T⁻¹ s⁻¹, for every dihedral transform T and permutation s
of the colours. The audit searches those for each held-out program. A match is tested on a battery
of grids, less those on which either program breaks a tie. It is not proved.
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
from .operations.machine import Programs, Table, run, workspace
from .operations.views import (
    TURNS,
    disguise,
    equal,
    grid_on,
    inverse,
    layer,
)
from .probes import (
    SIDE,
    battery,
    blind_to_colour,
    colour_bits,
    members,
    named_colours,
    screening_grids,
)
from .screening import fingerprints, rule_out

LEAST_GRIDS = 300
"""A match needs this many grids without a tie."""
MOST_TIES = 0.92
"""A program that ties on this share of grids leaves about half of `LEAST_GRIDS`."""


@dataclass(frozen=True)
class Witness:
    """Why a program is not new: `rule` computes it, under `turn` and with `colours` renamed."""

    rule: Rule
    turn: str
    colours: dict[int, int]

    def __str__(self) -> str:
        parts = [self.turn] if self.turn != "identity" else []
        parts += [f"{old}→{new}" for old, new in self.colours.items()]
        return ", ".join(self.rule) + (f" (under {' '.join(parts)})" if parts else "")


def new_rules(
    machine: Machine, colours: int, rules: Sequence[Rule], known: Sequence[Rule]
) -> list[Rule]:
    """Those of `rules` that are not `known` ones in disguise."""
    witnesses = find_witnesses(machine, colours, rules, known)
    return [rule for rule, witness in zip(rules, witnesses, strict=True) if witness is None]


def find_witnesses(
    machine: Machine, colours: int, rules: Sequence[Rule], known: Sequence[Rule]
) -> Iterator[Witness | None]:
    """For each rule, the first of `known` that computes it in some disguise, or None."""
    screen, work = screening_grids(colours), workspace()
    held, trained = machine.encode(rules), machine.encode(known)
    # The last entry of each table answers for `STOP`.
    names = np.append(named_colours(machine, colours), 0)
    blind = np.append(blind_to_colour(machine, colours), True)[trained].all(axis=1)
    named = np.bitwise_or.reduce(names[trained], axis=1)
    prints, screen_colours = (
        fingerprints(machine, trained, screen, len(TURNS)),
        colour_bits(screen),
    )
    # A program that ties nearly always can witness nothing, in any disguise, and is slow to try.
    testable = np.array([_ties(machine, program, colours) for program in trained]) < MOST_TIES

    for program, (own,) in zip(held, fingerprints(machine, held, screen, 1), strict=True):
        trials = _trials(machine, program, colours)
        either = (named | np.bitwise_or.reduce(names[program])) * (named != 0)
        possible = np.tile(testable[:, None], len(TURNS)) & (len(trials[0]) >= LEAST_GRIDS)
        rule_out(own, prints, screen_colours, either, blind, possible)
        witness = None
        for index, turn in np.argwhere(possible):
            maps = _colour_maps(int(named[index]), int(either[index]))
            with machine.running() as table:
                found = _first_match(table, trained[index], turn, maps, *trials, work)
            if found >= 0:
                image = maps[found, 0].tolist()
                moved = {c: image[c] for c in members(named[index]) if image[c] != c}
                witness = Witness(known[index], TURNS[turn], moved)
                break
        yield witness


def can_be_matched(machine: Machine, colours: int, rule: Rule) -> bool:
    """Whether enough grids are free of ties. If not, the rule counts as new without a test."""
    return len(_trials(machine, machine.encode([rule])[0], colours)[0]) >= LEAST_GRIDS


def _trials(machine: Machine, program: Programs, colours: int) -> tuple[Canvases, Canvases]:
    """The battery's grids on which the program neither ties nor overflows, and its outputs."""
    (outputs,), (tied,) = machine.run(program[None], battery(colours), LARGEST_SIDE)
    kept = ~tied & (outputs[:, 0, 0] != PAD)
    return battery(colours)[kept], outputs[kept]


def _ties(machine: Machine, program: Programs, colours: int) -> float:
    """The share of some random grids on which the program breaks a tie."""
    _, tied = machine.run(program[None], battery(colours)[-400:], 2 * SIDE)
    return float(tied.mean())


@cache
def _colour_maps(named: int, either: int) -> NDArray[np.uint8]:
    """(M, 2, 10): a permutation and its inverse for each injective map of `named` into `either`.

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
    work: Canvases,
) -> int:
    """The first of `maps` under which `known`, turned, gives the outputs, or -1."""
    g = 0  # A grid that refutes one map tends to refute the next, so each starts from there.
    for m in range(len(maps)):
        agreed = 0
        for _ in range(len(inputs)):
            hidden = disguise(grid_on(inputs, g), inverse(turn), maps[m, 1], layer(work, 3))
            result, tied = run(table, known, hidden, LARGEST_SIDE, work)
            if result.size and not tied:
                result = disguise(result, turn, maps[m, 0], layer(work, 3))
                if not equal(result, grid_on(outputs, g)):
                    agreed = 0
                    break
                agreed += 1
            g = (g + 1) % len(inputs)
        if agreed >= LEAST_GRIDS:
            return m
    return -1
