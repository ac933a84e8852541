"""Finds JSON files in a folder or a zip, and reads the pairs of grids in them."""

import zipfile
import zlib
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from ...errors import InputError
from ...storage import read_json
from ..grids import LARGEST_SIDE, Demonstration, Grid, as_grid

type File = Path | zipfile.Path

LARGEST_FILE = 512 * 2**20
NOT_TASKS = ("metadata.json", "sample_submission.json")
"""Files that lie beside the tasks in RE-ARC's and Kaggle's downloads."""


@contextmanager
def find_json(path: Path) -> Generator[dict[str, File]]:
    """The JSON files at any depth, by their relative names, in order. Hidden ones are left out."""
    if path.is_dir():
        below = (file for file in path.rglob("*") if file.is_file())
        names = _wanted(path, (file.relative_to(path).as_posix() for file in below))
        yield {name: path / name for name in names}
    elif path.suffix.lower() == ".zip":
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, OSError) as error:
            raise InputError(f"{path} is not a whole zip file: {error}.") from error
        with archive:
            yield {name: zipfile.Path(archive, name) for name in _wanted(path, archive.namelist())}
    else:
        yield {path.name: path}


def read_member(file: File) -> Any:
    """Parse a JSON file on disk or in a zip."""
    size = file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size
    if size > LARGEST_FILE:
        raise InputError(f"{file} is larger than the {LARGEST_FILE >> 20} MB that a file can be.")
    try:
        return read_json(file)  # pyright: ignore[reportArgumentType]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"Cannot unpack {file}: {error}.") from error


def entry(record: Any, key: str, where: str) -> Any:
    if not isinstance(record, dict):
        raise InputError(f"{where} must be an object with the key {key!r}.")
    if key not in record:
        raise InputError(f"{where} lacks the key {key!r}.")
    return record[key]


def read_pair(record: Any, where: str, largest: int | None = LARGEST_SIDE) -> Demonstration:
    """Read an `{"input": …, "output": …}` record. `where` names it in errors."""

    def grid(key: str) -> Grid:
        read = as_grid(entry(record, key, where), f"{where}: the {key}")
        if largest and max(read.shape) > largest:
            height, width = read.shape
            raise InputError(
                f"{where}: the {key} is {height} by {width}, and grids go up to {largest} a side."
            )
        return read

    return grid("input"), grid("output")


def _wanted(path: Path, names: Iterable[str]) -> list[str]:
    wanted = sorted(
        str(name)
        for name in map(PurePosixPath, names)
        if name.suffix.lower() == ".json"
        and name.name not in NOT_TASKS
        and not any(part.startswith(".") for part in name.parts)
    )
    if not wanted:
        raise InputError(f"{path} holds no .json files of tasks.")
    return wanted
