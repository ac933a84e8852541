"""Steps many packed states, and draws their grids, in one compiled call."""

from typing import NamedTuple

from ..boards.board import LOOK, Things, X, Y
from ..boards.catalogue import CLEAR
from ..compiled import inner, kernel
from ..grids import Ints, Mask
from ..language.words import MOST_LEFT, Attribute
from ..running import advancing as a
from ..running.causes import note_firings
from ..running.packing import ADDED, MISSING, unpack_pixels
from ..running.tape import Small, Tape
from ..simulating.stepper import Workshop
from .desks import Desks, at_desk


class Slots(NamedTuple):
    """Each array has an entry for each episode."""

    states: Small
    """(episodes, room): packed states, which have the `lengths`."""
    lengths: Ints
    keys: Ints
    seeds: Ints
    """What the next step is given."""
    grids: Small
    """(episodes, height, width, channels), with one channel for a plain grid."""
    rewards: Ints
    endings: Ints
    situations: Ints
    is_lawful: Mask
    """Whether any law has fired, if there is scratch for finding that out."""


class Easel(NamedTuple):
    """What it takes to draw a board as its reader would."""

    cells: Small
    """(values, channels): the cell that each value stands for."""
    depths: Small
    """For each look: a thing is drawn over those of a lower depth."""
    fronts: Mask
    """The flat pixels of the backdrop that things pass behind."""
    pixels: Ints
    nearest: Small
    """Scratch: the flat picture, and the depth of what shows in each of its pixels."""
    highest: int
    """The greatest depth if cells are stacks, and otherwise -1."""


@inner
def _draw_layers(tape: Tape, things: Things, grid: Small) -> None:
    grid[:] = 0
    for thing in things:
        look = tape.looks[thing[LOOK]]
        layer = look.layer - 1
        grid[thing[Y], thing[X], layer] = look.attributes[Attribute.CHANNEL.value + layer]


@inner
def _draw_stacks(tape: Tape, things: Things, easel: Easel, grid: Small) -> None:
    """Put the things on their cells' stacks, from the lowest up."""
    grid[:] = 0
    for depth in range(easel.highest + 1):
        for thing in things:
            if easel.depths[thing[LOOK]] == depth:
                cell = grid[thing[Y], thing[X]]
                for channel in range(len(cell) - 1, 0, -1):
                    cell[channel] = cell[channel - 1]
                cell[0] = tape.looks[thing[LOOK]].layer


@inner
def _draw_picture(tape: Tape, things: Things, easel: Easel, grid: Small) -> None:
    """Draw things over the backdrop that is in `easel.pixels`."""
    height, width, channels = grid.shape
    easel.nearest[:] = 0
    for thing in things:
        look, depth = tape.looks[thing[LOOK]], easel.depths[thing[LOOK]]
        for v in range(max(-thing[Y], 0), min(look.height, height - thing[Y])):
            for u in range(max(-thing[X], 0), min(look.width, width - thing[X])):
                value = tape.pixels[look.start + v * look.width + u]
                place = (thing[Y] + v) * width + thing[X] + u
                if value != CLEAR and depth >= easel.nearest[place] and not easel.fronts[place]:
                    easel.pixels[place], easel.nearest[place] = value, depth
    for channel in range(channels):
        for place in range(height * width):
            grid.flat[place * channels + channel] = easel.cells[easel.pixels[place], channel]


@kernel
def step_slots(
    shop: Workshop,
    desks: Desks,
    easel: Easel,
    slots: Slots,
    chosen: Ints,
    ways: Ints,
    has_fired: Mask,
) -> tuple[int, int]:
    """Step the chosen episodes in turn, until one meets a new look.

    This gives how many have been stepped. If that is not all, it also gives the length of the state
    in `bench.out` that has the look, or 0 if the next episode's own state has it. `ways` has the
    way that each key points. `has_fired` is scratch for each law, or else is empty.
    """
    program, out = shop.program, shop.bench.out
    for done in range(len(chosen)):
        slot = int(chosen[done])
        tape, bench = at_desk(shop.tape, shop.bench, desks, slot)
        key, packed = slots.keys[slot], slots.states[slot][: slots.lengths[slot]]
        given = key, int(ways[key]), -1, -1, MOST_LEFT, slots.seeds[slot]
        length, change, situation, ending, reward, frames = a.advance(
            tape, program, bench, shop.shears, shop.cast, packed, given
        )
        if change == a.UNMET:
            return done, length
        for place in range(length):
            slots.states[slot, place] = out[place]
        slots.lengths[slot], slots.situations[slot] = length, situation
        slots.endings[slot], slots.rewards[slot] = ending, reward
        if len(has_fired):
            has_fired[:] = False
            note_firings(tape, program, frames, bench.fired, has_fired)
            slots.is_lawful[slot] = has_fired.any()
        things = bench.after[: len(bench.base) + out[ADDED] - out[MISSING]]
        if easel.highest >= 0:
            _draw_stacks(tape, things, easel, slots.grids[slot])
        elif tape.frames[0].is_layered:
            _draw_layers(tape, things, slots.grids[slot])
        else:
            unpack_pixels(out[:length], bench.base_pixels, easel.pixels)
            _draw_picture(tape, things, easel, slots.grids[slot])
    return len(chosen), 0
