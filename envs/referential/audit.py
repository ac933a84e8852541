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

from .generator import Disguises
from .grids import COLOURS, LARGEST_SIDE, Canvases
from .operations import Machine, Rule
from .operations.machine import (
    TURNS,
    Programs,
    Table,
    compiled,
    disguise,
    equal,
    grid_on,
    run,
    workspace,
)
from .probes import battery, blind_to_colour, colour_bits, named_colours, screening_grids

LEAST_GRIDS = 300
"""A match needs this many grids without a tie."""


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
    grids, screen, work = battery(colours), screening_grids(colours), workspace()
    held, trained = machine.encode(rules), machine.encode(known)
    # The last entry of each table answers for `STOP`.
    names = np.append(named_colours(machine, colours), 0)
    blind = np.append(blind_to_colour(machine, colours), True)
    trained_names = np.bitwise_or.reduce(names[trained], axis=1)
    sighted = ~blind[trained].all(axis=1)
    shapes = np.stack([_shapes(machine, trained, screen, turn) for turn in range(len(TURNS))], 1)
    screen_colours = colour_bits(screen)

    for program, own in zip(held, _shapes(machine, held, screen, 0), strict=True):
        either = trained_names | np.bitwise_or.reduce(names[program])
        possible = np.zeros(shapes.shape[:2], np.bool_)
        _screen(own, shapes, screen_colours, either * sighted, possible)
        witness = None
        for index, turn in np.argwhere(possible):
            maps = _colour_maps(int(trained_names[index]), int(either[index]))
            with machine.running() as table:
                found = _first_match(table, program, trained[index], turn, maps, grids, work)
            if found >= 0:
                named = _members(trained_names[index])
                moved = {c: int(maps[found, 0, c]) for c in named if maps[found, 0, c] != c}
                witness = Witness(known[index], TURNS[turn], moved)
                break
        yield witness


def _members(bits: int) -> list[int]:
    return [colour for colour in range(1, COLOURS) if bits >> colour & 1]


@cache
def _colour_maps(named: int, either: int) -> NDArray[np.uint8]:
    """(M, 2, 10): permutations and their inverses, one for each injective map of `named` colours
    into `either`'s. Both are sets of bits. The identity is first."""
    moved = _members(named)
    order = moved + _members(either & ~named)
    images = np.array(list(itertools.permutations(range(len(order)), len(moved))), np.int64)
    # The colours that a map leaves unused complete it to a permutation, in their order.
    rank = np.tile(np.arange(len(order)), (len(images), 1))
    np.put_along_axis(rank, images, np.arange(-len(moved), 0), axis=1)
    maps = np.tile(np.arange(COLOURS), (len(images), 1))
    maps[:, order] = np.array(order, np.int64)[rank.argsort(axis=1)]
    return np.stack([maps, maps.argsort(axis=1)], axis=1).astype(np.uint8)


def _shapes(machine: Machine, programs: Programs, grids: Canvases, turn: int) -> NDArray[np.int64]:
    """(P, G): a hash of each output's size and empty cells, or 0 after a tie or an overflow."""
    hashes = np.zeros((len(programs), len(grids)), np.int64)
    same = np.arange(COLOURS, dtype=np.uint8)
    inputs = Disguises(np.array([_inverse(turn)]), same[None]).apply(grids[None])[0]
    with machine.running() as table:
        _hash_shapes(table, programs, inputs, turn, same, hashes, workspace())
    return hashes


@compiled
def _inverse(turn: int) -> int:
    """Only the two quarter turns are not their own inverses."""
    return 11 - turn if turn in (5, 6) else turn


@compiled
def _hash_shapes(
    table: Table,
    programs: Programs,
    inputs: Canvases,
    turn: int,
    same: NDArray[np.uint8],
    hashes: NDArray[np.int64],
    work: NDArray[np.uint8],
) -> None:
    for g in range(len(inputs)):
        grid = grid_on(inputs[g])
        for p in range(len(programs)):
            result, tied = run(table, programs[p], grid, LARGEST_SIDE, work)
            if result.size and not tied:
                result = disguise(result, turn, same, work[3])
                digest = result.shape[0] * 64 + result.shape[1]
                for y in range(result.shape[0]):
                    for x in range(result.shape[1]):
                        digest = digest * 1_000_003 + (result[y, x] != 0)
                hashes[p, g] = digest << 1 | 1


@compiled
def _screen(
    own: NDArray[np.int64],
    shapes: NDArray[np.int64],
    grid_colours: NDArray[np.int64],
    unsafe_colours: NDArray[np.int64],
    possible: NDArray[np.bool_],
) -> None:
    """Mark the (program, turn) whose shapes agree with `own`.

    Which cells a program empties can depend on a colour that it names. Such a program is judged
    only on grids that no permutation in question would change.
    """
    for p in range(shapes.shape[0]):
        for turn in range(shapes.shape[1]):
            possible[p, turn] = True
            for g in range(len(own)):
                theirs = shapes[p, turn, g]
                if (
                    own[g] != theirs
                    and own[g]
                    and theirs
                    and not grid_colours[g] & unsafe_colours[p]
                ):
                    possible[p, turn] = False
                    break


@compiled
def _first_match(
    table: Table,
    program: Programs,
    known: Programs,
    turn: int,
    maps: NDArray[np.uint8],
    grids: Canvases,
    work: NDArray[np.uint8],
) -> int:
    """The first of `maps` under which `known`, turned, agrees with `program`, or -1."""
    for m in range(len(maps)):
        agreed = 0
        for g in range(len(grids)):
            grid = grid_on(grids[g])
            hidden = disguise(grid, _inverse(turn), maps[m, 1], work[3])
            theirs, tied = run(table, known, hidden, LARGEST_SIDE, work)
            if tied:
                continue
            theirs = disguise(theirs, turn, maps[m, 0], work[3])
            ours, tied = run(table, program, grid, LARGEST_SIDE, work)
            if tied or not (ours.size and theirs.size):
                continue
            if not equal(ours, theirs):
                agreed = 0
                break
            agreed += 1
        if agreed >= LEAST_GRIDS:
            return m
    return -1
