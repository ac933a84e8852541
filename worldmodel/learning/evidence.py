"""Compiled passes over the history: where an effect is right, and what the laws leave wrong."""

from typing import Any

from .. import table as t
from ..compiled import inner, kernel
from ..dynamics import choose_moves, draft, outcome_of
from ..grids import Ints
from ..language import drawing
from ..language import program as p
from ..perception.layers import REWIND
from ..table import Table, Thing
from .history import ROWS
from .settings import SETTINGS

WRONG, SILENT, EXPLAINED, FRESH = range(-1, 3)
"""An effect's verdicts on a row. It is right in the last two, and in the very last on a change
that the laws miss. Where another law explains another move, the verdict is below `WRONG` by that
law's support: a law that has held more often is only overruled there."""


@inner
def _judge_draft(table: Table, wanted: Any) -> tuple[int, int]:
    """Wipe the draft. Gives the pixels that it gets right, or `WRONG`, and of those the wanted."""
    gain = counted = 0
    wrong = False
    for y in range(table.top, table.bottom):
        for x in range(table.left, table.right):
            new, old, true = table.draft[y, x], table.canvas[y, x], table.truth[y, x]
            if new != old:
                table.draft[y, x] = old
                gain, counted = gain + (new == true), counted + (new == true and wanted[y, x] != 0)
                wrong |= new != true
    return WRONG if wrong else gain, counted


@kernel
def corrected(table: Table, code: Ints, row: int, wanted: Any) -> tuple[int, int]:
    """The pixels that a repainting of a row gets right, or `WRONG`, and of those the wanted."""
    drawing.wipe(table)
    p.evaluate(table, code, 0, row)
    return _judge_draft(table, wanted)


@kernel
def verdict(table: Table, code: Ints, at: int, row: int) -> int:
    """How an effect on a row stands to what truly happened."""
    drawing.wipe(table)
    value, thing = p.evaluate(table, code, at, row), table.things[row]
    if table.stage == 1:
        gain, fresh = _judge_draft(table, table.residue)
        return gain if gain < 1 else EXPLAINED + (2 * fresh >= gain)
    if table.stage >= 2:
        board = table.things[0]
        return EXPLAINED + board.missed if value == table.outcome else WRONG - board.support
    if not value or (row and table.things[0].dx == REWIND):
        return SILENT
    if value != t.pack(thing.dx, thing.dy):
        return WRONG - thing.support
    return SILENT if thing.riding else EXPLAINED + thing.missed


@kernel
def verdicts(tables: Any, code: Ints, rows: Ints, out: Ints) -> None:
    """An effect's verdict on each of some past rows."""
    for k in range(len(rows)):
        out[k] = verdict(tables[rows[k] // ROWS], code, 0, rows[k] % ROWS)


@kernel
def check(tables: Any, order: Ints, code: Ints, scratch: Ints, out: Ints) -> int:
    """Try a law on the past, the latest first, until `out` is full or twice as many rows were
    tried. It gets (row, verdict) wherever the effect does anything."""
    count = tried = 0
    for slot in order:
        table = tables[slot]
        for k in range(p.select_rows(table, code, 0, scratch)):
            found = verdict(table, code, code[p.EFFECT], scratch[k])
            if found and count < len(out):
                out[count, 0], out[count, 1], count = slot * ROWS + scratch[k], found, count + 1
            tried += 1
        if count == len(out) or tried > 2 * len(out):
            break
    return count


@kernel
def try_laws(table: Table, code: Ints, scratch: Ints, out: Ints) -> None:
    """For each law of some code: its worst verdict if it errs, else whether it is ever right."""
    at = 0
    for law in range(len(out)):
        out[law] = 0
        for k in range(p.select_rows(table, code, at, scratch)):
            found = verdict(table, code, at + code[at + p.EFFECT], scratch[k])
            if out[law] >= 0:
                out[law] = found if found < 0 else max(out[law], found > 0)
            elif found < 0:
                out[law] = WRONG if max(found, out[law]) == WRONG else min(found, out[law])
        at += code[at]


@inner
def _motion_errors(table: Table, code: Ints, skipped: int, scratch: Ints) -> int:
    errors = 0
    for row in range(table.count):
        thing = table.things[row]
        scratch[1, row], scratch[2, row] = t.pack(thing.dx, thing.dy), thing.riding
        thing.dx = thing.dy = thing.riding = thing.law = 0
    choose_moves(table, code, 0, len(code), skipped, scratch[0])
    rewound = scratch[1, 0] == REWIND
    for row in range(table.count):
        thing, true = table.things[row], scratch[1, row]
        guess, riding = t.pack(thing.dx, thing.dy), scratch[2, row]
        thing.dx, thing.dy = t.unpack(true)
        thing.riding, thing.missed = riding, true != 0 and not riding and guess != true
        thing.support = scratch[3, thing.law - 1] if guess == true != 0 and not skipped else 0
        errors += thing.missed or (guess != 0 and guess != true and not (row and rewound))
    return errors


@kernel
def errors(table: Table, code: Ints, skipped: int, scratch: Ints) -> int:
    """How much some laws, but for one that is counted from 1, leave wrong. The table notes the
    changes that they miss. `scratch[3]` has how often each law has held."""
    if table.stage == 0:
        return _motion_errors(table, code, skipped, scratch)
    if table.stage >= 2:
        outcome, law = outcome_of(table, code, 0, len(code), scratch[0], skipped)
        board = table.things[0]
        board.missed = outcome != table.outcome
        board.support = scratch[3, law - 1] if law and not (board.missed or skipped) else 0
        return board.missed
    draft(table, code, 0, len(code), skipped, scratch[0], scratch[1])
    count = 0
    for y in range(table.height):
        for x in range(t.span(table)):
            wrong = table.draft[y, x] != table.truth[y, x]
            table.residue[y, x] = wrong & (table.canvas[y, x] != table.truth[y, x])
            count += wrong
    t.copy_image(table, table.canvas, table.draft)
    return count


@inner
def _is_near_change(table: Table, thing: Thing) -> bool:
    for y in range(
        max(thing.y - SETTINGS.change_reach, 0),
        min(thing.y + thing.height + SETTINGS.change_reach, table.height),
    ):
        for x in range(
            max(thing.x - SETTINGS.change_reach, 0),
            min(thing.x + thing.width + SETTINGS.change_reach, table.width),
        ):
            if table.canvas[y, x] != table.truth[y, x]:
                return True
    return False


@inner
def _roles(table: Table, row: int) -> int:
    """What a row is to its step, as a bit mask."""
    thing = table.things[row]
    pointed = row == table.clicked or row == table.clicked_whole
    if not thing.colours or thing.kind == t.POINT:
        return 1 if thing.kind == t.BOARD else 2
    return 4 * pointed + 8 * (row == table.selected) + 16 * (thing.kind == t.MOVER)


@kernel
def find_active(table: Table) -> None:
    """Note the rows on which some effect may be right."""
    changed = table.stage == 1 and t.differ(table, table.canvas, table.truth)
    for row in range(table.count):
        thing = table.things[row]
        if table.stage == 1:
            thing.active = changed and (_roles(table, row) or _is_near_change(table, thing))
        elif table.stage == 0:
            thing.support, thing.active = 0, (thing.dx != 0 or thing.dy != 0) and not thing.riding
        else:
            thing.active = row == 0 and table.outcome != 0


@kernel
def similar(tables: Any, order: Ints, seed: int, out: Ints) -> int:
    """Fill `out` with the latest active rows that resemble one in colours, shape or role, and
    give their number."""
    home = tables[seed // ROWS]
    own, roles, count = home.things[seed % ROWS], _roles(home, seed % ROWS), 0
    for slot in order:
        table = tables[slot]
        for row in range(table.count):
            thing = table.things[row]
            if not thing.active:
                continue
            alike = own.colours and (thing.colours == own.colours or thing.shape == own.shape)
            # The cell ahead lies on some other thing, which is not one more example.
            alike = alike and own.kind != t.POINT and thing.kind != t.POINT
            if alike or roles & _roles(table, row):
                out[count], count = slot * ROWS + row, count + 1
                if count == len(out):
                    return count
    return count


@kernel
def describe(tables: Any, code: Ints, columns: Ints, rows: Ints, out: Ints) -> None:
    """Fill (rows, columns) with values. A column is where its term starts in `code`, the word of
    it that is wanted, and whether it is about the thing and not only the step."""
    for k in range(len(rows)):
        table, same_step = tables[rows[k] // ROWS], k > 0 and rows[k] // ROWS == rows[k - 1] // ROWS
        for column in range(len(columns)):
            start, table.word = columns[column, 0], columns[column, 1]
            if same_step and not columns[column, 2]:
                out[k, column] = out[k - 1, column]
            else:
                out[k, column] = p.evaluate(table, code, start, rows[k] % ROWS)
        table.word = 0
