"""Grids that tell operations apart, and what they show of an operation."""

import itertools
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .generator import GridSettings, draw_grids
from .grids import COLOURS, PAD, Canvases, pad
from .operations import Machine
from .operations.interpreter import Programs

SIDE = 6
RANDOM_GRIDS = 2000
MOST_NAMED = 3


@cache
def battery(colours: int) -> Canvases:
    """Return the test grids, (2019, 6, 6): 19 that separate operations, and then random ones.

    The built ones hold every colour, in unequal numbers where they fit, and few are square.
    """
    rng = np.random.default_rng(1)
    shapes = [(5, 6), (6, 5), (4, 5), (3, 3), *itertools.product(range(3, SIDE + 1), repeat=2)]
    built = []
    for height, width in shapes[:19]:
        spare = rng.choice([0, 0, int(rng.integers(1, colours + 1))], height * width)
        cells = np.concatenate([np.arange(1, colours + 1), spare])[: height * width]
        built.append(rng.permutation(cells).reshape(height, width))
    drawn = draw_grids(GridSettings(colours=colours), rng, RANDOM_GRIDS)
    return np.concatenate([pad(built, SIDE), drawn])


@cache
def screening_grids(colours: int) -> Canvases:
    """Return 160 grids: the start of the battery, and then those of it with one or two colours."""
    grids = battery(colours)
    few = np.bitwise_count(colour_bits(grids)) <= 2
    return np.concatenate([grids[:48], grids[48:][few[48:]][:112]])


def members(bits: int) -> list[int]:
    """The colours in a set of bits."""
    return [colour for colour in range(1, COLOURS) if bits >> colour & 1]


def colour_bits(canvases: Canvases) -> NDArray[np.int64]:
    """Return the set of colours on each canvas, as bits."""
    return np.bitwise_or.reduce(1 << canvases.astype(np.int64), axis=(1, 2)) & (1 << COLOURS) - 2


def named_colours(machine: Machine, colours: int) -> NDArray[np.int64]:
    """Return, as bits, the colours that each operation treats differently from the others.

    Colours are alike if exchanging them commutes with the operation. The largest class of alike
    colours is the unnamed one. An operation that tells more than `MOST_NAMED` apart, as one that
    takes a maximum does, goes by their order rather than their names, and names none.
    """
    grids = battery(colours)[:128]
    plain, tied = run_singles(machine, grids)
    alike = np.tile(np.eye(COLOURS, dtype=np.bool_), (len(plain), 1, 1))
    for first, second in itertools.combinations(range(1, colours + 1), 2):
        exchange = np.arange(PAD + 1, dtype=np.uint8)
        exchange[[first, second]] = second, first
        outputs, tied_too = run_singles(machine, exchange[grids])
        agrees = (exchange[outputs] == plain).all(axis=(2, 3)) | tied | tied_too
        alike[:, first, second] = alike[:, second, first] = agrees.all(axis=1)
    classes = alike[:, 1 : colours + 1]
    unnamed = classes[np.arange(len(classes)), classes.sum(axis=2).argmax(axis=1)]
    named = ~unnamed[:, 1 : colours + 1]
    return named @ (1 << np.arange(1, colours + 1)) * (named.sum(axis=1) <= MOST_NAMED)


def blind_to_colour(machine: Machine, colours: int) -> NDArray[np.bool_]:
    """Return whether each operation is blind to colour.

    It is so if the input's empty cells alone decide the output's size and empty cells.
    """
    grids = battery(colours)[:256]
    shapes, _ = run_singles(machine, grids)
    blind = np.ones(len(shapes), np.bool_)
    for colour in range(1, colours + 1):
        painted = np.where((grids == 0) | (grids == PAD), grids, colour).astype(np.uint8)
        outputs, _ = run_singles(machine, painted)
        same = ((outputs == 0) == (shapes == 0)) & ((outputs == PAD) == (shapes == PAD))
        blind &= same.all(axis=(1, 2, 3))
    return blind


def colour_traits(
    machine: Machine, colours: int, programs: Programs
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Return each program's named colours, as bits, and whether it is blind to colour."""
    # The last entry of each table answers for `STOP`.
    named = np.append(named_colours(machine, colours), 0)[programs]
    blind = np.append(blind_to_colour(machine, colours), True)[programs]
    return np.bitwise_or.reduce(named, axis=1), blind.all(axis=1)


def run_singles(machine: Machine, grids: Canvases) -> tuple[Canvases, NDArray[np.bool_]]:
    """Run each operation alone, as `Machine.run` does, with room for a grid to treble in size."""
    return machine.run(np.arange(len(machine.operations))[:, None].copy(), grids, 3 * SIDE)
