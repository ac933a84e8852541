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

from .grids import COLOURS, LARGEST_SIDE, PAD, Canvases, Grid
from .operations import Machine, Rule
from .operations.compiling import compiled, inner
from .operations.machine import Programs, Table, run, workspace
from .operations.views import (
    ONE_COLOUR,
    TURNS,
    digest,
    disguise,
    equal,
    grid_on,
    layer,
    turned,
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
        _fingerprints(machine, trained, screen, len(TURNS)),
        colour_bits(screen),
    )
    # A program that ties nearly always can witness nothing, in any disguise, and is slow to try.
    testable = np.array([_ties(machine, program, colours) for program in trained]) < MOST_TIES

    for program, (own,) in zip(held, _fingerprints(machine, held, screen, 1), strict=True):
        (outputs,), (tied,) = machine.run(program[None], battery(colours), LARGEST_SIDE)
        usable = ~tied & (outputs[:, 0, 0] != PAD)
        trials = battery(colours)[usable], outputs[usable]
        either = (named | np.bitwise_or.reduce(names[program])) * (named != 0)
        possible = np.tile(testable[:, None], len(TURNS)) & (usable.sum() >= LEAST_GRIDS)
        _screen(own, prints, screen_colours, either, blind, possible)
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


def _fingerprints(
    machine: Machine, programs: Programs, grids: Canvases, turns: int
) -> NDArray[np.int64]:
    """(P, turns, G, 2): hashes of each output's shape and of its pattern, or 0 after a tie.

    The shape is the size and the empty cells. The pattern is the grid, whatever its colours' names.
    """
    prints = np.zeros((len(programs), turns, len(grids), 2), np.int64)
    with machine.running() as table:
        _take_prints(table, programs, grids, prints, np.zeros(COLOURS, np.uint8), workspace())
    return prints


@inner
def _inverse(turn: int) -> int:
    """Only the two quarter turns are not their own inverses."""
    return 11 - turn if 5 <= turn <= 6 else turn


@inner
def _pattern(grid: Grid, labels: NDArray[np.uint8]) -> int:
    for colour in range(COLOURS):
        labels[colour] = 0
    seen = 0
    for y in range(grid.shape[0]):
        for x in range(grid.shape[1]):
            if grid[y, x] and not labels[grid[y, x]]:
                seen += 1
                labels[grid[y, x]] = seen
    return digest(grid, labels)


@compiled
def _take_prints(
    table: Table,
    programs: Programs,
    grids: Canvases,
    prints: NDArray[np.int64],
    labels: NDArray[np.uint8],
    work: Canvases,
) -> None:
    for p in range(len(programs)):
        for turn in range(prints.shape[1]):
            for g in range(len(grids)):
                grid = turned(grid_on(grids, g), _inverse(turn))
                result, tied = run(table, programs[p], grid, LARGEST_SIDE, work)
                if result.size and not tied:
                    prints[p, turn, g, 0] = digest(turned(result, turn), ONE_COLOUR)
                    prints[p, turn, g, 1] = _pattern(turned(result, turn), labels)


@compiled
def _screen(
    own: NDArray[np.int64],
    prints: NDArray[np.int64],
    grid_colours: NDArray[np.int64],
    moving_colours: NDArray[np.int64],
    blind: NDArray[np.bool_],
    possible: NDArray[np.bool_],
) -> None:
    """Rule out each (program, turn) that differs from `own` under every colour map in question.

    Patterns must agree on a grid that no map changes. Shapes must agree on every grid, if the
    program is blind to colour.
    """
    for p in range(len(prints)):
        for turn in range(prints.shape[1]):
            for g in range(len(own)):
                kind = 0 if grid_colours[g] & moving_colours[p] else 1
                ours, theirs = own[g, kind], prints[p, turn, g, kind]
                if ours != theirs and ours and theirs and (kind or blind[p]):
                    possible[p, turn] = False
                    break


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
            hidden = disguise(grid_on(inputs, g), _inverse(turn), maps[m, 1], layer(work, 3))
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
