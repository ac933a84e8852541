"""The settings of a training command: from a file and options, or from a run to be resumed."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ..agents.neural.requirements import refuse_ignored_order
from ..envs.errors import InputError
from ..envs.storage import parse_toml
from ..eval.runs import Run
from ..eval.runs.settings import completed, flatten, nest, parse_settings, read_toml

DISPLACES = {
    "library": ("tasks", "families"),
    "tasks": ("library",),
    "perception_from": ("perception",),
}
"""The settings of a file that an option takes the place of, besides its own."""


def gather_settings[S: BaseModel](
    model: type[S],
    kind: str,
    file: Path | None,
    changes: Sequence[str] | None,
    shortcuts: Mapping[str, Any],
    resume: Path | None,
    out: Path | None,
) -> S:
    """Combine the settings of a file, of `changes` and of `shortcuts`, of which later ones win.

    Each change is KEY=VALUE. A shortcut that is None is not given.
    """
    options = flatten(dict(map(_parse_change, changes or [])))
    options |= {name: value for name, value in shortcuts.items() if value is not None}
    filed = flatten(read_toml(file)) if file else {}
    displaced = {name for option in options for name in DISPLACES.get(option, ())}
    given = {name: value for name, value in filed.items() if name not in displaced} | options
    if resume and (given or out):
        raise InputError("--resume takes the settings and the folder from the run. Give no others.")
    values = completed(_stored(resume, kind), model) if resume else _anchor(nest(given))
    settings = parse_settings(model, values)
    if "order" in given:
        refuse_ignored_order(settings)
    return settings


def _parse_change(text: str) -> tuple[str, Any]:
    """Split KEY=VALUE, and read the value as TOML, or else as a bare word."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals):
        raise InputError(f"--set takes KEY=VALUE, as in steps=1000, not {text!r}.")
    try:
        return key, parse_toml(f"value = {value}", f"--set {key}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value


def _anchor(values: dict[str, Any]) -> dict[str, Any]:
    """Make paths absolute, so that the run can be resumed and scored from any folder."""
    if "library" in values and "tasks" in values:
        raise InputError("Give a library or tasks, not both.")
    for key in ("library", "tasks", "perception_from", "games_dir"):
        path = Path(str(values.get(key))).expanduser()
        if key in values and path.exists() and (key != "library" or path.suffix):
            values[key] = str(path.absolute())
    return values


def _stored(folder: Path, kind: str) -> dict[str, Any]:
    run = Run(folder)
    if run.kind != kind:
        raise InputError(f"Cannot resume {folder}: it is a run of `rulegym {run.kind}`.")
    return run.settings
