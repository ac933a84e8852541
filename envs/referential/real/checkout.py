"""A checkout of RE-ARC's generators, whose examples are made once and kept in the user's cache."""

import ast
import hashlib
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from platformdirs import user_cache_path

from ...errors import InputError

SCRIPT = Path(__file__).with_name("generate.py")
PREFIX = "generate_"


class Checkout:
    """A copy of RE-ARC, run in its own process because its modules have names such as `utils`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            module = ast.parse((folder / "generators.py").read_bytes())
        except (SyntaxError, ValueError) as error:
            raise InputError(f"{folder / 'generators.py'} is not valid Python: {error}.") from error
        functions = (node.name for node in module.body if isinstance(node, ast.FunctionDef))
        self.names: Sequence[str] = sorted(
            {name.removeprefix(PREFIX) for name in functions if name.startswith(PREFIX)}
        )
        if not self.names:
            raise InputError(f"{folder / 'generators.py'} has no function named {PREFIX}….")
        code = b"".join(file.read_bytes() for file in (SCRIPT, *sorted(folder.glob("*.py"))))
        self._cache = user_cache_path("rulegym") / "re-arc" / hashlib.sha256(code).hexdigest()[:16]

    def files(self, names: Sequence[str]) -> Iterator[Path]:
        if missing := [name for name in names if not (self._cache / f"{name}.json").exists()]:
            print(
                f"Generating {len(missing)} RE-ARC families, once, into {self._cache}",
                file=sys.stderr,
            )
            self._cache.mkdir(parents=True, exist_ok=True)
            command = [sys.executable, "-BP", SCRIPT, self._folder, self._cache, *missing]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                failed = next(
                    name for name in missing if not (self._cache / f"{name}.json").exists()
                )
                lines = done.stderr.strip().splitlines() or [f"status {done.returncode}"]
                cause = "it did not finish in time" if "Timeout (" in done.stderr else lines[-1]
                raise InputError(f"Cannot generate {failed} from {self._folder}: {cause}")
        return (self._cache / f"{name}.json" for name in names)
