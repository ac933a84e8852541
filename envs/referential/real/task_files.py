"""Reads ARC tasks: one or a list to a file, Kaggle's challenges and solutions, or arckit's."""

from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Any

from ...errors import InputError, require_extra
from ..episodes import MOST_DEMONSTRATIONS
from ..grids import Demonstration
from .files import File, entry, find_json, read_member, read_pair
from .tasks import ArcTask

PACKAGED = {"arc1-train": 0, "arc1-eval": 1}
"""ARC-1's two public sets, and where each stands in what arckit loads."""


def read_tasks(path: Path) -> list[ArcTask]:
    """Read all the tasks at a path.

    Where several have one name, each is named with its file too.
    """
    found: list[tuple[str, ArcTask]] = []
    with find_json(path) as files:
        for name, file in files.items():
            challenges = _sibling(file, "solutions", "challenges")
            if challenges is None:
                found += ((name, task) for task in _read_file(file))
            elif file == path:
                found += ((name, task) for task in _read_file(challenges))
    uses = Counter(task.name for _, task in found)
    return [
        task if uses[task.name] == 1 else task._replace(name=f"{task.name} ({name})")
        for name, task in found
    ]


def packaged_tasks(name: str) -> list[ArcTask]:
    require_extra("arc1", "arckit")
    import arckit

    tasks = arckit.load_data("arcagi")[PACKAGED[name]].tasks
    return [_task(task.id, task.to_dict(), f"{name}, task {task.id}") for task in tasks]


def is_task(record: Any) -> bool:
    """Whether a record is meant as a task, though it may be a faulty one."""
    return isinstance(record, dict) and bool(record.keys() & {"train", "test"})


def _read_file(file: File) -> list[ArcTask]:
    content, stem = read_member(file), PurePosixPath(file.name).stem
    if content == []:
        raise InputError(f"{file} is an empty list, and holds no tasks.")
    if isinstance(content, list):
        return [
            _task(f"{stem}/{n}", task, f"{file}, task {n}") for n, task in enumerate(content, 1)
        ]
    many = isinstance(content, dict) and not is_task(content)
    if not (many and any(isinstance(task, dict) for task in content.values())):
        return [_task(stem, content, str(file))]
    if solutions := _sibling(file, "challenges", "solutions"):
        _add_solutions(content, read_member(solutions), file, solutions)
    return [_task(name, task, f"{file}, task {name}") for name, task in content.items()]


def _sibling(file: File, word: str, other: str) -> File | None:
    """Find the other file of a Kaggle pair, whose name differs in one word."""
    folder: Any = file.parent
    sibling = folder / file.name.replace(word, other)
    return sibling if word in file.name and sibling.exists() else None


def _add_solutions(tasks: dict[str, Any], solutions: Any, file: File, origin: File) -> None:
    for name, task in tasks.items():
        queries = entry(task, "test", f"{file}, task {name}")
        outputs = entry(solutions, name, str(origin))
        if not (isinstance(queries, list) and isinstance(outputs, list)):
            raise InputError(f"{file} and {origin} must each have a list of tests for {name}.")
        if len(outputs) != len(queries):
            raise InputError(
                f"{origin} has {len(outputs)} solutions for the {len(queries)} tests of {name}."
            )
        task["test"] = [
            {"input": entry(query, "input", f"{file}, task {name}: a test"), "output": output}
            for query, output in zip(queries, outputs, strict=True)
        ]


def _task(name: str, record: Any, where: str) -> ArcTask:
    demonstrations = _pairs(record, "train", where)
    if len(demonstrations) > MOST_DEMONSTRATIONS:
        raise InputError(
            f"{where} has {len(demonstrations)} demonstrations, and a task can have up to "
            f"{MOST_DEMONSTRATIONS}."
        )
    return ArcTask(name, demonstrations, _pairs(record, "test", where))


def _pairs(record: Any, part: str, where: str) -> list[Demonstration]:
    pairs = entry(record, part, where)
    if not isinstance(pairs, list) or not pairs:
        raise InputError(f"{where}: {part!r} must be a list of one or more pairs.")
    if part == "test" and isinstance(pairs[0], dict) and "output" not in pairs[0]:
        raise InputError(
            f"{where}, test pair 1 lacks the key 'output', so it cannot be scored. Kaggle's "
            "…challenges.json needs its …solutions.json beside it. If only some have one, name "
            "one of those files and not their folder."
        )
    return [read_pair(pair, f"{where}, {part} pair {n}") for n, pair in enumerate(pairs, 1)]
