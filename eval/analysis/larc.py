"""The LARC corpus (Acquaviva and others): people's descriptions of the ARC-1 training tasks."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from ...envs.errors import InputError
from .sheets import Sheet, read_sheet

PROMPTS = {
    "description_input": "In the input, you should see",
    "description_output_grid_size": "The output grid size",
    "description_output": "To make the output, you have to",
}
"""The openings that LARC's form supplied, which say nothing of a task."""
FLAGS = {"true": 1, "1": 1, "1.0": 1, "false": 0, "0": 0, "0.0": 0, "": 0}


@dataclass(frozen=True)
class Larc:
    """What people said of each task, by the task's id."""

    descriptions: dict[str, list[list[str]]]
    """The words of each description."""
    build_success: dict[str, float]
    """The share of attempts to build the output from a description that succeeded."""
    tags: dict[str, np.ndarray]
    """How many phrases carry each tag, (concepts,), for the tasks that have any."""


def read_larc(folder: Path) -> Larc:
    """Read `annotated_phrases.csv` and the four tables of `summary` from anywhere in `folder`."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the folder of the LARC corpus.")
    tasks = read_sheet(_find(folder, "task.csv"), ["task_id", "task_name"])
    names = dict(zip(tasks.column("task_id"), map(task_id, tasks.column("task_name")), strict=True))
    texts = _descriptions(_find(folder, "description.csv"))
    builds = read_sheet(_find(folder, "build.csv"), ["build_id", "is_success"])
    succeeded = dict(
        zip(builds.column("build_id"), _flags(builds, "is_success", False), strict=True)
    )

    join = read_sheet(_find(folder, "join.csv"), ["task_id", "description_id", "build_id"])
    described, built = defaultdict(dict), defaultdict(list)
    links = zip(
        join.column("task_id"),
        join.column("description_id"),
        join.column("build_id", allow_empty=True),
        strict=True,
    )
    for row, (task, description, build) in enumerate(links):
        try:
            described[names[task]][description] = texts[description]
            if build:
                built[names[task]].append(succeeded[build])
        except KeyError as missing:
            raise join.error(row, f"no other table has the id {missing}") from None
    return Larc(
        {task: list(each.values()) for task, each in described.items()},
        {task: fmean(outcomes) for task, outcomes in built.items()},
        _tags(_find(folder, "annotated_phrases.csv")),
    )


def task_id(name: str) -> str:
    """The id of an ARC task, from the id or from its file's name."""
    return name.lower().removesuffix(".json")


def _find(folder: Path, name: str) -> Path:
    found = sorted(folder.rglob(name))
    if len(found) != 1:
        raise InputError(f"{folder} has {len(found)} files named {name}, and LARC has one.")
    return found[0]


def _descriptions(path: Path) -> dict[str, list[str]]:
    sheet = read_sheet(path, ["description_id", *PROMPTS])
    fields = [
        [text.removeprefix(prompt) for text in sheet.column(name, allow_empty=True)]
        for name, prompt in PROMPTS.items()
    ]
    words = (re.findall(r"\w+", " ".join(texts).lower()) for texts in zip(*fields, strict=True))
    return dict(zip(sheet.column("description_id"), words, strict=True))


def _tags(path: Path) -> dict[str, np.ndarray]:
    """Count each task's tags. Most phrases have none, because nobody annotated them."""
    sheet = read_sheet(path, ["task_name", "tag_.*"])
    flags = np.array([_flags(sheet, name, True) for name in sheet.names("tag_.*")]).T
    tasks = np.array([task_id(name) for name in sheet.column("task_name")])
    return {task: flags[tasks == task].sum(axis=0) for task in map(str, tasks[flags.any(axis=1)])}


def _flags(sheet: Sheet, name: str, allow_empty: bool) -> list[int]:
    cells = [cell.lower() for cell in sheet.column(name, allow_empty)]
    for row, cell in enumerate(cells):
        if cell not in FLAGS:
            raise sheet.error(row, f"{name} is {cell!r}, not 0, 1, True or False")
    return [FLAGS[cell] for cell in cells]
