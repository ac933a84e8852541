"""Check settings from the command line or a TOML file, and name what is wrong with them."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ...envs.errors import InputError, unknown_name
from ...envs.storage import MOST_DEPTH, parse_toml, too_deep


def parse_settings[S: BaseModel](model: type[S], values: Mapping[str, Any]) -> S:
    """Validate `values`. A mistyped key or choice gets the nearest valid ones."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        faults = dict.fromkeys(_explain(model, fault) for fault in error.errors())
        raise InputError(" ".join(faults)) from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return parse_toml(path.read_text(encoding="utf-8-sig"), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error


def completed(stored: Mapping[str, Any], model: type[BaseModel]) -> dict[str, Any]:
    """Fill in a stored run's settings with the defaults of those that it lacks.

    The preset is not consulted, since it may have changed.
    """
    defaults = flatten(model.model_construct().model_dump(mode="json"))
    return nest(defaults | flatten(stored))


def flatten(values: Mapping[str, Any]) -> dict[str, Any]:
    """Turn nested tables into dotted keys."""
    flat = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{name}": inner for name, inner in flatten(value).items()}
        else:
            flat[key] = value
    return flat


def nest(values: Mapping[str, Any]) -> dict[str, Any]:
    """Turn dotted keys into nested tables."""
    nested: dict[str, Any] = {}
    for key, value in values.items():
        *path, last = key.split(".")
        if len(path) >= MOST_DEPTH:
            raise too_deep(f"The setting {path[0]}")
        table = nested
        for part in path:
            table = table.setdefault(part, {})
            if not isinstance(table, dict):
                raise InputError(f"Cannot set {key}: {part} is one value, not a table.")
        table[last] = value
    return nested


def _explain(model: type[BaseModel], fault: Any) -> str:
    path = [str(part) for part in fault["loc"]]
    name = ".".join(path)
    if fault["type"] == "extra_forbidden":
        return str(unknown_name("setting", name, _setting_names(model)))
    if fault["type"] == "literal_error" and isinstance(fault["input"], str):
        return str(unknown_name(name, fault["input"], fault["ctx"]["expected"].split("'")[1::2]))
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    if fault["type"] == "missing":
        return f"The setting {name} is missing."
    return f"The setting {name} cannot be {fault['input']!r}: {fault['msg']}."


def _setting_names(model: type[BaseModel]) -> list[str]:
    names = []
    for name, field in model.model_fields.items():
        names.append(name)
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            names += [f"{name}.{inner}" for inner in _setting_names(field.annotation)]
    return names
