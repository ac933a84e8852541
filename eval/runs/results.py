"""The results of a run, as JSON.

`report` and `compare` read these parts of a run, all optional:

- `results["summary"]`: `{metric: number or null}`, the headline figures.
- Tables: any other key that holds `{row: {column: scalar}}`, such as `games` or `splits`.
- The units that `compare` resamples: the rows of `games`, or of `splits.<name>.programs`, which is
  `{program: {"exact_match": …, "cell_accuracy": …, "episodes": …}}`.
- In a table's row: `curves`, `{name: [number or null, …]}`, and `laws`, a list of strings.
- In a row of `games`: `episode_rewards`, drawn against `episode_ends` (or the sums of
  `episode_actions`) and `episode_seconds`. Episodes that overlap have `episode_starts` too.
- `results["samples"]`: `[{"title": str, "palette": "arc3" or "grid", "panels": […]}]`, where a
  panel is `{"label": str, "grid": rows of colours}` or `{"label": str, "text": str}`.
- `results["failures"]`: `{job: error}`.
- Lines of `metrics.jsonl` with a `step` are drawn as learning curves, one for each numeric key.
- Any PNG or SVG file under the folder's `figures/`.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...envs.storage import read_document, write_document

VERSION = 1


def read_results(path: Path) -> dict[str, Any]:
    document = read_document(path, "results", VERSION)
    return {key: value for key, value in document.items() if key not in ("format", "version")}


def find_tables(results: Mapping[str, Any]) -> dict[str, dict[str, dict[str, Any]]]:
    """Find every `{row: {column: value}}` at any depth of the results, by its dotted path."""
    found = {}
    for key, value in results.items():
        if isinstance(value, dict) and value:
            if all(isinstance(row, dict) for row in value.values()):
                found[key] = value
            found |= {f"{key}.{name}": table for name, table in find_tables(value).items()}
    return found


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def write_results(path: Path, results: Mapping[str, Any]) -> None:
    """Write results atomically: a run's own, or the file that `--json` names."""
    write_document(path, "results", VERSION, jsonable(results))


def jsonable(value: Any) -> Any:
    """Turn NumPy values, tuples and paths into JSON's types, and NaN or infinity into null."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value
