"""The `options` of an environment's `reset`."""

import warnings
from collections.abc import Mapping
from typing import Any


def known_options(options: Mapping[str, Any] | None, *names: str) -> dict[str, Any]:
    """Return those of the named options that are present, and warn of any other.

    Others are not an error, because wrappers and conformance checks pass options of their own.
    """
    options = options or {}
    if unknown := [name for name in options if name not in names]:
        warnings.warn(
            f"reset() ignores the options {', '.join(map(repr, unknown))}. "
            f"This environment takes {', '.join(map(repr, names)) or 'none'}.",
            stacklevel=3,
        )
    return {name: options[name] for name in names if name in options}
