"""Carries a packed state through an action, in one compiled call."""

from typing import NamedTuple

from ..boards.board import COLUMNS, LOOK, Things
from ..boards.cutting import UNKNOWN, Shears, cut
from ..boards.drawing import draw
from ..boards.records import Rows
from ..compiled import inner, kernel
from ..grids import CLICK, NO_KEY, Ints, Mask
from . import packing as p
from .counting import count_step, counts_that_hold, list_changes
from .frames import lay_final, write_rows
from .holding import have_moved, held_after
from .program import Program
from .situations import Cast, Deed, situation_of
from .step import judge, run
from .tape import BOARD_ROW, Frame, Small, Tape

PERIOD, TIMED, PICKS, LAST_KEYS, HEADINGS, HOMES, JUDGES, HOLDS, PITCH, LEFT, TOP = range(11)
"""What laws need: the steps after which their phases repeat, or 0; then whether they read the
clock, the last pick, the last key, headings and homes; whether any speaks of the ending; whether
states keep what is in hand; and the lattice of the backdrop."""
STILL, CHANGED, UNMET = range(3)
"""What a step has done to the board. `UNMET` is no step: a state has a look that the laws have not
been compiled for, or more things than there is room for."""
FIRST_PATCH = BOARD_ROW + 1
PATCHES, RUNS = range(2)
"""A slot's entry in `Bench.slots` has its count of patches, the length of its runs, and those."""

type Given = tuple[int, int, int, int, int, int]
"""A key, its way, a click's row and column, the actions that are left, and a seed."""


class Bench(NamedTuple):
    """What a simulator works in. Its tape begins with two slots, each of which holds a backdrop."""

    needs: Small
    base: Things
    base_pixels: Ints
    first: Rows[Frame]
    """The first frame of a step, apart from its backdrop and its moment."""
    slots: Small
    pixels: Ints
    flat_pixels: Ints
    patches: Things
    """Each of these has an entry for each slot."""
    is_met: Mask
    """The looks that the program is compiled for."""
    things: Things
    after: Things
    paints: Small
    changes: Small
    fired: Small
    out: Small


@inner
def _is_in_slot(slot: Small, packed: Small, start: int, end: int) -> bool:
    if slot[PATCHES] == UNKNOWN or slot[RUNS] != end - start:
        return False
    differs = False
    for place in range(end - start):
        differs |= slot[RUNS + 1 + place] != packed[start + place]
    return not differs


@inner
def _lay_backdrop(tape: Tape, bench: Bench, shears: Shears, number: int, runs: Small) -> bool:
    """Cut the pixels of a slot, which have some runs. Says whether all their looks are known."""
    slot, size, needs = bench.slots[number], len(bench.base_pixels), bench.needs
    lattice = needs[PITCH] + 0, needs[LEFT] + 0, needs[TOP] + 0
    count = slot[PATCHES] = cut(bench.pixels[number], lattice, tape.looks, shears)
    for row in range(count):
        look = shears.patches[row, LOOK]
        if look >= len(bench.is_met) or not bench.is_met[look]:
            slot[PATCHES] = UNKNOWN
        for column in range(COLUMNS):
            bench.patches[number, row, column] = shears.patches[row, column]
    if slot[PATCHES] == UNKNOWN:
        return False
    write_rows(tape.things, FIRST_PATCH + number * size, shears.patches[:count])
    height, width = shears.rasters.shape[1:]
    for y in range(height):
        for x in range(width):
            tape.places[number * size + y * width + x] = shears.rasters[1, y, x]
    slot[RUNS] = len(runs)
    for place in range(len(runs)):
        slot[RUNS + 1 + place] = runs[place]
    return True


@inner
def _slot_for(tape: Tape, bench: Bench, shears: Shears, packed: Small) -> int:
    """The slot that holds a sound state's backdrop, or `UNKNOWN` if one of its looks is unmet."""
    start = p.runs_start(packed)
    if not 0 <= packed[p.HELD] < len(bench.is_met):
        return UNKNOWN
    for place in range(p.missing_start(packed) + packed[p.MISSING], start, COLUMNS):
        if packed[place] >= len(bench.is_met) or not bench.is_met[packed[place]]:
            return UNKNOWN
    for number in range(2):
        if _is_in_slot(bench.slots[number], packed, start, len(packed)):
            return number
    bench.slots[0, PATCHES] = UNKNOWN
    is_sound = p.unpack_pixels(packed, bench.base_pixels, bench.flat_pixels[0])
    return 0 if is_sound and _lay_backdrop(tape, bench, shears, 0, packed[start:]) else UNKNOWN


@inner
def _show_slot(frame: Frame, bench: Bench, number: int) -> None:
    frame.owners = number * len(bench.base_pixels)
    frame.patches = FIRST_PATCH + frame.owners
    frame.patches_end = frame.patches + bench.slots[number, PATCHES]


@inner
def _begin(tape: Tape, bench: Bench, slot: int, packed: Small, given: Given) -> None:
    """Lay the first frame of a step."""
    tape.frames[0] = bench.first[0]
    frame = tape.frames[0]
    _show_slot(frame, bench, slot)
    frame.key, frame.pointed, frame.click_y, frame.click_x, frame.actions_left = given[:5]
    frame.pick_y, frame.pick_x = packed[p.PICK_Y], packed[p.PICK_X]
    frame.last_key, frame.held = packed[p.LAST_KEY], packed[p.HELD]
    frame.clock = packed[p.CLOCK] if bench.needs[TIMED] else packed[p.PHASE]
    tape.dice[0].seed = given[5]


@inner
def _situation(tape: Tape, bench: Bench, cast: Cast, slot: int, things: Things) -> int:
    frame, patch = tape.frames[0], 0
    if frame.key == CLICK:
        owner = tape.places[frame.owners + frame.click_y * frame.width + frame.click_x]
        patch += tape.things[frame.patches + owner].look
    action = frame.key, frame.pointed, frame.click_y, frame.click_x
    deed = Deed(*action, patch, frame.stride, frame.held)
    return situation_of(bench.pixels[slot], things, tape.looks, tape.pixels, cast, deed)


@inner
def _pack_backdrop(
    tape: Tape, bench: Bench, slot: int, painted: int, start: int
) -> tuple[int, int]:
    """Add the backdrop after so many paints. Gives the length, and the slot that has its pixels."""
    own, other = bench.slots[slot], 1 - slot
    if not painted:
        for place in range(own[RUNS]):
            bench.out[start + place] = own[RUNS + 1 + place]
        return start + own[RUNS], slot
    for place in range(len(bench.base_pixels)):
        bench.flat_pixels[other, place] = bench.flat_pixels[slot, place]
    draw(bench.pixels[other], bench.paints[:painted], tape.looks, tape.pixels, True)
    end = p.pack_pixels(bench.flat_pixels[other], bench.base_pixels, bench.out, start)
    if not _is_in_slot(bench.slots[other], bench.out, start, end):
        bench.slots[other, PATCHES] = UNKNOWN
    return end, slot if _is_in_slot(own, bench.out, start, end) else other


@inner
def _pack_hidden(needs: Small, packed: Small, frame: Frame, has_changed: bool, out: Small) -> None:
    picks = needs[PICKS] and has_changed and frame.key == CLICK
    out[p.PICK_Y] = frame.click_y if picks else packed[p.PICK_Y]
    out[p.PICK_X] = frame.click_x if picks else packed[p.PICK_X]
    out[p.CLOCK] = frame.clock + 1 if needs[TIMED] else 0
    out[p.PHASE] = (frame.clock + 1) % needs[PERIOD] if needs[PERIOD] else 0
    out[p.LAST_KEY], out[p.HELD] = frame.key if needs[LAST_KEYS] else NO_KEY, packed[p.HELD]


@inner
def _pack_remembered(
    tape: Tape,
    program: Program,
    bench: Bench,
    slots: tuple[int, int],
    things: tuple[Things, Things],
) -> None:
    """Carry what is in hand, and the tallies, through a step between two boards."""
    frame, out = tape.frames[0], bench.out
    size = len(bench.base_pixels) if slots[0] != slots[1] else 0
    old, new = bench.flat_pixels[slots[0]][:size], bench.flat_pixels[slots[1]][:size]
    if size and bench.needs[HOLDS]:
        patches = bench.patches[slots[0]][: frame.patches_end - frame.patches]
        backdrop = old, tape.places[frame.owners : frame.owners + size], patches
        held = out[p.HELD] + 0
        out[p.HELD] = held_after(tape.looks, backdrop, new, things, frame.floor, held, bench.fired)
    if len(program.counts):
        listed = list_changes(tape.looks, things[0], things[1], old, new, bench.changes)
        count_step(program.counts, out[p.HEAD :], frame.key, bench.changes[:listed])


@kernel
def advance(
    tape: Tape,
    program: Program,
    bench: Bench,
    shears: Shears,
    cast: Cast,
    packed: Small,
    given: Given,
) -> tuple[int, int, int, int, int, int]:
    """Step a state, and put the next one in `bench.out`.

    This gives the length of that state, what has been done to the board, the situation, the ending,
    the reward, and the count of the step's frames. If the answer is `UNMET`, the state in question
    is the next one or, if the length is 0, the given one.
    """
    needs, out = bench.needs, bench.out
    count = p.unpack_things(packed, bench.base, tape.looks, bench.things)
    if count == p.UNSOUND or packed[p.TAG] != out[p.TAG] or packed[p.TALLIES] != out[p.TALLIES]:
        return 0, UNMET, 0, 0, 0, 0
    slot = _slot_for(tape, bench, shears, packed)
    if slot == UNKNOWN or 2 * (count + bench.slots[slot, PATCHES]) > len(bench.after):
        return 0, UNMET, 0, 0, 0, 0
    _begin(tape, bench, slot, packed, given)
    frame, things = tape.frames[0], bench.things[:count]
    frame.counts = counts_that_hold(program.counts, packed[p.HEAD :])
    situation = _situation(tape, bench, cast, slot, things)
    number, count, painted = run(tape, things, program, bench.fired, bench.after, bench.paints)
    after, kept = bench.after[:count], (needs[HEADINGS] != 0, needs[HOMES] != 0)
    start = p.pack_things(after, bench.base, tape.looks, kept[0], kept[1], out)
    length, last = _pack_backdrop(tape, bench, slot, painted, start)
    has_changed = last != slot or have_moved(things, after)
    _pack_hidden(needs, packed, frame, has_changed, out)
    for place in range(p.HEAD, p.missing_start(packed)):
        out[place] = packed[place]
    _pack_remembered(tape, program, bench, (slot, last), (things, after))
    change = CHANGED if has_changed else STILL
    if not needs[JUDGES]:
        return length, change, situation, 0, 0, number + 1
    is_cut = bench.slots[last, PATCHES] != UNKNOWN
    if not (is_cut or _lay_backdrop(tape, bench, shears, last, out[start:length])):
        return length, UNMET, 0, 0, 0, 0
    tape.frames[number + 1] = tape.frames[number]
    final = tape.frames[number + 1]
    _show_slot(final, bench, last)
    final.things, final.paints = final.things_end, -1
    final.counts = counts_that_hold(program.counts, out[p.HEAD :])
    lay_final(tape, number + 1, after)
    ending, reward = judge(tape, number + 1, program, bench.fired)
    return length, change, situation, ending, reward, number + 2
