"""A theory: what the keys are for, the laws, and the gauges behind budget bars."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import chain
from os import PathLike
from typing import Any, Self, cast

import numpy as np

from . import files
from .cells import Cell
from .grids import members
from .language import channels
from .language.conditions import IS_NOT, LACKS
from .language.expressions import STAGES, Type
from .language.laws import Law
from .language.terms import colours
from .language.values import NODE_BITS, number_bits, sprite_bits
from .parts import Parts
from .perception.recognition import KnownMover
from .perception.settings import SETTINGS
from .perception.sprites import Sprite
from .text import document
from .text.colours import Palette
from .workspace import Meanings

MOST_FORESEEN = 192
"""A theory with so many cells gives no value to one that has not been seen."""
_STEERED = {"arrow", "stride"}


def _made_by(law: Law, value: int, cell: Cell) -> Cell | None:
    """What a law that changes a channel makes of a cell, if it names that kind of cell."""
    channel, old, new = cast(tuple[int, ...], law.effect.arguments)
    if not isinstance(cell, tuple) or cell[channel : channel + 1] != (old,):
        return None
    own = {channels.channel(k): reading for k, reading in enumerate(cell)} | {colours(): value}
    if own.keys().isdisjoint(condition.term for condition in law.conditions):
        return None
    for term, relation, mask in law.conditions:
        asked = members(mask) if term in own and isinstance(mask, int) else None
        if asked and (own[term] in asked) == (relation in (IS_NOT, LACKS)):
            return None
    return (*cell[:channel], new, *cell[channel + 1 :])


@dataclass(frozen=True, eq=False, repr=False)
class Theory(Parts):
    """Everything that the model has learned. It is a value: revision makes a new one.

    Where laws of one stage clash, the later wins. `str` gives it in English.
    """

    def __len__(self) -> int:
        return len(self.laws) + len(self.gauges)

    @cached_property
    def stages(self) -> tuple[tuple[Law, ...], ...]:
        """The trusted laws of motion, of repainting, of rewards and of endings."""
        trusted = [law for law in self.laws if law.trusted]
        return tuple(tuple(law for law in trusted if law.stage is stage) for stage in STAGES)

    @property
    def known_movers(self) -> list[KnownMover]:
        """The things known to move, the largest first. Its best law says if one is steered."""
        found = {Sprite.of(np.array([[value]])): True for value, _ in self.controls.facings}
        for law in sorted(self.stages[0], key=lambda law: -law.held):
            if law.portrait and law.held >= SETTINGS.familiar:
                steered = any(word.name in _STEERED for word in law.effect.words())
                found.setdefault(law.portrait, steered)
        return sorted(
            map(KnownMover._make, found.items()), key=lambda known: -len(known.sprite.pixels)
        )

    @cached_property
    def meanings(self) -> Meanings:
        """What a step needs of the theory, beside its laws."""
        return Meanings(self.cells, self.controls.facings, self.controls.takers, self.guises)

    @cached_property
    def palette(self) -> Palette:
        """The names by which the theory is written. `palette.action(key)` gives an action's."""
        return document.palette_for(self)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def completed(self) -> Self:
        """The theory, with a value for each cell that a law can make by changing a channel."""
        cells = dict.fromkeys(self.cells)
        laws = [law for law in self.stages[1] if law.effect.name == channels.rechannel.name]
        for law in laws * len(laws):
            for value, cell in enumerate([*cells]):
                if len(cells) < MOST_FORESEEN and (made := _made_by(law, value, cell)):
                    cells.setdefault(made)
        return replace(self, cells=(*cells,)) if len(cells) > len(self.cells) else self

    @property
    def values_in_use(self) -> int:
        """One more than the highest value that the theory says anything of."""
        values = [self.floor, *dict(self.controls.facings), *chain(*self.guises, *self.starts)]
        for law in self.laws:
            values += law.colours()
        for gauge in self.gauges:
            values += gauge.bar.full, gauge.bar.spent, *members(gauge.inert)
        return max(values) + 1

    def check_channels(self, count: int) -> None:
        """Raise a `ValueError` if a law reads a channel that a world with so many has not."""
        for law in self.laws:
            if (channel := max(law.channels(), default=-1)) >= count:
                has = f"only channels 0 to {count - 1}" if count else "no channels"
                raise ValueError(
                    f"A law of the theory reads channel {channel}, and this world has {has}."
                )

    def sprites(self) -> list[Sprite]:
        """Every picture that a prediction can hang on, once."""
        portraits = (law.portrait for law in self.laws if law.stage is Type.MOTION)
        named = (sprite for law in self.laws for sprite in law.sprites())
        return list(dict.fromkeys([*named, *filter(None, portraits)]))

    @cached_property
    def bits(self) -> int:
        """The description length of every law, gauge, key, sprite and table."""
        keys = [*dict(self.controls.arrows), *self.controls.undo, *self.controls.takers]
        keys += dict(self.controls.facings)
        parts = sum(part.bits for part in (*self.laws, *self.gauges))
        parts += sum(NODE_BITS + number_bits(key) for key in keys)
        parts += sum(NODE_BITS + sum(map(number_bits, n)) for n in (*self.guises, *self.starts))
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
