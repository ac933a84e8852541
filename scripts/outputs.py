"""Check a command's `--out` and `--json` against each other and its inputs, before any work."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..envs.errors import InputError
from ..envs.storage import is_run, refuse_existing, replaced_by
from ..eval.runs.folders import INPUTS

if TYPE_CHECKING:
    from ..eval.runs.inputs import Input

RUN_FILES = ("run.json", "results.json", "sb3.json", INPUTS)
"""The names that a run keeps for itself, besides every name that does not end in .json."""

MADE_FROM_RUNS = ("analyze", "compare")
"""The kinds of run that may be overwritten within the folder of runs that they were made from."""


def check_outputs(options: Mapping[str, Any]) -> None:
    """Refuse outputs that would overwrite a finished run, an input or each other."""
    json, out = options.get("json"), options.get("resume") or options.get("out")
    overwrite = bool(options.get("overwrite"))
    for option, path in (("--out", out), ("--json", json)):
        if path is not None:
            _check_writable(path)
            _check_spares_runs(option, path)
            _check_spares_inputs(option, path, options)
    if json is not None:
        if out is not None:
            _check_apart(out, json)
        empty = json.is_file() and json.stat().st_size == 0
        refuse_existing(json, overwrite or empty or _was_to_overwrite(out, json))


def _check_writable(path: Path) -> None:
    folder = path if path.is_dir() else next(p for p in path.absolute().parents if p.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"Cannot write {path}: {folder} is not a folder that can be written to.")


def _check_apart(out: Path, json: Path) -> None:
    folder, file = out.resolve(), json.resolve()
    if folder.is_relative_to(file):
        raise InputError(f"--json {json} must be a file, but the run in {out} makes it a folder.")
    folder = replaced_by(folder) or folder
    free = file.parent == folder and file.suffix == ".json" and file.name.lower() not in RUN_FILES
    if file.is_relative_to(folder) and not free:
        raise InputError(f"--json {json} is a name that the run in {out} needs. Choose another.")


def _check_spares_runs(option: str, path: Path) -> None:
    file = path.resolve()
    own = file.name.lower() in (*RUN_FILES, "metrics.jsonl") or file.suffix == ".safetensors"
    if own and is_run(file.parent):
        raise InputError(f"{option} {path} is a run's own file. Choose another name.")


def _check_spares_inputs(option: str, path: Path, options: Mapping[str, Any]) -> None:
    output = path.resolve()
    if old := replaced_by(output):
        output = old
    if output.is_file() or old or (is_run(output) and options.get("overwrite")):
        refuse_to_lose_inputs(f"{option} {path}", output, options)


def refuse_to_lose_inputs(named: str, output: Path, options: Mapping[str, Any]) -> None:
    """Refuse to replace the file or folder `output` if it holds anything that `options` read."""
    from ..eval.runs.inputs import find_inputs

    for source in find_inputs(options):
        if lost := _lost(source, output.resolve()):
            raise InputError(f"{named} would overwrite the input {lost}. Choose another.")


def _lost(source: "Input", output: Path) -> Path | None:
    from ..eval.runs.inputs import SEARCHED_FOR_RUNS

    if _lies_in(source.path, output):
        return source.path
    if output.is_file() and _holds_results(output):
        return None  # Results that were saved inside an input folder are not read with it.
    searched = source.option in SEARCHED_FOR_RUNS and output.is_relative_to(source.path.resolve())
    if searched and _header(output).get("kind") not in MADE_FROM_RUNS:
        return output
    return next((file for file in source.files() if _lies_in(file, output)), None)


def _lies_in(path: Path, output: Path) -> bool:
    """Whether `path` is in `output`, or a link on the way to it is."""
    links = (step for step in (path, *path.parents) if step.is_symlink())
    places = (path.resolve(), *(link.parent.resolve() / link.name for link in links))
    return any(place.is_relative_to(output) for place in places)


def _header(folder: Path) -> dict[str, Any]:
    from ..eval.runs import Run

    try:
        return Run(folder).header
    except InputError:
        return {}


def _holds_results(path: Path) -> bool:
    from ..eval.runs.results import read_results

    try:
        read_results(path)
    except InputError:
        return False
    return True


def _was_to_overwrite(out: Path | None, json: Path) -> bool:
    """Whether the run that goes on in `out` was started with permission to replace `json`."""
    if out is None or (out / "results.json").exists():
        return False
    return _header(out).get("overwrites") == str(json.resolve())
