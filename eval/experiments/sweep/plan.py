"""Read a sweep file, and list its jobs: every arm with every point of the grid."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from ....agents.settings import StrictSettings
from ....envs.errors import InputError
from ....envs.storage import safe_name
from ...runs.settings import flatten, nest, parse_settings, read_toml
from ..comparison.conditions import is_replicate
from .commands import settings_for, settings_model

MOST_JOBS = 10_000


class SweepFile(StrictSettings):
    version: Literal[1] = 1
    command: str | None = None
    curves: list[str] = Field(default_factory=list, max_length=8)
    settings: dict[str, Any] = Field(default_factory=dict)
    grid: dict[str, Any] = Field(default_factory=dict)
    arms: dict[str, dict[str, Any]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Point:
    """One job. `values` are the settings as given, and `settings` are what they come to."""

    name: str
    command: str
    values: dict[str, Any]
    settings: BaseModel
    condition: str
    """A title that it shares with the jobs that differ from it only in their seed."""


@dataclass(frozen=True)
class SweepPlan:
    """The jobs of a sweep, read from a `file` or built in code, and the `curves` to draw."""

    file: Path | None
    points: list[Point]
    curves: list[str]

    @property
    def commands(self) -> list[str]:
        return list(dict.fromkeys(point.command for point in self.points))


def read_plan(file: Path) -> SweepPlan:
    """Read a sweep file, and check every job's settings before any job starts."""
    content = read_toml(file)
    try:
        sweep = parse_settings(SweepFile, content)
        return SweepPlan(file, _points(sweep), sweep.curves)
    except InputError as error:
        raise InputError(f"{file}: {error}") from error


def _points(sweep: SweepFile) -> list[Point]:
    grid = flatten(sweep.grid)
    arms = {name: flatten(arm) for name, arm in sweep.arms.items()} or {"": {}}
    commands = {name: _take_command(arm, sweep.command) for name, arm in arms.items()}
    _check(grid, arms)
    shared = _shared_settings(sweep.settings, set(commands.values()))
    points = []
    for arm, chosen in product(arms, product(*grid.values())):
        varied = dict(zip(grid, chosen, strict=True))
        values = nest(shared[commands[arm]] | arms[arm] | flatten(varied))
        levels = [f"{key} = {value}" for key, value in varied.items() if not is_replicate(key)]
        condition = "\n".join([arm, *levels]).strip()
        settings = settings_for(commands[arm], values)
        points.append(Point(_name(arm, varied), commands[arm], values, settings, condition))
    first_with: dict[tuple[str, str], Point] = {}
    for point in points:
        first = first_with.setdefault((point.command, point.settings.model_dump_json()), point)
        if first is not point:
            raise InputError(f"The jobs {first.name} and {point.name} have the same settings.")
    return points


def _take_command(arm: dict[str, Any], default: str | None) -> str:
    if not isinstance(command := arm.pop("command", default), str):
        raise InputError('Name a command at the top or in every arm, as in command = "eval agent".')
    return command


def _shared_settings(settings: Mapping[str, Any], commands: set[str]) -> dict[str, dict[str, Any]]:
    """Give each command the settings that it has. One that none has goes to all, to be refused."""
    own = {command: settings_model(command).model_fields.keys() for command in sorted(commands)}
    unknown = set(settings).difference(*own.values())
    return {
        command: flatten({key: value for key, value in settings.items() if key in names | unknown})
        for command, names in own.items()
    }


def _check(grid: Mapping[str, Any], arms: Mapping[str, Mapping[str, Any]]) -> None:
    for key, values in grid.items():
        if not isinstance(values, list) or not values:
            raise InputError(f"In [grid], {key} must list one or more values, as in [0, 1, 2].")
        if clashes := [name for name, arm in arms.items() if key in arm]:
            raise InputError(f"{key} is set both in [grid] and in the arm {clashes[0]}.")
    count = len(arms) * math.prod(map(len, grid.values()))
    if count > MOST_JOBS:
        raise InputError(f"This is {count:,} jobs, past the limit of {MOST_JOBS:,}.")


def _name(arm: str, varied: Mapping[str, Any]) -> str:
    parts = [f"{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in varied.items()]
    return safe_name("_".join(map(safe_name, [arm, *parts] if arm else parts))) or "job"
