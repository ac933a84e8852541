"""Lets each episode keep its own backdrop ready between its steps.

A workshop remembers only the backdrops of its last step, and cutting another into patches takes as
long as the rest of a step. So each episode gets a *desk*, which is its own copy of the parts of the
workshop that hold backdrops. The desks' rows and rasters lie end to end, before the room that they
all share for a step's frames. An episode's tape begins at its desk.
"""

from typing import NamedTuple

import numpy as np

from ..boards.board import Things
from ..boards.cutting import UNKNOWN
from ..compiled import inner
from ..grids import Ints
from ..running.advancing import FIRST_PATCH, PATCHES, Bench
from ..running.tape import Small, Tape
from ..simulating.stepper import Workshop

MOST_PIXELS = 2**18
"""Episodes share desks if their boards have more pixels in all."""


class Desks(NamedTuple):
    """The arrays of a tape, and then those of a bench with an entry for each desk."""

    things: np.ndarray
    places: Small
    first: np.ndarray
    slots: Small
    pixels: Ints
    flat_pixels: Ints
    patches: Things


def desks_for(shop: Workshop, episodes: int) -> Desks:
    """Empty desks for so many episodes."""
    tape, bench, size = shop.tape, shop.bench, len(shop.bench.base_pixels)
    count, rows = max(min(episodes, MOST_PIXELS // size), 1), FIRST_PATCH + 2 * size
    own_things, own_first = np.asarray(tape.things), np.asarray(bench.first)
    things = np.zeros((count - 1) * rows + len(own_things), own_things.dtype)
    things[: count * rows].reshape(count, rows)[:, :FIRST_PATCH] = own_things[:FIRST_PATCH]
    places = np.zeros((count - 1) * 2 * size + len(tape.places), np.int32)
    first, later = own_first.repeat(count), np.arange(count)[::-1]
    first["things"] += later * rows
    first["places_end"] += later * 2 * size
    slots = np.empty((count, *bench.slots.shape), np.int32)
    slots[..., PATCHES] = UNKNOWN
    pixels = np.empty((count, *bench.pixels.shape), np.int16)
    patches = np.empty((count, *bench.patches.shape), np.int32)
    return Desks(things, places, first, slots, pixels, pixels.reshape(count, 2, size), patches)


@inner
def at_desk(tape: Tape, bench: Bench, desks: Desks, episode: int) -> tuple[Tape, Bench]:
    """A workshop's tape and bench, as one episode has them."""
    desk, size = episode % len(desks.first), len(bench.base_pixels)
    things, places = (
        desks.things[desk * (FIRST_PATCH + 2 * size) :],
        desks.places[desk * 2 * size :],
    )
    own_tape = Tape(things, tape.frames, places, tape.looks, tape.pixels, tape.seen, tape.dice)
    return own_tape, Bench(
        bench.needs,
        bench.base,
        bench.base_pixels,
        desks.first[desk : desk + 1],
        desks.slots[desk],
        desks.pixels[desk],
        desks.flat_pixels[desk],
        desks.patches[desk],
        bench.is_met,
        bench.things,
        bench.after,
        bench.paints,
        bench.changes,
        bench.fired,
        bench.out,
    )
