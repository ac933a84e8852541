"""Laws: every thing that meets the conditions undergoes the effect."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

from ..grids import Immutable, Ints, members
from ..perception.sprites import Sprite
from .channels import A_CHANNEL
from .conditions import IS, Condition
from .expressions import Expression, Type, type_of
from .program import law_code
from .values import NODE_BITS, sprites_in

TRUSTED = 0.5
"""A law with less confidence is kept and tested, but makes no prediction."""
FORGETTING = 0.3
"""The least share of a law's confidence that one step decides."""
_IDENTIFYING = {"colours", "look", "shape", "size", "area", "is_board", "is_point", "channel"}

type Selector = tuple[Condition, ...]
"""A conjunction."""


def confidence_of(held: int, failed: int) -> float:
    """The confidence that a record gives, by Laplace's rule."""
    return min(round((held + 1) / (held + failed + 2), 2), 0.99)


@dataclass(frozen=True)
class Law(Immutable):
    """Laws are equal when they say the same, whatever their records."""

    conditions: Selector
    effect: Expression
    held: int = field(default=0, compare=False)
    failed: int = field(default=0, compare=False)
    """The numbers of steps in which the law was right, and wrong."""
    confidence: float = field(default=TRUSTED, compare=False)
    """From 0 to 1, in hundredths. Recent steps weigh most."""
    portrait: Sprite | None = None
    """A thing that the law has held of. A law of motion finds its like on a new board by this."""
    writer: ClassVar[Callable[["Law"], str]]
    """What `str` calls. `text` supplies it, since that package is built on this one."""

    @cached_property
    def stage(self) -> Type:
        """Whether the law moves, repaints, earns or ends the level."""
        return type_of(self.effect)

    @property
    def trusted(self) -> bool:
        """Whether the law takes part in predictions."""
        return self.confidence >= TRUSTED

    @cached_property
    def code(self) -> Ints:
        """The law, compiled."""
        return law_code(self.conditions, self.effect)

    @cached_property
    def reads(self) -> int:
        """The registers that the law reads, as a bit mask."""
        parts, mask = (self.effect, *(condition.term for condition in self.conditions)), 0
        for word in (word for part in parts for word in part.words()):
            mask |= word.reads
        return mask

    @cached_property
    def _hash(self) -> int:
        return hash((self.conditions, self.effect, self.portrait))

    def __hash__(self) -> int:
        return self._hash

    def tested(self, right: bool) -> "Law":
        """The same law after one more step on which it was right, or wrong."""
        share = max(1 / (self.held + self.failed + 3), FORGETTING)
        confidence = min(round(self.confidence + share * (right - self.confidence), 2), 0.99)
        law = replace(
            self, held=self.held + right, failed=self.failed + (not right), confidence=confidence
        )
        vars(law).update(vars(self) | vars(law))
        return law

    def required(self, term: Expression) -> int | Sprite | None:
        """The value that a term must have for the law to hold, if it names one."""
        return next((c.value for c in self.conditions if c[:2] == (term, IS)), None)

    @property
    def identity(self) -> Selector:
        """The conditions that say which kind of thing the law is about, in any circumstances."""
        return tuple(c for c in self.conditions if c.term.name in _IDENTIFYING)

    def sprites(self) -> list[Sprite]:
        """The pictures that the law's conditions and effect name."""
        leaves = (*(condition.value for condition in self.conditions), *self.effect.walk())
        return [sprite for leaf in leaves for sprite in sprites_in(leaf)]

    def colours(self) -> Iterator[int]:
        """The colours that the law names."""
        for sprite in filter(None, (self.portrait, *self.sprites())):
            yield from sprite.grid.ravel().tolist()
        for term, _, value in self.conditions:
            if isinstance(value, int) and type_of(term) in (Type.COLOURS, Type.COLOUR):
                yield from members(value) if type_of(term) is Type.COLOURS else [value]
        for part in (self.effect, *(condition.term for condition in self.conditions)):
            yield from part.colours()

    def channels(self) -> Iterator[int]:
        """The channels that the law reads or changes."""
        for part in (self.effect, *(condition.term for condition in self.conditions)):
            for node in part.walk():
                match node:
                    case Expression(_, (int(channel), *_)) if node.primitive.takes[0] is A_CHANNEL:
                        yield channel
                    case _:
                        pass

    @cached_property
    def bits(self) -> int:
        """The law's description length, without the pixels of its sprites."""
        return NODE_BITS + self.effect.bits + sum(condition.bits for condition in self.conditions)

    def __str__(self) -> str:
        return Law.writer(self)

    def __repr__(self) -> str:
        return f"<Law: {self}>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("code", "_hash")}
