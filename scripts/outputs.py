"""Check a command's `--out` and `--json` against each other and its inputs, before any work."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..envs.errors import InputError
from ..envs.storage import refuse_existing
from ..eval.experiments.folders import is_run, replaced_by

RUN_FILES = ("run.json", "results.json", "sb3.json")
"""With any that does not end in .json, the names that a run keeps for itself."""

NAMED = ("agent", "model", "pair", "speaker", "executor", "partner", "library")
INPUTS = (
    *("file", "sources", "conditions", "table", "runs", "recording", "recordings"),
    *("more_recordings", "games_dir", "levels", "tasks", "larc", "changes", *NAMED),
)
"""The options that can name a file or a folder to be read."""


def check_outputs(options: Mapping[str, Any]) -> None:
    """Refuse outputs that would cost a finished run, an input or each other."""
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
    for source in _inputs(options):
        place = source.resolve()
        lost = place == output and output.is_file()
        if is_run(output) and options.get("overwrite"):
            lost = place.is_relative_to(output)
        elif option == "--json" and output.is_file() and output.is_relative_to(place):
            lost = lost or not _holds_results(output)
        if lost:
            raise InputError(f"{option} {path} would overwrite the input {source}. Choose another.")


def _inputs(options: Mapping[str, Any]) -> Iterator[Path]:
    for name in INPUTS:
        given = options.get(name) or []
        for value in given if isinstance(given, list | tuple) else [given]:
            if _is_shipped(name, value):
                continue
            # A condition is NAME=RUN,RUN with wildcards, and a change is KEY=VALUE.
            parts = re.sub("^[^=]*=", "", str(value)).split(",")
            found = [match for part in parts for match in glob.glob(part)]  # noqa: PTH207
            if ":" in str(value):
                module = str(value).partition(":")[0].removesuffix(".py")
                found.append(f"{module.replace('.', '/')}.py")
            yield from (Path(text) for text in (value, *found) if os.path.exists(text))  # noqa: PTH110


def _is_shipped(option: str, value: Any) -> bool:
    """Whether `value` is a name, though a folder shares it, as in `--agent random --out random`."""
    if option not in NAMED or not os.path.isdir(value):  # noqa: PTH112
        return False
    return not _header(Path(value)).get("kind", "").startswith("train")


def _header(folder: Path) -> dict[str, Any]:
    from ..eval.experiments.runs import Run

    try:
        return Run(folder).header
    except InputError:
        return {}


def _holds_results(path: Path) -> bool:
    from ..eval.experiments.results import read_results

    try:
        read_results(path)
    except InputError:
        return False
    return True


def _was_to_overwrite(out: Path | None, json: Path) -> bool:
    """Whether the run that goes on in `out` was started with leave to replace `json`."""
    if out is None or (out / "results.json").exists():
        return False
    return _header(out).get("overwrites") == str(json.resolve())
