"""A theory: how to read a world, what its keys are for, its laws, and their exceptions."""

from dataclasses import dataclass, fields
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ..language.contents import Contents, Controls
from ..language.sizes import theory_bits
from ..language.words import WAYS
from ..text.document import nouns_of, write_theory
from ..text.nouns import Nouns
from . import files

_HEADINGS = [(x, y) for y, x in WAYS]


@dataclass(frozen=True, init=False, repr=False)
class Theory(Contents):
    """Everything that the model has learned. It is a value: revision makes a new one.

    `str` gives it in English, and `len` counts its laws and its budget bars.

    Args:
        parts: Any of its fields, in order.
        controls: What the keys are for, in place of `arrows` and `undo`.
        named: Any of its fields, by name.
    """

    def __init__(self, *parts: Any, controls: Controls | None = None, **named: Any) -> None:
        if controls is not None:
            if wrong := [way for _, way in controls.arrows if way not in _HEADINGS]:
                raise ValueError(f"An arrow points along one of {_HEADINGS}, not {wrong[0]}.")
            arrows = tuple((key, _HEADINGS.index(way)) for key, way in controls.arrows)
            named |= {"arrows": arrows, "undo": tuple(controls.undo)}
        super().__init__(*parts, **named)

    def __len__(self) -> int:
        return len(self.laws) + len(self.gauges)

    def __str__(self) -> str:
        return write_theory(self)

    def __repr__(self) -> str:
        return f"<Theory: laws {len(self.laws)}, gauges {len(self.gauges)}>"

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def controls(self) -> Controls:
        """What the keys are for."""
        return Controls(tuple((key, _HEADINGS[way]) for key, way in self.arrows), self.undo)

    @cached_property
    def palette(self) -> Nouns:
        """The names by which the theory is written: `palette.action(key)`, `palette.cell(cell)`,
        `palette.channel(channel)` and `palette.reading(channel, number)`."""
        return nouns_of(self)

    @cached_property
    def bits(self) -> int:
        """Its size by the harness's fixed code, in which every exception and picture counts."""
        return theory_bits(self)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read what `str` wrote. A mistake raises a `ValueError` with its line and its cause."""
        return cls(**vars(files.parse(text)))

    def to_dict(self) -> dict[str, Any]:
        """The theory as versioned, JSON-ready data: the lines of its text, section by section."""
        return files.encode(self)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        """Read what `to_dict` gave, in this release or an earlier one."""
        return cls(**vars(files.decode(data)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the theory atomically: as text to a `.txt` file, and as JSON to any other."""
        files.save(self, Path(path))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read what `save` wrote. A mistake raises a `ValueError` with its line and its cause."""
        return cls(**vars(files.load(Path(path))))
