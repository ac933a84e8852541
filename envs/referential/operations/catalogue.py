"""The names of the shipped operations."""

import re
from collections.abc import Callable

from ...errors import InputError, unknown_name
from .compiling import Kernel
from .definition import Native, Operation

_CATALOGUE: dict[str, Native] = {}


def shipped(*stems: str, colours: int = 0, **settings: int) -> Callable[[Kernel], Kernel]:
    """Enter a kernel in the catalogue. Each keyword is a name, with the kernel's first argument.

    Its other arguments are `colours` colours, which end the name, as in `recolor_7_6`.
    """

    def enter(kernel: Kernel) -> Kernel:
        example = tuple(range(1, colours + 1))
        for stem in stems:
            _CATALOGUE[stem] = Native(stem, kernel, (), example)
        for stem, setting in settings.items():
            _CATALOGUE[stem] = Native(stem, kernel, (setting,), example)
        return kernel

    return enter


def operation(name: str) -> Operation:
    """The shipped operation of this name, with any colours from 1 to 9."""
    stem = re.sub(r"(_[0-9])+$", "", name)
    named = tuple(int(colour) for colour in name.removeprefix(stem).split("_")[1:])
    if stem not in _CATALOGUE:
        raise unknown_name("operation", name, (native.name for native in _CATALOGUE.values()))
    native = _CATALOGUE[stem]
    if len(named) != len(native.named) or len(set(named) - {0}) != len(named):
        raise InputError(
            f"The operation {name!r} takes {len(native.named)} different colours from 1 to 9, "
            f"as in {native.name}."
        )
    return Operation(name, Native(stem, native.kernel, native.setting, named))
