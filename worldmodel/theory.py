"""A theory: what the keys are for, the laws, and the gauges behind budget bars."""

from dataclasses import dataclass, field
from functools import cached_property

from .language.controls import Controls
from .language.expressions import STAGES, Type
from .language.gauges import Gauge
from .language.laws import Law
from .language.values import NODE_BITS, number_bits, sprite_bits
from .perception.recognition import Known
from .perception.sprites import Sprite

FAMILIAR = 3
"""A law of motion that has held so often has its portrait looked for on a new board."""
_STEERED = {"arrow", "stride"}


@dataclass(frozen=True)
class Theory:
    """Everything that the model has learned. It is a value: revision makes a new one.

    Where laws of one stage clash, the later wins.
    """

    laws: tuple[Law, ...] = ()
    gauges: tuple[Gauge, ...] = ()
    controls: Controls = field(default_factory=Controls)
    names: tuple[str, ...] | None = None
    """The names of the values from 0 up, by which it is written. None stands for `COLOUR_NAMES`."""

    def __len__(self) -> int:
        return len(self.laws) + len(self.gauges)

    @cached_property
    def stages(self) -> tuple[tuple[Law, ...], ...]:
        """The trusted laws of motion, of repainting and of endings."""
        trusted = [law for law in self.laws if law.trusted]
        return tuple(tuple(law for law in trusted if law.stage is stage) for stage in STAGES)

    @property
    def cast(self) -> list[Known]:
        """The things that are known to move, the largest first."""
        found: dict[Sprite, bool] = {}
        for law in self.stages[0]:
            if law.portrait and law.held >= FAMILIAR:
                steered = any(word.name in _STEERED for word in law.effect.words())
                found[law.portrait] = found.get(law.portrait, False) or steered
        return sorted(map(Known._make, found.items()), key=lambda known: -len(known.sprite.pixels))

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
