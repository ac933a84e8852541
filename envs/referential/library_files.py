"""Libraries by name: the shipped ones, subsets, JSON files and users' modules."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict, NonNegativeInt, TypeAdapter, ValidationError

from ..errors import InputError, unknown_name
from ..loading import load
from ..storage import read_json
from .generator import STYLES
from .library import LISTED, Library

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("libraries").glob("*.json"))}
VERSION = 1
_SPLITS = TypeAdapter(dict[str, list[list[str]]])


class _LibraryFile(BaseModel):
    """The arguments of `Library`. Splits stand beside them, as in the study's own files."""

    model_config = ConfigDict(extra="allow")

    format: str = "rulegym.library"
    version: int = VERSION
    credit: str = ""
    operations: list[str]
    seed: NonNegativeInt = 0
    sides: tuple[int, int] = (3, 6)
    colours: int = 9
    canvas: int = 12
    styles: tuple[str, ...] = STYLES


def load_library(library: str | Path | Library = "a") -> Library:
    """The library that a name stands for.

    That is a shipped name; `a/17`, for 17 of its operations at random; shipped operations' names
    joined by commas; a JSON file; or `module:attr`, for a `Library` or a list of operations.
    """
    if isinstance(library, Library):
        return library
    if not isinstance(library, str | Path):
        raise InputError(
            f"A library must be a name, a path or a Library, not the {type(library).__name__} "
            f"{library!r}. Make one of operations with Library([...])."
        )
    name = str(library).strip()
    if name.lower().endswith(".json"):
        return read_library(Path(name).expanduser())
    if ":" in name:
        return _from_module(name)
    return _from_name(name.lower())


def read_library(path: Path) -> Library:
    """Read a JSON file with `operations`, and optionally splits and the settings of grids."""
    try:
        file = _LibraryFile.model_validate(read_json(path))
        for key in file.model_extra or {}:
            if key not in LISTED:
                keys = [*_LibraryFile.model_fields, *LISTED]
                raise InputError(f"{path}: {unknown_name('key', key, keys)}")
        splits = _SPLITS.validate_python(file.model_extra)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the top level"
        raise InputError(f"{path} is not a library. At {where}: {first['msg']}.") from None
    if file.format != "rulegym.library" or file.version > VERSION:
        raise InputError(f"{path} is not a RuleGym library of format version {VERSION} or less.")
    arguments = file.model_dump(include={"seed", "sides", "colours", "canvas", "styles"})
    try:
        return Library(file.operations, name=path.stem, splits=splits or None, **arguments)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


@cache
def _from_name(name: str) -> Library:
    if "," in name:
        return Library([part.strip() for part in name.split(",") if part.strip()], name=name)
    whole, _, count = name.partition("/")
    if whole not in SHIPPED or (count and not count.isdecimal()):
        raise unknown_name("library", name, SHIPPED)
    return _from_name(whole).subset(int(count)) if count else read_library(SHIPPED[whole])


@cache
def _from_module(reference: str) -> Library:
    found = load(reference)
    if callable(found):
        try:
            found = found()
        except TypeError as error:
            raise InputError(f"Cannot build the library {reference!r}: {error}") from error
    if isinstance(found, Library):
        return found
    if isinstance(found, Iterable) and not isinstance(found, str):
        return Library(found, name=reference)
    raise InputError(f"{reference!r} is neither a Library nor a list of operations.")
