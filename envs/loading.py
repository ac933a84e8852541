"""Find the object that a shipped name or a user's `module:attr` string stands for."""

import importlib
import sys
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from .errors import InputError, unknown_name


def load(reference: str) -> Any:
    """Import `module:attr`, looking in the current folder first, as `python -m` does."""
    module_name, _, attribute = reference.partition(":")
    module_name = module_name.removesuffix(".py")
    if not all(part.isidentifier() for part in f"{module_name}.{attribute}".split(".")):
        raise InputError(f"{reference!r} is not of the form module:Name, as in mine:Agent.")
    if not module_name.startswith("rulegym.") and str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"Cannot import {module_name!r} from {Path.cwd()}: {type(error).__name__}: {error}"
        ) from error
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        public = (name for name in vars(module) if not name.startswith("_"))
        raise unknown_name(f"name in module {module_name}", attribute, public) from None


def resolve(kind: str, name: str, shipped: Mapping[str, str]) -> Any:
    """Load `name`: a key of `shipped`, whose values are `module:attr` strings, or such a string."""
    if name not in shipped and ":" not in name:
        raise unknown_name(kind, name, shipped)
    return load(shipped.get(name, name))


def build(kind: str, name: str, shipped: Mapping[str, str]) -> Any:
    """Resolve `name` and call it with no arguments."""
    factory = resolve(kind, name, shipped)
    try:
        return factory()
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"Cannot build the {kind} {name!r} with no arguments: {type(error).__name__}: {error}"
        ) from error
