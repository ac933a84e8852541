"""A theory: what the keys are for, the laws, and the gauges behind budget bars."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, Self

from . import files
from .language.expressions import STAGES, Type
from .language.laws import Law
from .language.values import NODE_BITS, number_bits, sprite_bits
from .parts import Parts
from .perception.recognition import Known
from .perception.sprites import Sprite
from .text import document

FAMILIAR = 3
"""A law of motion that has held so often has its portrait looked for on a new board."""
_STEERED = {"arrow", "stride"}


@dataclass(frozen=True, eq=False, repr=False)
class Theory(Parts):
    """Everything that the model has learned. It is a value: revision makes a new one.

    Where laws of one stage clash, the later wins. `str` gives it in English.
    """

    def __len__(self) -> int:
        return len(self.laws) + len(self.gauges)

    @cached_property
    def stages(self) -> tuple[tuple[Law, ...], ...]:
        """The trusted laws of motion, of repainting and of endings."""
        trusted = [law for law in self.laws if law.trusted]
        return tuple(tuple(law for law in trusted if law.stage is stage) for stage in STAGES)

    @property
    def cast(self) -> list[Known]:
        """The things known to move, the largest first. Its best law says if one is steered."""
        found: dict[Sprite, bool] = {}
        for law in sorted(self.stages[0], key=lambda law: -law.held):
            if law.portrait and law.held >= FAMILIAR:
                steered = any(word.name in _STEERED for word in law.effect.words())
                found.setdefault(law.portrait, steered)
        return sorted(map(Known._make, found.items()), key=lambda known: -len(known.sprite.pixels))

    @property
    def highest(self) -> int:
        """The highest value that a law names, or 0."""
        return max((value for law in self.laws for value in law.colours()), default=0)

    def sprites(self) -> list[Sprite]:
        """Every picture that a prediction can hang on, once."""
        portraits = (law.portrait for law in self.laws if law.stage is Type.MOTION)
        named = (sprite for law in self.laws for sprite in law.sprites())
        return list(dict.fromkeys([*named, *filter(None, portraits)]))

    @cached_property
    def bits(self) -> int:
        """The description length of every law, gauge, key, sprite and table."""
        keys = [*dict(self.controls.arrows), *self.controls.undo]
        parts = sum(part.bits for part in (*self.laws, *self.gauges))
        parts += sum(NODE_BITS + number_bits(key) for key in keys)
        return parts + sum(map(sprite_bits, self.sprites()))

    def __str__(self) -> str:
        return document.write(self)

    def __repr__(self) -> str:
        return f"<Theory: laws {len(self.laws)}, gauges {len(self.gauges)}>"

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read what `str` wrote. A mistake raises a `ValueError` with its line and its cause."""
        return cls(**vars(document.parse(text)))

    def to_dict(self) -> dict[str, Any]:
        """The theory as versioned, JSON-ready data: the lines of its text, section by section."""
        return files.encode(self)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """Read what `to_dict` gave, in this release or an earlier one."""
        return cls(**vars(files.decode(data)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the theory atomically: as text to a `.txt` file, and as JSON to any other."""
        files.save(self, path)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read what `save` wrote. A mistake raises a `ValueError` with its line and its cause."""
        return cls(**vars(files.load(path)))
