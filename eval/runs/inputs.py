"""Find the files that a command reads, from its options or its settings.

They are never overwritten, and a run goes on after a stop only if they are as they were.
"""

import glob
import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from ...envs.errors import InputError
from ...envs.storage import files_below, is_run, read_json
from .settings import read_toml

OUTPUTS = ("out", "json", "resume")
SEARCHED_FOR_RUNS = ("sources", "conditions", "runs")
NAME_OR_RUN = ("agent", "model", "pair", "speaker", "executor", "partner", "library")
_RECORDINGS = (".jsonl", ".jsonl.gz", ".jsonl.xz")
ENDINGS_READ = {
    "recordings": _RECORDINGS,
    "more_recordings": _RECORDINGS,
    "levels": (".txt", ".xsb", ".sok"),
    "games_dir": (".py", "metadata.json"),
    "tasks": (".json", ".zip", ".py"),
}
"""The endings of the files that are read, for each option that searches a folder."""
FOLDERS = (*SEARCHED_FOR_RUNS, *ENDINGS_READ, "larc", "minari")
"""The options in which a bare word is a folder. Elsewhere it is a name, as in `--split test`."""
FILES = ("theory", "game", "table")

MOST_FILES = 10_000
"""The most files of each input of which a run keeps a digest."""
DIGESTED_BYTES = 2**22
"""The bytes at the start of a file that are digested, which are few so a run starts quickly."""


@dataclass(frozen=True)
class Input:
    """A file or a folder, and the option that names it."""

    option: str
    path: Path

    def files(self) -> Iterator[Path]:
        """The files that the option reads."""
        if not self.path.is_dir():
            yield self.path
        elif endings := ENDINGS_READ.get(self.option):
            found = (file for file in files_below(self.path) if file.name != "metrics.jsonl")
            yield from (file for file in found if file.name.lower().endswith(endings))
        else:
            # A run inside a saved agent, or a report, was made from the agent and is no part of it.
            yield from (file for file in files_below(self.path, is_run) if file.suffix != ".html")


def find_inputs(values: Mapping[str, Any]) -> Iterator[Input]:
    """Yield each existing file or folder that `values` name, or a settings file among them does."""
    for key, value in values.items():
        option = str(key).rpartition(".")[2].replace("-", "_")
        if option not in OUTPUTS:
            yield from _inputs_in(option, value)


def is_data(option: str, file: str) -> bool:
    """Whether RuleGym itself reads a file as data, so that a run cannot go on after an edit to it.

    The other files are a user's code, which may have been mended, and those that are handed to
    that code, which may write to them.
    """
    return option in (*FOLDERS, *NAME_OR_RUN, *FILES) and not file.endswith(".py")


def digests(source: Input, run_folder: Path) -> dict[str, str]:
    """A digest of each of an input's files, apart from those that the run itself writes."""
    found, own = {}, run_folder.resolve()
    for path in islice(source.files(), MOST_FILES):
        if path.is_file() and not path.resolve().is_relative_to(own):
            with suppress(OSError), path.open("rb") as file:
                beginning = hashlib.sha256(file.read(DIGESTED_BYTES)).hexdigest()[:16]
                found[str(path)] = f"{path.stat().st_size}-{beginning}"
    return found


def _inputs_in(option: str, value: Any) -> Iterator[Input]:
    if isinstance(value, Mapping):
        yield from find_inputs(value)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _inputs_in(option, item)
    elif isinstance(value, Path) and _exists(path := Path(os.path.expanduser(value))):  # noqa: PTH111
        yield Input(option, path)
        if option == "file":
            with suppress(InputError):  # The command itself says what is wrong with the file.
                yield from find_inputs(read_toml(path))
    elif isinstance(value, str):
        yield from _inputs_in_text(option, value)


def _inputs_in_text(option: str, text: str) -> Iterator[Input]:
    """Find inputs in a path, `module:Class('path')`, JSON, `KEY=VALUE` or `NAME=RUN,RUN*`."""
    if text.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            yield from _inputs_in(option, json.loads(text))
        return
    if option == "changes" and "=" in text:
        key, _, value = text.partition("=")
        yield from find_inputs({key: value})
        return
    for quoted in re.finditer(r"""(["'])(.*?)\1""", text):
        yield from _inputs_in_text("argument", quoted[2])
    for word in dict.fromkeys([text, *re.sub("^[^=]*=", "", text).split(",")]):
        word = os.path.expanduser(word)  # noqa: PTH111 (it never raises)
        if _exists(word) and not _is_only_a_name(option, word):
            yield Input(option, Path(word))
        elif option in FOLDERS:
            yield from (Input(option, Path(match)) for match in glob.glob(word))  # noqa: PTH207
    for module in re.findall(r"(?:^|[\s,])([\w.]+?)(?:\.py)?:\w", text):
        yield from (Input(option, path) for path in _module_files(module))


def _exists(path: Path | str) -> bool:
    # Unlike Path.exists, this takes a name of any length, such as a class with its arguments.
    return os.path.exists(path)  # noqa: PTH110


def _is_only_a_name(option: str, word: str) -> bool:
    """Whether a word is only a name that a folder shares, as in `--agent random --out random`."""
    if option in FOLDERS or not Path(word).is_dir():
        return False
    if os.sep in word.strip(os.sep) or (option in NAME_OR_RUN and Path(word).name != word):
        return False
    if option == "agent":
        from ...agents.players import SHIPPED_PLAYERS

        return word in SHIPPED_PLAYERS
    return option not in NAME_OR_RUN or not _is_training_run(Path(word))


def _is_training_run(folder: Path) -> bool:
    try:
        return str(read_json(folder / "run.json")["kind"]).startswith("train")
    except (InputError, KeyError, TypeError):
        return False


def _module_files(module: str) -> Iterator[Path]:
    """The file of a user's module, found as `import` would find it, but without running it."""
    for root in (Path(), *map(Path, sys.path)):
        stem = root.joinpath(*module.split("."))
        if found := list(filter(_exists, (Path(f"{stem}.py"), stem / "__init__.py"))):
            yield from found
            return
