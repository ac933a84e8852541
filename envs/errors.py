"""The one error that means "the input is at fault", and the messages that recur."""

import difflib
import importlib.util
from collections.abc import Iterable

MOST_NAMES_LISTED = 12


class InputError(ValueError):
    """Something that the user gave is wrong. The message names the cause.

    The command line prints it with no traceback.
    """


class MissingExtraError(InputError, ImportError):
    """An optional dependency is not installed."""


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a mistyped name, with the nearest valid ones."""
    names = sorted(valid)
    nearest = difflib.get_close_matches(name.lower(), names, n=3)
    if nearest:
        return InputError(f"Unknown {kind} {name!r}. Did you mean {' or '.join(nearest)}?")
    listed = ", ".join(names[:MOST_NAMES_LISTED]) or "none"
    if len(names) > MOST_NAMES_LISTED:
        listed += f" and {len(names) - MOST_NAMES_LISTED} more"
    return InputError(f"Unknown {kind} {name!r}. Valid names: {listed}.")


def require_extra(extra: str, *modules: str) -> None:
    """Raise, saying what to install, unless all of the top-level `modules` can be imported."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise MissingExtraError(
                f"This needs {module}, which comes with RuleGym's {extra!r} extra. "
                f'In the checkout, run: pip install ".[{extra}]"'
            )


def check_render_mode(mode: str | None, modes: list[str]) -> None:
    """Refuse a render mode that an environment does not have. None means no rendering."""
    if mode is not None and mode not in modes:
        raise unknown_name("render mode", mode, modes)
