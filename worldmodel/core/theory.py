"""A theory: how to read a world, what its keys are for, its laws, and their exceptions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from .language.contents import Contents
from .language.sizes import theory_bits
from .text.document import read_theory, write_theory


@dataclass(frozen=True, repr=False)
class Theory(Contents):
    """Everything that the model has learned. It is a value: revision makes a new one.

    `str` gives it in English, and `len` counts its laws.
    """

    def __len__(self) -> int:
        return len(self.laws) + len(self.gauges)

    def __str__(self) -> str:
        return write_theory(self)

    def __repr__(self) -> str:
        return f"<Theory: laws {len(self.laws)}, gauges {len(self.gauges)}>"

    @cached_property
    def bits(self) -> int:
        """Its size by the harness's fixed code, in which every exception and picture counts."""
        return theory_bits(self)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read what `str` wrote. A mistake raises a `ValueError` with its line and its cause."""
        return cls(**vars(read_theory(text)))
