"""A script that runs a checkout of RE-ARC: `generate.py CHECKOUT OUT FAMILY…`.

It writes `OUT/FAMILY.json` in RE-ARC's own format, and imports nothing of RuleGym.
"""

import faulthandler
import importlib
import json
import os
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

DIFFICULTY = (0, 0.15)
EXAMPLES = 100
ATTEMPTS = 1000
CANVAS = 16
SECONDS_A_FAMILY = 300


def examples_of(generate: Callable[..., Any], verify: Callable[..., Any] | None) -> list[Any]:
    """Generate distinct examples that fit the canvas, change their input and pass the verifier."""
    found = {}
    for _ in range(ATTEMPTS):
        try:
            example = generate(*DIFFICULTY)
            before, after = example["input"], example["output"]
            usable = _fits(before) and _fits(after) and before != after
            if usable and (verify is None or verify(before) == after):
                found[repr(before)] = {"input": before, "output": after}
        except Exception:  # RE-ARC's generators and verifiers fail now and then by design.
            continue
        if len(found) == EXAMPLES:
            break
    return list(found.values())


def _fits(grid: Any) -> bool:
    rectangle = 0 < len(grid) <= CANVAS and all(
        0 < len(row) == len(grid[0]) <= CANVAS for row in grid
    )
    return rectangle and all(cell in range(10) for row in grid for cell in row)


def main(checkout: str, out: str, *families: str) -> None:
    sys.path.insert(0, checkout)
    generators = importlib.import_module("generators")
    verified = Path(checkout, "verifiers.py").exists()
    verifiers = importlib.import_module("verifiers") if verified else None
    for family in families:
        faulthandler.dump_traceback_later(SECONDS_A_FAMILY, exit=True)
        random.seed(family)
        generate = getattr(generators, f"generate_{family}")
        examples = examples_of(generate, getattr(verifiers, f"verify_{family}", None))
        scratch = Path(out, f".{os.getpid()}-{family}")
        scratch.write_text(json.dumps(examples), encoding="utf-8")
        scratch.replace(Path(out, f"{family}.json"))


if __name__ == "__main__":
    main(*sys.argv[1:])
