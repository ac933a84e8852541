"""One job of a benchmark: a player or a model meets a few games with one seed."""

import sys
from pathlib import Path
from typing import Any

from ...agents.settings import StrictSettings
from ...envs.storage import write_text
from ..runs import Run
from ..runs.jobs import Job
from ..runs.parts import Parts
from .figures import FIGURES
from .protocols import PROTOCOLS
from .tasks import BenchmarkTask, Role, Row

COMMAND = "benchmark job"
KEPT = {*FIGURES, "actions", "frozen", "reliability", "misfit", "error", "details"}
"""The entries of a row that are stored. Laws and curves are left to `rulegym eval`."""


class JobSettings(StrictSettings):
    protocol: str
    role: Role
    subject: str
    seed: int
    tasks: tuple[BenchmarkTask, ...]


def saved_rows(folder: Path) -> Parts:
    """Where the job in `folder` keeps each game's row."""
    return Parts(folder / "games", "benchmark-row")


def work(settings: JobSettings, run: Run) -> dict[str, Any]:
    """Measure the games whose rows the run does not hold yet. One that fails costs no other."""
    parts, failures = saved_rows(run.folder), {}
    jobs = [Job(task.name, _measure, (settings, task)) for task in settings.tasks]
    for outcome in parts.complete(jobs, 1, "Measuring"):
        row = outcome.result or {}
        if (error := row.get("error", outcome.error)) is not None:
            failures[outcome.name] = error
        if details := row.get("details", outcome.details):
            write_text(parts.path(outcome.name, ".error.txt"), details)
    return {"games": parts.saved([job.name for job in jobs]), "failures": failures}


def _measure(settings: JobSettings, task: BenchmarkTask) -> Row:
    protocol = PROTOCOLS[settings.protocol]
    measure = protocol.play if settings.role == "agent" else protocol.predict
    row = measure(task, settings.subject, settings.seed)
    return {key: value for key, value in row.items() if key in KEPT} | {"peak_mb": peak_megabytes()}


def peak_megabytes() -> float | None:
    """The most memory that this process has held. Windows does not say."""
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6
