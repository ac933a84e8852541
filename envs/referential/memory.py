"""Finds a known program that fits an episode's pairs in one of the audit's disguises.

A program can name six colours, which is 60,480 recolourings. So the search settles the episode's
colours one at a time, and tests each pair as soon as all of its colours are settled.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .episodes import Episodes
from .grids import COLOURS, LARGEST_SIDE, PAD, Canvases, Grid, pad, unpad
from .operations import Machine, Rule
from .operations.compiling import compiled, inner
from .operations.interpreter import Programs, Table, run, workspace
from .operations.views import ONE_COLOUR, TURNS, digest, disguise, equal, grid_on, layer, turned
from .probes import colour_bits, colour_traits, members

type Integers = NDArray[np.int64]


class ProgramFit(NamedTuple):
    """A known program, and how it sees a grid: after a turn, and with colour c as `colours[c]`."""

    program: int
    turn: int
    colours: tuple[int, ...]


class ProgramMemory:
    """Known programs, each under every dihedral transform and permutation of the colours.

    Colours that a program does not name differ only in how its ties fall, so one of their
    arrangements stands for all, as in the audit.
    """

    def __init__(self, machine: Machine, colours: int, known: Sequence[Rule]) -> None:
        self.machine, self.colours, self.programs = machine, colours, machine.encode(known)
        self.named, self.blind = colour_traits(machine, colours, self.programs)

    def first_fit(self, inputs: Canvases, outputs: Canvases) -> ProgramFit | None:
        """The first program that gives all of the outputs, on (pairs, side, side) canvases."""
        every = (2 << self.colours) - 2
        used = (colour_bits(inputs) | colour_bits(outputs)) & every
        simplest_first = np.argsort(np.bitwise_count(used), kind="stable")
        met = np.bitwise_or.accumulate(used[simplest_first]).tolist()
        order = np.array([*dict.fromkeys(c for bits in (*met, every) for c in members(bits))])
        due = np.array([bits.bit_count() for bits in met])
        grids = np.concatenate(np.stack([inputs, outputs], 1)[simplest_first])
        image = np.arange(COLOURS, dtype=np.uint8)
        state = image, np.zeros(COLOURS + 1, np.int64), workspace()
        with self.machine.running() as table:
            known = self.programs, self.named, self.blind
            found = _first_fit(table, known, grids, order, due, state)
        return None if found < 0 else ProgramFit(*divmod(found, len(TURNS)), tuple(image.tolist()))

    def fits(self, episodes: Episodes) -> NDArray[np.bool_]:
        """Return, for each episode, whether one program fits all its pairs, the query's too."""
        pairs = zip(episodes.inputs, episodes.outputs, strict=True)
        return np.array([self.first_fit(*grids) is not None for grids in pairs], np.bool_)

    def apply(self, fit: ProgramFit, grid: Grid) -> Grid | None:
        """The disguised program's output, or None if a step outgrows the largest canvas."""
        colours = np.array(fit.colours, np.uint8)
        plain = colours[_turn(grid, fit.turn)]
        outputs, _ = self.machine.run(
            self.programs[fit.program][None], pad([plain], LARGEST_SIDE), LARGEST_SIDE
        )
        if outputs[0, 0, 0, 0] == PAD:
            return None
        return colours.argsort().astype(np.uint8)[_turn_back(unpad(outputs[0, 0]), fit.turn)]


def _turn(grid: Grid, turn: int) -> Grid:
    return _flip(grid.T if turn & 4 else grid, turn)


def _turn_back(grid: Grid, turn: int) -> Grid:
    return _flip(grid, turn).T if turn & 4 else _flip(grid, turn)


def _flip(grid: Grid, turn: int) -> Grid:
    return grid[:: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]


@compiled
def _first_fit(
    table: Table,
    known: tuple[Programs, Integers, NDArray[np.bool_]],
    grids: Canvases,
    order: Integers,
    due: Integers,
    state: tuple[NDArray[np.uint8], Integers, Canvases],
) -> int:
    """Return the first fit as `8 * program + turn`, or -1.

    Inputs and outputs alternate in `grids`.
    """
    programs, named, blind = known
    for p in range(len(programs)):
        program = programs[p]
        for turn in range(len(TURNS)):
            if blind[p] and not _shapes_fit(table, program, turn, grids, state[2]):
                continue
            if _colours_fit(table, program, turn, named[p], grids, order, due, state):
                return p * len(TURNS) + turn
    return -1


@inner
def _shapes_fit(
    table: Table, program: Programs, turn: int, grids: Canvases, work: Canvases
) -> bool:
    for k in range(0, len(grids), 2):
        result, _ = run(table, program, turned(grid_on(grids, k), turn), LARGEST_SIDE, work)
        if digest(result, ONE_COLOUR) != digest(turned(grid_on(grids, k + 1), turn), ONE_COLOUR):
            return False
    return True


@inner
def _colours_fit(
    table: Table,
    program: Programs,
    turn: int,
    named: int,
    grids: Canvases,
    order: Integers,
    due: Integers,
    state: tuple[NDArray[np.uint8], Integers, Canvases],
) -> bool:
    """Backtrack over permutations, and leave one that fits in `image`, or else the identity.

    At depth d, `order[d]` swaps images with `order[chosen[d]]`. Pair k is tested at depth `due[k]`.
    """
    image, chosen, work = state
    depth = 0
    while True:
        fits = True
        for k in range(len(due)):
            if fits and due[k] == depth:
                before = disguise(grid_on(grids, 2 * k), turn, image, layer(work, 3))
                result, _ = run(table, program, before, LARGEST_SIDE, work)
                after = disguise(grid_on(grids, 2 * k + 1), turn, image, layer(work, 3))
                fits = equal(result, after)
        if fits and depth == due[-1]:
            return True
        if fits:
            chosen[depth] = depth
        while not fits:
            depth -= 1
            if depth < 0:
                return False
            _swap(image, order, depth, chosen[depth])
            chosen[depth] = _next_choice(image, order, named, depth, chosen[depth])
            fits = chosen[depth] < len(order)
        _swap(image, order, depth, chosen[depth])
        depth += 1


@inner
def _next_choice(
    image: NDArray[np.uint8], order: Integers, named: int, first: int, last: int
) -> int:
    """Return the next colour to try in the search for a permutation.

    It is the next place after `last` whose image is named, or is the one unnamed since `first`.
    """
    unnamed = 0
    for place in range(first, len(order)):
        is_named = named >> image[order[place]] & 1
        unnamed += 1 - is_named
        if place > last and (is_named or unnamed == 1):
            return place
    return len(order)


@inner
def _swap(image: NDArray[np.uint8], order: Integers, first: int, second: int) -> None:
    image[order[first]], image[order[second]] = image[order[second]], image[order[first]]
