"""Carries a packed state through an action, in one compiled call."""

from typing import NamedTuple

from ...compiled import inner, kernel
from ...grids import CLICK, NO_KEY, Ints, Mask
from ..boards.board import COLUMNS, HEADING, Things
from ..boards.drawing import draw
from ..boards.records import Rows
from . import packing as p
from .frames import lay_final
from .program import Program
from .situations import Cast, Deed, situation_of
from .step import judge, run
from .tape import Frame, Small, Tape

UNLAID = -1
"""In place of a length: the bench is not laid for this state."""
PERIOD, TIMED, PICKS, LAST_KEYS, HEADINGS, HOMES, JUDGES = range(7)
"""What laws need: the steps after which their phases repeat, or 0; then whether they read the
clock, the last pick, the last key, headings and homes; and whether any speaks of the ending."""
STILL, MOVED, PAINTED = range(3)
"""What a step has done to the board."""


class Bench(NamedTuple):
    """What a simulator works in. It is laid for one backdrop at a time."""

    needs: Small
    base: Things
    base_pixels: Ints
    first: Rows[Frame]
    """The first frame of a step on the backdrop."""
    runs: Small
    pixels: Ints
    """The backdrop, packed and whole."""
    is_met: Mask
    """The looks that the program is compiled for."""
    things: Things
    after: Things
    paints: Small
    canvas: Ints
    flat_canvas: Ints
    fired: Small
    out: Small


@inner
def _is_laid(bench: Bench, packed: Small, count: int) -> bool:
    if count == p.UNSOUND or packed[p.TAG] != bench.out[p.TAG]:
        return False
    start = p.runs_start(packed)
    if len(packed) - start != len(bench.runs) or not 0 <= packed[p.HELD] < len(bench.is_met):
        return False
    for place in range(len(bench.runs)):
        if packed[start + place] != bench.runs[place]:
            return False
    for place in range(p.HEAD + packed[p.MISSING], start, COLUMNS):
        if packed[place] >= len(bench.is_met) or not bench.is_met[packed[place]]:
            return False
    return True


@inner
def _has_moved(before: Things, after: Things) -> bool:
    differs = len(before) != len(after)
    for row in range(min(len(before), len(after))):
        for column in range(HEADING):
            differs |= before[row, column] != after[row, column]
    return differs


@inner
def _pack_backdrop(tape: Tape, bench: Bench, painted: int, length: int) -> tuple[int, bool]:
    """Add the backdrop after so many paints. Gives the length, and whether it has changed."""
    differs = False
    if painted:
        for y in range(bench.pixels.shape[0]):
            for x in range(bench.pixels.shape[1]):
                bench.canvas[y, x] = bench.pixels[y, x]
        draw(bench.canvas, bench.paints[:painted], tape.looks, tape.pixels, True)
        end = p.pack_pixels(bench.flat_canvas, bench.base_pixels, bench.out, length)
        differs = end - length != len(bench.runs)
        for place in range(min(end - length, len(bench.runs))):
            differs |= bench.out[length + place] != bench.runs[place]
        return end, differs
    for place in range(len(bench.runs)):
        bench.out[length + place] = bench.runs[place]
    return length + len(bench.runs), differs


@inner
def _pack_hidden(needs: Small, packed: Small, frame: Frame, change: int, out: Small) -> None:
    picks = needs[PICKS] and change != STILL and frame.key == CLICK
    out[p.PICK_Y] = frame.click_y if picks else packed[p.PICK_Y]
    out[p.PICK_X] = frame.click_x if picks else packed[p.PICK_X]
    out[p.CLOCK] = frame.clock + 1 if needs[TIMED] else 0
    out[p.PHASE] = (frame.clock + 1) % needs[PERIOD] if needs[PERIOD] else 0
    out[p.LAST_KEY], out[p.HELD] = frame.key if needs[LAST_KEYS] else NO_KEY, packed[p.HELD]


@kernel
def advance(
    tape: Tape,
    program: Program,
    bench: Bench,
    cast: Cast,
    packed: Small,
    given: tuple[int, int, int, int, int],
) -> tuple[int, int, int, int, int, int, int]:
    """Step by a key, its way, a click's row and column, and the actions that are left.

    The next state is put in `bench.out`. This gives its length, what has been done to the board,
    the situation, the ending, the reward, the frame in which things changed, and the count of
    things. If the backdrop is `PAINTED`, it must be cut before the step can be judged.
    """
    count = p.unpack_things(packed, bench.base, tape.looks, bench.things)
    if not _is_laid(bench, packed, count):
        return UNLAID, STILL, 0, 0, 0, 0, 0
    tape.frames[0] = bench.first[0]
    frame, things, needs, patch = tape.frames[0], bench.things[:count], bench.needs, 0
    frame.key, frame.pointed, frame.click_y, frame.click_x, frame.actions_left = given
    frame.pick_y, frame.pick_x = packed[p.PICK_Y], packed[p.PICK_X]
    frame.last_key, frame.held = packed[p.LAST_KEY], packed[p.HELD]
    frame.clock = packed[p.CLOCK] if needs[TIMED] else packed[p.PHASE]
    if frame.key == CLICK:
        owner = tape.places[frame.owners + frame.click_y * frame.width + frame.click_x]
        patch = tape.things[frame.patches + owner].look
    deed = Deed(given[0], given[1], given[2], given[3], patch + 0, frame.stride, frame.held)
    situation = situation_of(bench.pixels, things, tape.looks, tape.pixels, cast, deed)
    number, count, painted = run(tape, things, program, bench.fired, bench.after, bench.paints)
    after, kept = bench.things[:count], bench.after[:count]
    change = MOVED if _has_moved(things, kept) else STILL
    for row in range(count):
        for column in range(COLUMNS):
            after[row, column] = kept[row, column]
    length = p.pack_things(
        after, bench.base, tape.looks, needs[HEADINGS] != 0, needs[HOMES] != 0, bench.out
    )
    length, is_painted = _pack_backdrop(tape, bench, painted, length)
    change, ending, reward = PAINTED if is_painted else change, 0, 0
    _pack_hidden(needs, packed, frame, change, bench.out)
    if needs[JUDGES] and not is_painted:
        tape.frames[number + 1] = tape.frames[number]
        final = tape.frames[number + 1]
        final.things, final.paints = final.things_end, -1
        lay_final(tape, number + 1, kept)
        ending, reward = judge(tape, number + 1, program, bench.fired)
    return length, change, situation, ending, reward, number, count
