"""Expressions and laws as arrays of numbers, and the compiled interpreter of those.

An expression is its count of nodes, the nodes in the order of their use, and its constants. A
node is its primitive's address, the node that gives its subject, and four (source, value) pairs.
The addresses hold only in this process, so compiled code is never stored.
"""

from functools import lru_cache

import numpy as np

from ..compiled import call, inner, kernel
from ..grids import Ints, members
from ..perception.sprites import Sprite
from ..table import WORD, Table, folded
from .conditions import ABOVE, BELOW, HAS, IS, IS_NOT, LACKS, Condition
from .expressions import Expression, Type, is_about_it, type_of
from .values import code_of, words_of

MOST_NODES = 32
NODE = 10
IN_HAND = -1
CONSTANT, RESULT, POINTER = range(3)

SIZE, STEP_TESTS, THING_TESTS, COLOURS, EFFECT, FOLLOWS, LAW_HEAD = range(7)
"""A law is this head, its conditions on the step, those on a thing, and its effect. `COLOURS` are
the folded colours that a thing must have, or -1; `FOLLOWS` says that it reads others' moves."""
RELATION, ON_SETS, LENGTH, VALUE = range(1, 5)
"""A condition is its size, these, and its term. Its value is `LENGTH` words long."""

_FOLLOWING = {"push", "motion_of", "pursue"}


def _count_nodes(node: Expression) -> int:
    return 1 + sum(_count_nodes(part) for part in node.arguments if isinstance(part, Expression))


@lru_cache(maxsize=2048)
def expression_code(expression: Expression) -> Ints:
    """An expression, compiled."""
    nodes: list[list[int]] = []
    pool: list[int] = []
    count = _count_nodes(expression)

    def add(node: Expression, subject: int) -> int:
        sources: list[int] = []
        for argument in node.arguments:
            if isinstance(argument, Expression):
                # What `of` reads, it reads off its first argument.
                inner = sources[1] if node.name == "of" and sources else subject
                sources += RESULT, add(argument, inner)
            elif isinstance(argument, tuple):
                sources += POINTER, 1 + NODE * count + len(pool)
                pool.extend(code_of(argument))
            else:
                sources += CONSTANT, argument
        nodes.append([node.primitive.compiled.address, subject, *sources])
        nodes[-1] += [0] * (NODE - len(nodes[-1]))
        return len(nodes) - 1

    if count > MOST_NODES:
        raise ValueError(f"An expression has at most {MOST_NODES} words, not {count}.")
    add(expression, IN_HAND)
    return np.array([count, *(number for node in nodes for number in node), *pool], np.int64)


@lru_cache(maxsize=2048)
def _condition_code(condition: Condition) -> Ints:
    term, relation, value = condition
    if isinstance(value, Sprite):
        value = value.look if type_of(term) == Type.LOOK else value.shape
    values = words_of(value)[: value.bit_length() // WORD + 1] if condition.on_sets else [value]
    code = expression_code(term)
    head = [VALUE + len(values) + len(code), relation, condition.on_sets, len(values)]
    return np.concatenate([head, values, code])


@lru_cache(maxsize=1024)
def _order(term: Expression) -> tuple[bool, int]:
    """Terms of the step come first, and those that look at pixels or other things last."""
    dear = type_of(term) == Type.COLOURS or any(word.takes for word in term.words())
    return is_about_it(term), dear and term.name != "colours"


def law_code(conditions: tuple[Condition, ...], effect: Expression) -> Ints:
    """A law, compiled."""
    ordered = sorted(conditions, key=lambda condition: _order(condition.term))
    tests = [_condition_code(condition) for condition in ordered]
    own = sum(_order(condition.term)[0] for condition in ordered)
    colours = -1
    for term, relation, value in conditions:
        if term.name == "colours" and relation == IS and isinstance(value, int):
            colours = sum({folded(colour) for colour in members(value)})
    start, action = LAW_HEAD + sum(map(len, tests)), expression_code(effect)
    follows = any(word.name in _FOLLOWING for word in effect.words())
    head = [start + len(action), len(tests) - own, own, colours, start, follows]
    return np.concatenate([head, *tests, action])


@inner
def _argument(table: Table, code: Ints, start: int, at: int) -> int:
    if code[at] == CONSTANT:
        return code[at + 1]
    if code[at] == RESULT:
        return table.values[code[at + 1]]
    return np.int64(code.ctypes.data) + 8 * (start + code[at + 1])


@kernel
def evaluate(table: Table, code: Ints, start: int, it: int) -> int:
    """The value, for a row, of the expression that begins at `start`. Of a set it is one word."""
    value = 0
    for node in range(code[start]):
        at = start + 1 + NODE * node
        subject = it if code[at + 1] == IN_HAND else table.values[code[at + 1]]
        a, b = _argument(table, code, start, at + 2), _argument(table, code, start, at + 4)
        c, d = _argument(table, code, start, at + 6), _argument(table, code, start, at + 8)
        value = table.values[node] = call(code[at], table, subject, a, b, c, d)
    return value


@inner
def verdict_of(relation: int, equal: bool, above: bool, meets: bool, within: bool) -> bool:
    """The meaning of each relation, from how a term's value compares with a condition's."""
    if relation <= IS_NOT:
        return equal == (relation == IS)
    if relation <= BELOW:
        return above if relation == ABOVE else not (above or equal)
    return meets == (relation == HAS) if relation <= LACKS else within


@inner
def _test(table: Table, code: Ints, at: int, it: int) -> bool:
    equal = within = True
    above = meets = False
    length = code[at + LENGTH]
    for word in range(max(length, table.words) if code[at + ON_SETS] else 1):
        table.word, other = word, code[at + VALUE + word] if word < length else 0
        value = evaluate(table, code, at + VALUE + length, it) if word < table.words else 0
        equal, above = equal and value == other, value > other
        meets, within = meets or value & other != 0, within and value & ~other == 0
    table.word = 0
    return verdict_of(code[at + RELATION], equal, above, meets, within)


@inner
def select_rows(table: Table, code: Ints, start: int, rows: Ints) -> int:
    """Put into `rows` those that the law at `start` selects, and give their count."""
    first, count = start + LAW_HEAD, 0
    for _ in range(code[start + STEP_TESTS]):
        if not _test(table, code, first, 0):
            return 0
        first += code[first]
    colours = code[start + COLOURS]
    for row in range(table.count):
        if colours >= 0 and table.things[row].colours != colours:
            continue
        at, left = first, code[start + THING_TESTS]
        while left and _test(table, code, at, row):
            at, left = at + code[at], left - 1
        if not left:
            rows[count], count = row, count + 1
    return count


@kernel
def select(table: Table, code: Ints, start: int, rows: Ints) -> int:
    """`select_rows`, for Python to call."""
    return select_rows(table, code, start, rows)
