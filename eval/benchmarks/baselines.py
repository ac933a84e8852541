"""The shipped file of the baselines' figures, which spares users measuring them again."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...envs.errors import InputError
from ...envs.storage import read_document, write_document
from .figures import split_name
from .tasks import BenchmarkTask, Role, digest_of

FILE = Path(__file__).with_name("baselines.json")
KIND, VERSION = "baselines", 1


def conditions_of(protocol: str, split: str, role: Role, tasks: Sequence[BenchmarkTask]) -> str:
    """A digest of the games and their budgets, which is the same wherever the games lie."""
    rules = [task.model_dump(exclude={"path", "engine"}, exclude_defaults=True) for task in tasks]
    return digest_of(json.dumps([protocol, split, role, rules], sort_keys=True).encode())


def shipped_baselines(conditions: str) -> dict[str, dict[str, Any]]:
    """Return, by name, the shipped baselines that were measured under exactly these conditions."""
    for entry in _entries().values():
        if entry["conditions"] == conditions:
            return {name: found | {"shipped": True} for name, found in entry["baselines"].items()}
    return {}


def ship_baselines(results: Mapping[str, Any]) -> list[str]:
    """Put the baselines that a benchmark measured into the shipped file, and return their names."""
    if results["form"] == "custom":
        raise InputError("Only the baselines of a suite's full or short form can be shipped.")
    kept = {}
    for name, found in results["baselines"].items():
        if not found["shipped"]:
            figures = {k: v for k, v in found["figures"].items() if not split_name(k)[1].is_cost}
            kept[name] = {"seeds": found["seeds"], "failed": found["failed"], "figures": figures}
    entries, conditions = _entries(), results["conditions"]
    title = "{suite} {split} {form} {role}".format(**results)
    earlier = entries.get(title, {})
    others = earlier["baselines"] if earlier.get("conditions") == conditions else {}
    if kept:
        entries[title] = {"conditions": conditions, "baselines": others | kept}
        write_document(FILE, KIND, VERSION, {"entries": dict(sorted(entries.items()))})
    return list(kept)


def _entries() -> dict[str, Any]:
    return read_document(FILE, KIND, VERSION)["entries"]
