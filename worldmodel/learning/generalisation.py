"""The least general generalisation of a law's changes, over the terms that usually matter.

No counterexample asks for these conditions yet, but a law that assumes them raises fewer false
alarms. They cost nothing, and the first change that lacks one takes it away again.
"""

from collections.abc import Iterator

import numpy as np

from .. import table as t
from ..grids import EDGE, Ints, set_of
from ..language import channels, effects, facing, relations, step_terms, terms
from ..language.conditions import IS, WITHIN, Condition, flag
from ..language.expressions import Expression, Type, type_of
from ..perception.sprites import sprite_of
from .history import ROWS, History
from .settings import SETTINGS
from .vocabulary import columns_of, describe

ACTION, ARROW, COLOURS, SIZE = (
    step_terms.action(),
    step_terms.arrow_key(),
    terms.colours(),
    terms.size(),
)
BOARD, POINT, CLICKED, MOVED = terms.is_board(), terms.is_point(), terms.clicked(), terms.moving()
LEVEL, REMOTENESS = step_terms.level(), relations.gap(relations.the_clicked_figure())
FOCUS = relations.of(relations.the_clicked(), terms.colours())
BUTTON = relations.of(relations.the_clicked_figure(), terms.place())
LOOK, PASSED = terms.look(), relations.passed(relations.the_avatar())
AHEAD, AVATAR = facing.is_ahead(), relations.same_as(relations.the_avatar())
_TERMS = (
    AHEAD,
    AVATAR,
    ACTION,
    ARROW,
    COLOURS,
    SIZE,
    BOARD,
    POINT,
    CLICKED,
    MOVED,
    LEVEL,
    REMOTENESS,
    FOCUS,
    BUTTON,
    PASSED,
    LOOK,
)

SELF_GUARDED = {effects.next_colour.name, effects.next_look.name}
"""Effects that do nothing to a thing that their table does not name."""
_POINTED = {"the_clicked", "the_clicked_figure", "to_click", "the_selection", "rewrite_all"}


def _values(history: History, rows: Ints) -> dict[Expression, set[int]]:
    columns = columns_of(_TERMS, int(history.tables[history.order[0]]["words"]))
    values: dict[Expression, list[int]] = {}
    words, table = columns.layout[:, 1].tolist(), describe(history, columns, rows).T.tolist()
    for term, word, column in zip(columns.terms, words, table, strict=True):
        lower = zip(values[term], column, strict=True) if word else ()
        values[term] = [a | b << t.WORD * word for a, b in lower] or column
    return {term: set(column) for term, column in values.items()}


def _of_the_click(
    effect: Expression, same: dict[Expression, int], nearest: int
) -> Iterator[Condition]:
    if same.get(CLICKED) and not (same.get(BOARD) or same.get(POINT)):
        yield flag(CLICKED)
        return
    if same.get(FOCUS):
        yield Condition(FOCUS, IS, same[FOCUS])
    remote = same.get(BOARD) or nearest > SETTINGS.button_distance
    if remote and same.get(BUTTON) and _POINTED.isdisjoint(word.name for word in effect.words()):
        yield Condition(BUTTON, IS, same[BUTTON])


def _of_the_channels(history: History, effect: Expression, rows: Ints) -> Iterator[Condition]:
    """What kind of value some rows have: the first channel that they share and that sets them
    apart from the floor, and any other in which each was like what was held."""
    tables, (slots, rows) = history.tables, np.divmod(rows, ROWS)
    latest = tables[history.order[0]]
    cells, floor = latest["cells"][:, : latest["channels"]], latest["hidden"][t.FLOOR]
    colours, held = tables["things"]["colour"][slots, rows], tables["hidden"][slots, t.HELD]
    own, changed = cells[colours], effect.arguments[:1] * (effect.name == channels.rechannel.name)
    telling = (own == own[0]).all(axis=0) & (own[0] > 0) & (own[0] < t.WORD - 1)
    telling &= (own[0] != cells[floor]) | (floor == EDGE)
    if not telling.any():
        return
    first = int(telling.argmax())
    yield Condition(channels.channel(first), WITHIN, set_of([int(own[0, first])]))
    alike = (own == cells[held]).all(axis=0) & (held != EDGE).all()
    for k in np.flatnonzero(alike).tolist() if changed else ():
        if k not in (first, *changed):
            yield flag(channels.agrees(k, step_terms.held()))


def common_conditions(history: History, effect: Expression, rows: Ints) -> Iterator[Condition]:
    """The conditions to assume of an effect that has been right on some past rows."""
    if type_of(effect) in (Type.REWARD, Type.ENDING):
        yield flag(BOARD)
        return
    found = _values(history, rows)
    same = {term: min(values) for term, values in found.items() if len(values) == 1}
    if same.get(ARROW):
        yield flag(ARROW)
    elif len(found[ACTION]) <= SETTINGS.most_keys:
        yield Condition(ACTION, WITHIN, sum(found[ACTION]))
    yield from (flag(term) for term in (BOARD, POINT, MOVED) if same.get(term))
    if same.get(PASSED) and effect.name == effects.vanish.name:
        yield flag(PASSED)
    if effect.name == effects.become.name and same.get(LOOK):
        yield Condition(LOOK, IS, sprite_of(*history.locate(int(rows[0]))))
    table, row = history.locate(int(rows[0]))
    if same.get(AVATAR) and (table["facing_count"] or (table["cellular"] and COLOURS not in same)):
        yield flag(AVATAR)
        return
    if same.get(AHEAD):
        yield flag(AHEAD)
    if kind := table["channels"] > 1 and row and [*_of_the_channels(history, effect, rows)]:
        yield from kind
    elif same.get(COLOURS) and effect.name not in SELF_GUARDED:
        yield Condition(COLOURS, IS, same[COLOURS])
    if table["cellular"] and same.get(SIZE) == 1 and not (same.get(POINT) or same.get(AHEAD)):
        yield Condition(SIZE, IS, 1)
    yield from _of_the_click(effect, same, min(found[REMOTENESS]))
    placed = effect.name not in ("rewrite_all", "rewind", "scroll") and same.get(BOARD)
    if placed and LEVEL in same and "to_click" not in (word.name for word in effect.words()):
        yield Condition(LEVEL, IS, same[LEVEL])
