"""RuleGym's one atomic writer: a file or a folder is replaced whole, or not at all."""

import glob
import secrets
import shutil
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_path(path: Path, scratch_folder: Path | None = None) -> Generator[Path]:
    """Yield a scratch path for a file or a folder, which replaces `path` if the block succeeds.

    It has the suffix of `path`, and lies beside it unless a `scratch_folder` is given.
    """
    parent = scratch_folder or path.parent
    parent.mkdir(parents=True, exist_ok=True)
    scratch, old = (parent / f".{secrets.token_hex(4)}-{path.name}" for _ in range(2))
    try:
        yield scratch
        if scratch.is_dir() and path.is_dir():
            path.rename(old)  # A folder that holds anything cannot be replaced in one step.
        scratch.replace(path)
        _delete(old)
    finally:
        _delete(scratch)


def clear_scratch(folder: Path, name: str | None = None) -> None:
    """Delete the scratch paths that a killed process left in `folder`: all, or those for `name`."""
    ending = glob.escape(name) if name else "*"
    for scratch in folder.glob(f".{'[0-9a-f]' * 8}-{ending}"):
        _delete(scratch)


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
