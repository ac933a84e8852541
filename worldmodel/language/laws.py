"""Laws: under an action, if the focus fits, what the selector picks undergoes the transforms."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..frames import ACTIONS, HEADINGS, Ints, members
from ..table import Table
from . import terms, transforms, vectors
from .conditions import Condition, Relation, relates
from .expressions import NODE_BITS, Expression, number_bits

ANY_ACTION = sum(1 << number for number in ACTIONS)
ARROWS = sum(1 << number for number in HEADINGS)
_LOOKS = {word.name for word in (terms.colours, terms.look, terms.shape, terms.area, terms.clicked)}

type Selector = tuple[Condition, ...]
"""A conjunction, in the order in which it is tested."""


def select(selector: Iterable[Condition], table: Table, rows: Ints) -> Ints:
    """The rows that meet every condition."""
    for condition in selector:
        if not len(rows):
            break
        rows = condition.filter(table, rows)
    return rows


def _expense(condition: Condition) -> tuple[bool, bool]:
    """Colours are tested first, and terms that look at pixels last."""
    term = condition.term
    return term != terms.colours(), condition.on_sets or term.name in terms.MEMORISED


def _is_focus(condition: Condition) -> bool:
    return (
        condition.term.name == terms.of.name and condition.term.arguments[0] == terms.the_clicked()
    )


@dataclass(frozen=True)
class Law:
    """`actions` is a bit mask, `focus` speaks of the clicked entity, and `support` is the number
    of changes that the law explained when it was written."""

    actions: int
    focus: Selector
    selector: Selector
    transforms: tuple[Expression, ...]
    support: int = 1

    @classmethod
    def of(cls, conditions: Iterable[Condition], transform: Expression) -> "Law":
        """Sort conditions into the law's parts."""
        actions, focus, selector = ANY_ACTION, [], []
        for condition in dict.fromkeys(conditions):
            term, relation, value = condition
            if term == terms.action():
                actions &= sum(1 << n for n in ACTIONS if relates(1 << n, relation, value))
            else:
                (focus if _is_focus(condition) else selector).append(condition)
        selector.sort(key=_expense)
        return cls(actions, tuple(focus), tuple(selector), (transform,))

    @cached_property
    def tests(self) -> Selector:
        """The selector and the focus."""
        return self.selector + self.focus

    @cached_property
    def conditions(self) -> Selector:
        """Every condition, the one on the action included."""
        return (Condition(terms.action(), Relation.WITHIN.value, self.actions), *self.tests)

    @cached_property
    def memorised(self) -> bool:
        """Whether it holds only where a stored picture recurs."""
        return any(condition.memorised for condition in self.tests)

    def required(self, term: Expression) -> int | None:
        """The value that a term must have for the law to hold, if it names one."""
        return next((c.value for c in self.tests if c[:2] == (term, Relation.IS)), None)

    @cached_property
    def board(self) -> int | None:
        """The fingerprint of the one board on which it can hold, if it names one."""
        return self.required(terms.board())

    def allows(self, action: int, board: int) -> bool:
        """Whether it can hold at all under an action, on the board with that fingerprint."""
        return bool(self.actions >> action & 1) and self.board in (None, board)

    @property
    def identity(self) -> Selector:
        """The conditions that say what kind of thing it speaks of, whatever the circumstances."""
        return tuple(condition for condition in self.selector if condition.term.name in _LOOKS)

    @cached_property
    def bits(self) -> int:
        """Its description length, without the pixels of its sprites."""
        actions = [] if self.actions == ANY_ACTION else members(self.actions)
        parts = (*self.tests, *self.transforms)
        return NODE_BITS + sum(map(number_bits, actions)) + sum(part.bits for part in parts)

    def _by_key(self) -> list[str]:
        """A move along the arrow, spelled out for each key."""
        motion = self.transforms[0]
        vector = motion.arguments[0] if motion.name == transforms.move.name else None
        if not isinstance(vector, Expression) or vector.name != vectors.arrow.name:
            return []
        (distance,) = (number for number in vector.arguments if isinstance(number, int))
        keys = ((key, way) for key, way in HEADINGS.items() if self.actions >> key & 1)
        return [f"    ACTION{key}: move := {x * distance, y * distance}" for key, (x, y) in keys]

    def __str__(self) -> str:
        actions = "ACTION" + "|".join(map(str, members(self.actions)))
        head = "any" if self.actions == ANY_ACTION else actions
        focus = f" [{' and '.join(map(str, self.focus))}]" if self.focus else ""
        who = " and ".join(map(str, self.selector)) or "everything"
        what = ", ".join(map(str, self.transforms))
        return "\n".join([f"{head}{focus}: ({who}) ⇒ {what}", *self._by_key()])
