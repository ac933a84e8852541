"""A theory: laws of motion, laws of repainting, gauges, and patches for what they leave wrong."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any

from .language.expressions import NODE_BITS, SPRITE_REFERENCE, number_bits, sprite_bits
from .language.gauges import Gauge
from .language.laws import Law
from .perception.sprites import Sprite, Stamp

type MovePatch = tuple[tuple[int, int, int], ...]
"""(row, dx, dy) for each entity on which the laws are overruled."""

type PaintPatch = tuple[Stamp, ...]


@dataclass(frozen=True)
class Chapter[Patch]:
    """The laws of one stage, weakest first, and patches keyed on `State.situation`."""

    laws: tuple[Law, ...] = ()
    patches: Mapping[int, Patch] = field(default_factory=dict)

    @cached_property
    def _index(self) -> dict[tuple[int, int | None], list[Law]]:
        return {}

    @cached_property
    def _boards(self) -> set[int | None]:
        return {law.board for law in self.laws}

    def laws_for(self, action: int, board: int) -> list[Law]:
        """The laws that can hold under an action on a board."""
        key = action, board if board in self._boards else None
        if key not in self._index:
            self._index[key] = [law for law in self.laws if law.allows(action, board)]
        return self._index[key]


@dataclass(frozen=True)
class Theory:
    """Everything that the model has learned. It is a value: revision makes a new one."""

    motion: Chapter[MovePatch] = field(default_factory=Chapter[MovePatch])
    painting: Chapter[PaintPatch] = field(default_factory=Chapter[PaintPatch])
    gauges: tuple[Gauge, ...] = ()

    @property
    def laws(self) -> tuple[Law, ...]:
        """The laws of motion and of repainting."""
        return self.motion.laws + self.painting.laws

    def __len__(self) -> int:
        return len(self.laws) + len(self.gauges)

    def sprites(self) -> list[Sprite]:
        """Every stored sprite, once."""
        nodes = (node for law in self.laws for what in law.transforms for node in what.walk())
        stamps = (stamp.sprite for patch in self.painting.patches.values() for stamp in patch)
        return list(dict.fromkeys([*(n for n in nodes if isinstance(n, Sprite)), *stamps]))

    def _patch_numbers(self) -> Iterator[int]:
        for key, moves in self.motion.patches.items():
            yield from (key, *(number for move in moves for number in move))
        for key, stamps in self.painting.patches.items():
            yield from (key, *(n for _, x, y in stamps for n in (SPRITE_REFERENCE, x, y)))

    @property
    def patch_count(self) -> int:
        """How many single cases are memorised."""
        return sum(len(part.patches) for part in (self.motion, self.painting, *self.gauges))

    @cached_property
    def bits(self) -> int:
        """The description length of every law, sprite, table and memorised case."""
        laws = sum(law.bits for law in (*self.laws, *self.gauges))
        patches = NODE_BITS * self.patch_count + sum(map(number_bits, self._patch_numbers()))
        return laws + patches + sum(map(sprite_bits, self.sprites()))

    def __str__(self) -> str:
        general = [law for law in self.laws if not law.memorised]
        lines = [str(law) for law in sorted(general, key=lambda law: -law.support)]
        lines += map(str, self.gauges)
        if memorised := len(self.laws) - len(general) + self.patch_count:
            lines.append(f"# and {memorised} memorised case{'s' * (memorised > 1)}")
        return "\n".join(lines) or "# no laws yet"

    def to_dict(self) -> dict[str, Any]:
        """The theory as versioned, JSON-ready data."""
        from .files import encode

        return encode(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the theory as JSON, atomically."""
        from .files import save

        save(self, path)

    @staticmethod
    def load(path: str | PathLike[str]) -> "Theory":
        """Read what `save` wrote. A file that is no theory raises `ValueError`."""
        from .files import load

        return load(path)
