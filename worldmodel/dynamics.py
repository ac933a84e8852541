"""One step, compiled: things move, pixels are repainted, the step earns and may end the level.

`imagine` takes each stage from a program. A seen step goes through `begin`, `carry_out` and
`conclude`, and takes its moves from the tracker and its picture from the frame.
"""

from typing import Any

import numpy as np

from . import packing
from . import table as t
from .compiled import inner, kernel
from .grids import CLICK, EDGE, Ints
from .language import drawing, gauges, probes
from .language import program as p
from .language.effects import WIN
from .language.gauges import Pace
from .perception.layers import REWIND, ground_colour, move
from .perception.repainting import repaint
from .perception.scene import list_ahead, tabulate
from .perception.things import mix
from .table import Table
from .workspace import MOST_FIRINGS, Space

KEPT, DEPTH, BARS = range(3)
STARTS, FIRST_LAWS, GAUGES = 3, 8, 12
GAUGE = 8
HEAD = GAUGES + GAUGE * t.MOST_BARS
"""A program is this head and its laws, stage by stage and weakest first. The head has the mask of
registers that states keep, their depth of undo, and the count of bars; where each stage's laws
start and the last end, and each stage's first law's number; then each bar's length, pace, and
inert colours and keys."""

MOST_ROUNDS = 24
"""Moves are passed on, from pusher to load, this many times at most."""
MOST_IDLE = 60

type Given = tuple[int, int, int, int, int, int]
"""An action, as `Controls.describe` gives it."""


@inner
def _pace(program: Ints, bar: int) -> Pace:
    at = GAUGES + GAUGE * bar
    return Pace(program[at + 1], program[at + 2], program[at + 3], program[at + 4], program[at + 5])


@kernel
def begin(spaces: Any, program: Ints, state: Ints, action: Given) -> None:
    """Fill the table for an action in a state."""
    space = spaces[0]
    table = space.table
    packing.load(space, state)
    table.key, table.click_x, table.click_y, table.heading_x, table.heading_y, table.role = action
    table.stage = table.bar_spent = space.firings = space.rewound = 0
    table.can_rewind = len(state) > packing.scene_length(state, 0)
    table.actions_left = 1 << 20
    for bar in range(program[BARS]):
        if space.readings[bar] != gauges.HIDDEN:
            table.bar_spent |= space.readings[bar] == program[GAUGES + GAUGE * bar]
            left = _pace(program, bar).budget - space.counts[bar]
            table.actions_left = min(table.actions_left, left)
    tabulate(space)
    t.copy_image(table, table.canvas, table.before)


@inner
def _note(fired: Ints, count: int, law: int) -> int:
    if count < MOST_FIRINGS and not (count and fired[count - 1] == law):
        fired[count], count = law, count + 1
    return count


@inner
def choose_moves(table: Table, code: Ints, start: int, end: int, skipped: int, rows: Ints) -> None:
    """Give each row the move of the strongest law that has one for it, until nothing more moves.
    A row's `law` counts from 1."""
    for lap in range(MOST_ROUNDS):
        at, law, stirred = start, 0, False
        while at < end:
            law += 1
            tried = law != skipped and (lap == 0 or code[at + p.FOLLOWS])
            for k in range(p.select_rows(table, code, at, rows) if tried else 0):
                thing = table.things[rows[k]]
                vector = p.evaluate(table, code, at + code[at + p.EFFECT], rows[k])
                revised = law == thing.law and vector != t.pack(thing.dx, thing.dy)
                if (vector and law > thing.law) or revised:
                    dx, dy = t.unpack(vector)
                    reach = 2 * max(table.width, table.height)
                    if vector == REWIND or max(abs(dx), abs(dy)) < reach:
                        thing.dx, thing.dy, thing.law, stirred = dx, dy, law, True
            at += code[at]
        if not stirred:
            break


@inner
def draft(
    table: Table, code: Ints, start: int, end: int, skipped: int, rows: Ints, fired: Ints
) -> int:
    """Let the repainting laws work on the draft. Put into `fired` those that touch it, counted
    from 1, and give their number."""
    t.copy_image(table, table.canvas, table.draft)
    at, law, count = start, 0, 0
    while at < end:
        law += 1
        for k in range(p.select_rows(table, code, at, rows) if law != skipped else 0):
            drawing.wipe(table)
            p.evaluate(table, code, at + code[at + p.EFFECT], rows[k])
            count = _note(fired, count, law) if table.right else count
        at += code[at]
    return count


@inner
def outcome_of(
    table: Table, code: Ints, start: int, end: int, rows: Ints, skipped: int
) -> tuple[int, int]:
    """The reward or the ending of the strongest law that selects anything, and that law from 1."""
    at, law, ending, chosen = start, 0, 0, 0
    while at < end:
        law += 1
        if law != skipped and p.select_rows(table, code, at, rows):
            ending, chosen = p.evaluate(table, code, at + code[at + p.EFFECT], rows[0] + 0), law
        at += code[at]
    return ending, chosen


@inner
def _carry_selection(table: Table) -> None:
    hidden = table.hidden
    for row in range(1, table.count if hidden[t.SELECTION_X] >= 0 else 0):
        thing = table.things[row]
        if (thing.dx or thing.dy) and t.holds(thing, hidden[t.SELECTION_X], hidden[t.SELECTION_Y]):
            hidden[t.SELECTION_X] = min(max(hidden[t.SELECTION_X] + thing.dx, 0), table.width - 1)
            hidden[t.SELECTION_Y] = min(max(hidden[t.SELECTION_Y] + thing.dy, 0), table.height - 1)
            return


@inner
def _note_footing(table: Table) -> None:
    avatar = table.things[table.avatar]
    walked = probes.footprint(table, avatar, table.before) & ~avatar.colours if table.avatar else 0
    for k in range(4):
        table.hidden[t.WALKED + k] |= walked >> 16 * k & 0xFFFF


@kernel
def carry_out(spaces: Any, state: Ints) -> None:
    """Make the moves that the rows have, and fill the table again."""
    space = spaces[0]
    table = space.table
    table.stage, space.clicked_colour = 1, table.things[table.clicked].colour
    space.clicked_area = table.things[table.clicked].area
    if table.things[0].dx == REWIND:
        space.rewound = packing.scene_length(state, 0)
        packing.load_scene(space, state, space.rewound)
        tabulate(space)
        return
    _carry_selection(table)
    if move(space):
        tabulate(space)
        _note_footing(table)
    else:
        list_ahead(space)


@inner
def _take_or_put_back(table: Table, target: Any) -> int:
    """The held colour, once a small thing has given way to the ground or that colour is drawn."""
    held = table.hidden[t.HELD]
    takes = table.role == t.ARROW or not table.takers or table.takers & t.folded(table.key) != 0
    for row in range(1, table.count):
        thing = table.things[row]
        run = table.runs[thing.first]
        x, y = thing.x + run.x, thing.y + run.y
        shown = t.colour_at(table, target, x, y)
        if probes.is_figure(table, thing) and not thing.avatar and run.colour != shown != EDGE:
            if shown == held:
                return EDGE
            taken = table.avatar and t.gap(thing, table.things[table.avatar]) <= table.pitch
            if takes and taken and shown == ground_colour(table, table.backdrop, thing, EDGE):
                return thing.colour
    for y in range(table.height if held != EDGE else 0):
        for x in range(table.width if t.row_differs(table, table.canvas, target, y) else 0):
            if target[y, x] == held != table.canvas[y, x]:
                return EDGE
    return held


@kernel
def repaint_to(spaces: Any, seen: bool, described: bool) -> None:
    """Repaint the scene as the table's truth has it, if it is `seen`, or else as its draft does.
    The table's rows are brought up to date only if it is to be `described`."""
    space = spaces[0]
    table = space.table
    target = table.truth if seen else table.draft
    table.stage = 2
    if t.differ(table, table.canvas, target):
        table.hidden[t.HELD] = _take_or_put_back(table, target)
        repaint(space, target)
        t.copy_image(table, target, table.canvas)
        if described:
            tabulate(space)


@inner
def _note_change(table: Table) -> None:
    left, top, right, bottom = table.width, table.height, 0, 0
    for y in range(table.height):
        if t.row_differs(table, table.before, table.canvas, y):
            top, bottom = min(top, y), y + 1
            for x in range(table.width):
                if table.before[y, x] != table.canvas[y, x]:
                    left, right = min(left, x), max(right, x + 1)
    hidden = table.hidden
    hidden[t.CHANGE_LEFT], hidden[t.CHANGE_TOP] = left, top
    hidden[t.CHANGE_RIGHT], hidden[t.CHANGE_BOTTOM] = right, bottom


@inner
def _count_idle(space: Space, state: Ints, changed: bool) -> None:
    table, hidden = space.table, space.table.hidden
    if changed:
        for register in (t.IDLE_KEYS, t.IDLE_CLICKS):
            stored = state[space.rewound + packing.HIDDEN + register]
            hidden[register] = stored if space.rewound else 0
    elif table.role == t.UNDO:
        hidden[t.IDLE_KEYS], hidden[t.IDLE_CLICKS] = max(hidden[t.IDLE_KEYS] - 1, 0), 0
    else:
        register = t.IDLE_CLICKS if table.role == t.POINTER else t.IDLE_KEYS
        hidden[register] = min(hidden[register] + 1, MOST_IDLE)


@inner
def _run_registers(space: Space, state: Ints, kept: int, changed: bool) -> None:
    table, hidden = space.table, space.table.hidden
    hidden[t.CLOCK] = (hidden[t.CLOCK] + 1) % t.CYCLE
    hidden[t.PRESSES] = (hidden[t.PRESSES] + (table.role == t.OTHER)) % t.CYCLE
    hidden[t.CHANGES] = (hidden[t.CHANGES] + changed) % t.CYCLE
    hidden[t.LAST_ACTION] = table.key
    if table.role == t.ARROW:
        hidden[t.FACING] = table.key
        hidden[t.FACING_X], hidden[t.FACING_Y] = table.heading_x, table.heading_y
    if table.key == CLICK:
        idle = t.PICK_X if space.clicked_area <= table.largest else t.CLICK_X
        for register in (t.CLICK_X, t.SELECTION_X if changed else idle):
            hidden[register], hidden[register + 1] = table.click_x, table.click_y
    if changed:
        hidden[t.LAST_CHANGE] = table.key
    if changed and kept >> t.CHANGE_LEFT & 1:
        _note_change(table)
    _count_idle(space, state, changed)


@inner
def _run_gauges(space: Space, program: Ints, changed: bool) -> None:
    table = space.table
    for bar in range(program[BARS]):
        at, reading = GAUGES + GAUGE * bar, space.readings[bar]
        if reading != gauges.HIDDEN:
            inert = program[at + 6] & t.folded(space.clicked_colour)
            inert = inert if table.key == CLICK else program[at + 7] & t.folded(table.key)
            outcome = gauges.CHANGING if changed else gauges.INERT if inert else gauges.IDLE
            occasion = gauges.OUTCOMES * table.role + outcome
            space.counts[bar], space.readings[bar] = gauges.advance(
                program[at], _pace(program, bar), space.counts[bar], reading, occasion
            )


@kernel
def conclude(spaces: Any, program: Ints, state: Ints) -> int:
    """Run the registers and the bars, write the next state into `out`, and give its length."""
    space = spaces[0]
    changed = t.differ(space.table, space.table.before, space.table.canvas)
    space.changed = changed
    _run_registers(space, state, program[KEPT], changed)
    _run_gauges(space, program, changed)
    if space.rewound:
        start = space.rewound + packing.scene_length(state, space.rewound)
    else:
        start = 0 if changed else packing.scene_length(state, 0)
    return packing.store(space, program[KEPT], state, start, program[DEPTH])


@inner
def situation_of(table: Table) -> int:
    """A number for what an action meets: the look that is clicked, or what is by the player."""
    avatar = table.things[table.avatar]
    if table.key == CLICK or not table.avatar:
        return mix(table.things[table.clicked].look + table.key)
    dx, dy = t.unpack(table.facings[avatar.colour] + 0)
    if dx or dy:
        x, y = avatar.x + dx * avatar.width, avatar.y + dy * avatar.height
        faced = mix(table.key) + t.colour_at(table, table.canvas, x, y)
        return mix(mix(faced) + min(table.hidden[t.HELD], 0))
    met = 0
    for word in range(table.words):
        table.word = word
        if table.role == t.ARROW:
            reach = avatar.width if table.heading_x else avatar.height
            met = mix(met) + probes.entered(
                table, avatar, t.pack(table.heading_x, table.heading_y) * reach, True
            )
        else:
            met = mix(met + table.key) + probes.box_colours(table, avatar, 1, 1, 1, 1)
    table.word = 0
    return mix(mix(met) + avatar.colours)


@kernel
def imagine(
    spaces: Any, program: Ints, confidences: np.ndarray, state: Ints, action: Given
) -> tuple[int, int, float, int, int]:
    """Carry a state through an action. Gives the length of the next state, which is in `out`, the
    ending, the confidence of the least sure law that fired, the situation, and the reward."""
    space = spaces[0]
    table, rows, fired = space.table, space.rows, space.fired
    motion, painting, rewards, endings, end = program[STARTS : STARTS + 5]
    begin(spaces, program, state, action)
    situation, count = situation_of(table), 0
    choose_moves(table, program, motion, painting, 0, rows)
    for row in range(table.count):
        count = _note(fired, count, table.things[row].law - 1) if table.things[row].law else count
    carry_out(spaces, state)
    painted = draft(table, program, painting, rewards, 0, rows, fired[count:])
    for k in range(count, count + painted):
        fired[k] += program[FIRST_LAWS + 1] - 1
    repaint_to(spaces, table.stage < 0, rewards < end)
    ending, law = outcome_of(table, program, endings, end, rows, 0)
    reward, earner = outcome_of(
        table, program, rewards, rewards if ending == WIN else endings, rows, 0
    )
    count += painted
    count = _note(fired, count, program[FIRST_LAWS + 2] + earner - 1) if earner else count
    space.firings = _note(fired, count, program[FIRST_LAWS + 3] + law - 1) if law else count
    confidence = 1.0
    for k in range(space.firings):
        confidence = min(confidence, float(confidences[fired[k]]))
    return conclude(spaces, program, state), ending, confidence, situation, reward


@kernel
def guess_moves(spaces: Any, program: Ints) -> None:
    """Give the rows the moves that a program has for them."""
    space = spaces[0]
    start, end = program[STARTS], program[STARTS + 1]
    choose_moves(space.table, program, start, end, 0, space.rows)


@kernel
def pack_again(spaces: Any, program: Ints, state: Ints) -> int:
    """Write the workspace, which holds this state, into `out` as a program keeps its states."""
    start = packing.scene_length(state, 0)
    return packing.store(spaces[0], program[KEPT], state, start, program[DEPTH])
