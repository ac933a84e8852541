"""Find the object that a shipped name or a user's `module:attr` string stands for.

A name may end in arguments, as in `mine:Agent(depth=3)`. They are literals, and are never run.
"""

import ast
import copyreg
import importlib
import sys
from collections.abc import Mapping
from copy import deepcopy
from functools import partial, reduce, wraps
from pathlib import Path
from typing import Any

from .errors import InputError, unknown_name

type Arguments = tuple[list[Any], dict[str, Any]]


def load(reference: str) -> Any:
    """Import `module:attr`, looking in the current folder first, as `python -m` does.

    With arguments, a function comes with them bound, and a class as a subclass that has them.
    """
    name, (values, keywords) = _parse(reference)
    found = _import(name)
    if not (values or keywords):
        return found
    if isinstance(found, type):
        return _subclass(found, reference, (values, keywords))
    if not callable(found):
        raise InputError(f"{name} is not a class or a function, so it takes no arguments.")
    return partial(found, *values, **keywords)


def build(
    kind: str, name: str, shipped: Mapping[str, str], defaults: Mapping[str, Any] | None = None
) -> Any:
    """Call `name` with its arguments. It is a `module:attr` string, or a key of `shipped`."""
    bare, (values, keywords) = _parse(name)
    if bare not in shipped and ":" not in bare:
        raise unknown_name(kind, bare, shipped)
    factory = _import(shipped.get(bare, bare))
    try:
        return factory(*values, **{**(defaults or {}), **keywords})
    except InputError:
        raise
    except Exception as error:
        fault = f"{type(error).__name__}: {error}"
        if isinstance(error, TypeError) and not (values or keywords):
            fault += f". Arguments follow the name, as in '{bare}(size=3)'."
        raise InputError(f"Cannot build the {kind} {name!r}: {fault}") from error


def _parse(reference: str) -> tuple[str, Arguments]:
    name, bracket, rest = reference.partition("(")
    if not bracket:
        return name, ([], {})
    refusal = InputError(
        f"Cannot read the arguments in {reference!r}. Give each once, as a Python literal, with "
        """text in quotes: 'mine:Agent(depth=3, mode="fast", greedy=True)'."""
    )
    try:
        call = ast.parse(f"f({rest}", mode="eval").body
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            raise refusal
        values = [ast.literal_eval(value) for value in call.args]
        keywords = {word.arg: ast.literal_eval(word.value) for word in call.keywords if word.arg}
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise refusal from None
    if len(keywords) < len(call.keywords):
        raise refusal
    return name.strip(), (values, keywords)


def _import(reference: str) -> Any:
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


def _subclass(base: Any, reference: str, arguments: Arguments) -> type:
    @wraps(base.__init__)
    def initialise(self: Any, *more_values: Any, **more_keywords: Any) -> None:
        values, keywords = deepcopy(arguments)
        base.__init__(self, *values, *more_values, **more_keywords | keywords)

    # No module holds the subclass, so it travels to other processes as its reference. Pickle
    # takes such a rule only for a type, and so the subclass gets a metaclass to itself.
    metaclass: Any = type("WithArguments", (type(base),), {})
    copyreg.pickle(metaclass, lambda _: (load, (reference,)))
    return metaclass(base.__name__, (base,), {"__init__": initialise})
