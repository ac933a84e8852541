"""Run the jobs of a plan that its folder does not hold yet."""

import shutil
from pathlib import Path
from typing import Any

from ....agents.settings import StrictSettings
from ....envs.errors import InputError
from ....envs.storage import atomic_path, is_run
from ...runs import Run, changed_settings
from ...runs.jobs import Job, run_jobs
from ...runs.results import is_number
from ...runs.tables import MINOR
from .job import is_done, launch
from .plan import SweepPlan


class SweepSettings(StrictSettings):
    """The settings that may not change between the starts of one sweep. Its grid may grow."""

    command: str
    """The command of the first job."""


def sweep(
    plan: SweepPlan, run: Run, workers: int | None = None, cluster: str | None = None
) -> dict[str, Any]:
    """Run each job as a run of its own under `jobs/`.

    Finished jobs are kept, and failed ones are tried again.
    """
    parent = run.folder.resolve() / "jobs"
    _check_earlier_jobs(plan, parent)
    folders = {point.name: parent / point.name for point in plan.points}
    jobs = [
        Job(point.name, launch, (point.command, point.values, folders[point.name], Path.cwd()))
        for point in plan.points
        if not is_done(folders[point.name])
    ]
    parent.mkdir(exist_ok=True)
    if jobs:
        (run.folder / "results.json").unlink(missing_ok=True)
    failures = {}
    for outcome in run_jobs(jobs, workers, "Sweeping", cluster):
        run.log({"job": outcome.name, "error": outcome.error})
        if outcome.error is not None:
            failures[outcome.name] = outcome.error
    if plan.file is not None:
        with atomic_path(run.folder / "sweep.toml") as copy:
            shutil.copyfile(plan.file, copy)
    finished = {name: Run(folder) for name, folder in folders.items() if name not in failures}
    if finished:
        from .figure import draw_sweep

        draw_sweep(plan, finished, run.folder)
    return {
        "summary": {
            "jobs": len(folders),
            "finished_earlier": len(folders) - len(jobs),
            "failed": len(failures),
        },
        "jobs": {name: _headline(job) for name, job in finished.items()},
        "failures": dict(sorted(failures.items())),
    }


def _check_earlier_jobs(plan: SweepPlan, parent: Path) -> None:
    """Refuse a folder that holds jobs of another sweep, so that results never mix."""
    points = {point.name: point for point in plan.points}
    advice = "Choose another folder with --out, or start afresh with --overwrite."
    for folder in filter(is_run, parent.glob("*")):
        if folder.name not in points:
            source = plan.file or "this plan"
            raise InputError(
                f"{parent} holds {folder.name}, which is not a job of {source}. {advice}"
            )
        earlier, point = Run(folder), points[folder.name]
        if earlier.kind != point.command:
            raise InputError(f"{folder} is a run of `rulegym {earlier.kind}`. {advice}")
        if changed := changed_settings(earlier, point.settings):
            raise InputError(f"{folder} ran with other settings for {', '.join(changed)}. {advice}")


def _headline(run: Run) -> dict[str, float]:
    figures = run.results().get("summary", {}).items()
    return {name: value for name, value in figures if is_number(value) and not name.endswith(MINOR)}
