"""Draws input grids, and pairs that programs change, in compiled code."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .grids import COLOURS, PAD, Canvases, Grid
from .operations import Machine
from .operations.compiling import compiled, inner
from .operations.interpreter import Programs, Table, run, workspace
from .operations.views import TURNS, corner, disguise, equal, grid_on, layer

STYLES = ("noise", "rectangles", "rectangles_and_noise")
MOST_TRIES = 200_000

type Stream = NDArray[np.uint64]
"""The state of a SplitMix64 stream, (1,), which costs a tenth of a NumPy generator's call."""


class GridSettings(NamedTuple):
    """How input grids are drawn, and the canvas that no step may outgrow."""

    smallest: int = 3
    largest: int = 6
    colours: int = 9
    canvas: int = 12
    styles: int = 0b111
    """A bit for each of `STYLES`. Those that are set are equally likely."""


class Disguises(NamedTuple):
    """A disguise for each of N episodes: a dihedral transform, and a permutation of the colours."""

    turns: NDArray[np.int64]
    colours: NDArray[np.uint8]

    @classmethod
    def draw(cls, rng: np.random.Generator, count: int, colours: int, augment: bool) -> "Disguises":
        """Draw disguises of the colours 1 to `colours`, or the identity without `augment`."""
        table = np.tile(np.arange(COLOURS, dtype=np.uint8), (count, 1))
        if not augment:
            return cls(np.zeros(count, np.int64), table)
        table[:, 1 : colours + 1] = rng.permuted(table[:, 1 : colours + 1], axis=1)
        return cls(rng.integers(len(TURNS), size=count), table)

    def apply(self, canvases: Canvases) -> Canvases:
        """Disguise (N, K, side, side) canvases."""
        out = np.full(canvases.shape, PAD, np.uint8)
        _disguise_all(np.ascontiguousarray(canvases), self, out)
        return out


def draw_grids(settings: GridSettings, rng: np.random.Generator, count: int) -> Canvases:
    """Draw input grids, (count, largest, largest)."""
    canvases = np.full((count, settings.largest, settings.largest), PAD, np.uint8)
    _draw_grids(settings, _stream(rng), _palette(settings), canvases)
    return canvases


def draw_pairs(
    machine: Machine,
    programs: Programs,
    settings: GridSettings,
    rng: np.random.Generator,
    pairs: int,
    augment: bool,
) -> tuple[Canvases, Canvases]:
    """Draw inputs and outputs, each (N, pairs, canvas, canvas), for N programs.

    A grid is redrawn until its program changes it and no step outgrows the canvas.
    """
    disguises = Disguises.draw(rng, len(programs), settings.colours, augment)
    grids = np.full((2, len(programs), pairs, settings.canvas, settings.canvas), PAD, np.uint8)
    inputs, outputs = grids.reshape(2, -1, settings.canvas, settings.canvas)
    state = _stream(rng), _palette(settings), workspace()
    with machine.running() as table:
        stuck = _draw_pairs(table, programs, settings, disguises, state, inputs, outputs)
    if stuck >= 0:
        rule = ", ".join(machine.decode(programs[stuck]))
        raise InputError(f"The rule {rule} changed none of {MOST_TRIES} grids within the canvas.")
    return grids[0], grids[1]


def _stream(rng: np.random.Generator) -> Stream:
    return rng.integers(2**64, size=1, dtype=np.uint64)


def _palette(settings: GridSettings) -> NDArray[np.uint8]:
    return np.arange(1, settings.colours + 1, dtype=np.uint8)


@inner
def _below(stream: Stream, bound: int) -> int:
    """A uniform integer from 0 to `bound` - 1."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (int(np.int64(bits >> np.uint64(32))) * bound) >> 32


@inner
def _draw_grid(
    settings: GridSettings, stream: Stream, palette: NDArray[np.uint8], out: Grid
) -> Grid:
    """Draw one grid at the top left of `out`, and return that view. Shuffles `palette`."""
    sides = settings.largest - settings.smallest + 1
    height = settings.smallest + _below(stream, sides)
    width = settings.smallest + _below(stream, sides)
    used = min(2, len(palette)) + _below(stream, max(1, min(5, len(palette)) - 1))
    for i in range(used):
        j = i + _below(stream, len(palette) - i)
        palette[i], palette[j] = palette[j], palette[i]
    style = _below(stream, 3)
    while not settings.styles >> style & 1:
        style = _below(stream, 3)
    rectangles = 1 + _below(stream, 4 - style) if style else 0
    noise_per_mille = (200 + _below(stream, 301), 0, 100)[style]

    for y in range(height):
        for x in range(width):
            out[y, x] = 0
    for _ in range(rectangles):
        tall = 1 + _below(stream, min(height, max(2, height // 2)))
        wide = 1 + _below(stream, min(width, max(2, width // 2)))
        top, left = _below(stream, height - tall + 1), _below(stream, width - wide + 1)
        colour = palette[_below(stream, used)]
        for y in range(top, top + tall):
            for x in range(left, left + wide):
                out[y, x] = colour
    if noise_per_mille:
        for y in range(height):
            for x in range(width):
                if _below(stream, 1000) < noise_per_mille:
                    out[y, x] = palette[_below(stream, used)]
    return corner(out, height, width)


@compiled
def _draw_grids(
    settings: GridSettings, stream: Stream, palette: NDArray[np.uint8], canvases: Canvases
) -> None:
    for n in range(len(canvases)):
        _draw_grid(settings, stream, palette, layer(canvases, n))


@compiled
def _draw_pairs(
    table: Table,
    programs: Programs,
    settings: GridSettings,
    disguises: Disguises,
    state: tuple[Stream, NDArray[np.uint8], Canvases],
    inputs: Canvases,
    outputs: Canvases,
) -> int:
    """Fill (N * K, canvas, canvas) canvases. Returns a program that yields no pair, or -1."""
    stream, palette, work = state
    pairs = len(inputs) // max(len(programs), 1)
    for n in range(len(programs)):
        program, turn, colours = programs[n], disguises.turns[n], disguises.colours[n]
        slot, tries = n * pairs, 0
        while slot < (n + 1) * pairs:
            before = _draw_grid(settings, stream, palette, layer(work, 3))
            after, _ = run(table, program, before, settings.canvas, work)
            tries += 1
            if after.size and not equal(before, after):
                disguise(before, turn, colours, layer(inputs, slot))
                disguise(after, turn, colours, layer(outputs, slot))
                slot, tries = slot + 1, 0
            elif tries == MOST_TRIES:
                return n
    return -1


@compiled
def _disguise_all(canvases: Canvases, disguises: Disguises, out: Canvases) -> None:
    for n in range(len(canvases)):
        for k in range(canvases.shape[1]):
            grid = grid_on(canvases[n], k)
            disguise(grid, disguises.turns[n], disguises.colours[n], layer(out[n], k))
