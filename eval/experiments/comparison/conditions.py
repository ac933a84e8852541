"""Sort runs into the conditions that are compared."""

import glob
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from ....envs.errors import InputError, unknown_name
from ....envs.storage import is_run
from ...runs import Run, find_runs
from ...runs.results import find_tables, is_number, read_results
from ...runs.settings import flatten

NOT_CONDITIONS = ("seed", "games", "recordings", "env")
"""Settings that tell replicates, or parts of one replicate, apart."""
COMMAND = "command"


@dataclass(frozen=True)
class Scored:
    """A finished run, or a file that `--json` wrote, whose settings are not `whole`."""

    path: Path
    settings: dict[str, Any]
    results: dict[str, Any]
    whole: bool = True

    @classmethod
    def of(cls, run: Run) -> Self:
        """Read a finished run, whose command counts as its first setting."""
        return cls(run.folder, {COMMAND: run.kind} | flatten(run.settings), run.results())


@dataclass(frozen=True)
class ComparedCondition:
    """Runs that replicate each other. `levels` holds the settings that set them apart, if known."""

    name: str
    runs: list[Scored]
    levels: dict[str, str] = field(default_factory=dict)


def gather(sources: Sequence[str], by: Sequence[str]) -> tuple[list[ComparedCondition], list[str]]:
    """Sort runs into conditions, and also return the folders of those left out as unfinished.

    A source is a path or pattern, or `NAME=PATH,PATH`. Each source is a condition, unless there is
    one only, or `by` names settings, or the sources are single runs and some repeat a setting.
    """
    unfinished: list[str] = []
    given = [_read_source(source, unfinished) for source in sources]
    runs = [run for condition in given for run in condition.runs]
    seen: set[Path] = set()
    for run in runs:
        if run.path.resolve() in seen:
            raise InputError(f"{run.path} is given twice, and would count as two runs.")
        seen.add(run.path.resolve())
    if by or len(given) == 1:
        return by_settings(runs, by), unfinished
    if len(runs) == len(given) and [c.name for c in given] == list(sources):
        grouped = by_settings(runs, by)
        if 1 < len(grouped) < len(given) and all(run.whole for run in runs):
            return grouped, unfinished
    if len({condition.name for condition in given}) < len(given):
        raise InputError(
            "Two conditions have the same name. Give each its own, as in NAME=RUN,RUN."
        )
    return given, unfinished


def _read_source(source: str, unfinished: list[str]) -> ComparedCondition:
    name, paths = source, [Path(source)]
    if not paths[0].exists():
        label, equals, listed = source.partition("=")
        name, patterns = (label, listed) if equals and "/" not in label else (source, source)
        paths = [path for pattern in patterns.split(",") for path in _expand(pattern.strip())]
    runs = []
    for path in paths:
        if path.is_file():
            runs.append(_read_file(path))
            continue
        for run in find_runs(path):
            if run.kind in ("sweep", "compare"):
                continue
            if run.finished:
                runs.append(Scored.of(run))
            else:
                unfinished.append(str(run.folder))
    if not runs:
        raise InputError(f"{source} holds no finished run to compare.")
    return ComparedCondition(name, runs)


def _read_file(path: Path) -> Scored:
    results = read_results(path)
    if path.name == "results.json" and is_run(path.parent):
        return replace(Scored.of(Run(path.parent)), path=path)
    # A player spends its whole budget on a game that it does not win, so that one setting shows.
    spent = [
        row["actions"]
        for row in find_tables(results).get("games", {}).values()
        if all(is_number(row.get(key)) for key in ("actions", "levels", "win_levels"))
        and row["levels"] < row["win_levels"]
    ]
    return Scored(path, {"actions": max(spent)} if spent else {}, results, whole=False)


def _expand(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    if pattern and path.exists():
        return [path]
    if matches := sorted(glob.glob(str(path) if pattern else "")):  # noqa: PTH207 (may be absolute)
        return [Path(match) for match in matches]
    raise InputError(f"There is no run at {pattern!r}.")


def by_settings(runs: Sequence[Scored], by: Sequence[str]) -> list[ComparedCondition]:
    """Make a condition for each value of the settings `by`, or else of the settings that vary."""
    keys = list(dict.fromkeys(key for run in runs for key in run.settings))
    factors = [setting_named(name, keys) for name in by] or _factors(runs, keys)
    groups: dict[tuple[str, ...], list[Scored]] = defaultdict(list)
    for run in runs:
        groups[tuple(level_of(run, key) for key in factors)].append(run)
    described = [(dict(zip(factors, key, strict=True)), group) for key, group in groups.items()]
    return [ComparedCondition(_name(levels, group), group, levels) for levels, group in described]


def _factors(runs: Sequence[Scored], keys: Sequence[str]) -> list[str]:
    """The settings that vary, less those that follow from earlier ones, as a preset's do."""
    factors: list[str] = []
    groups = 1
    for key in keys:
        if not is_replicate(key):
            split = len({tuple(level_of(run, name) for name in (*factors, key)) for run in runs})
            if split > groups:
                factors, groups = [*factors, key], split
    return factors


def is_replicate(key: str) -> bool:
    return key.rpartition(".")[2] in NOT_CONDITIONS


def setting_named(name: str, keys: Sequence[str]) -> str:
    """The dotted key that a name, or the end of one, stands for."""
    matches = [name] if name in keys else [key for key in keys if key.endswith(f".{name}")]
    if len(matches) != 1:
        raise unknown_name("setting", name, matches or keys)
    return matches[0]


def level_of(run: Scored, key: str) -> str:
    """A run's value of a setting, as text."""
    value = run.settings.get(key)
    return value if isinstance(value, str) else json.dumps(value)


def _name(levels: Mapping[str, str], runs: Sequence[Scored]) -> str:
    """Name a condition by its settings.

    Those that its runs lack, such as another command's, are left out if any others remain.
    """
    own = [key for key in levels if any(key in run.settings for run in runs)] or levels
    return " ".join(f"{key}={levels[key]}" for key in own) or "all runs"
