"""Reads a user's file, so that any complaint names the file and the cause."""

from collections.abc import Callable
from pathlib import Path


def read_file[T](path: Path, kind: str, largest: int, parse: Callable[[bytes], T]) -> T:
    """What `parse` makes of a file of at most `largest` bytes, or a `ValueError`."""
    if path.stat().st_size > largest:
        raise ValueError(f"{path} is larger than {largest >> 20} MiB, the limit for {kind}.")
    try:
        return parse(path.read_bytes())
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        stop = "" if str(error).endswith("?") else "."
        raise ValueError(f"{path} cannot be read as {kind}: {error}{stop}") from None
