"""Audits a library's held-out programs against its training programs."""

from dataclasses import asdict
from typing import Any

from ...agents.settings import StrictSettings
from ...envs.referential import Rule, load_library
from ...envs.referential.audit import find_witnesses
from ...envs.referential.splits import HELD_OUT
from ..runs import Run
from ..runs.jobs import progress_bar


class AuditSettings(StrictSettings):
    library: str = "a"


def audit(settings: AuditSettings, run: Run | None = None) -> dict[str, Any]:
    """Find the new programs of each held-out split, and a witness for each of the others."""
    library = load_library(settings.library)
    machine, colours = library.machine, library.colours
    held = [(split, rule) for split in HELD_OUT for rule in library.rules_of(split)]
    found = find_witnesses(machine, colours, [rule for _, rule in held], library.rules_of("train"))
    new: dict[str, list[Rule]] = {split: [] for split in HELD_OUT}
    witnesses = []
    with progress_bar() as bar:
        for (split, rule), witness in bar.track(
            zip(held, found, strict=True), total=len(held), description="Auditing"
        ):
            if witness is None:
                new[split].append(rule)
            else:
                witnesses.append({"program": rule, **asdict(witness), "text": str(witness)})

    splits = {
        split: {"programs": len(library.split(split)), "new": len(rules)}
        for split, rules in new.items()
    }
    lists = {split.replace("heldout", "new"): rules for split, rules in new.items()}
    return {
        "library": library.name,
        "summary": {name: len(rules) for name, rules in lists.items()},
        "counts": splits,
        **lists,
        "witnesses": witnesses,
    }
