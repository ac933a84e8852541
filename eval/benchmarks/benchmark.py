"""Run a benchmark as a sweep of jobs, and gather their rows into results."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from ...agents.models import load_model
from ...agents.players import load_player
from ...envs.errors import InputError
from ...envs.storage import safe_name
from ..experiments.sweep.plan import MOST_JOBS, Point, SweepPlan
from ..experiments.sweep.sweep import sweep
from ..runs import Run
from .baselines import conditions_of, shipped_baselines
from .definitions import load_suite
from .figures import Figures, Rows, combined, failed_row, figures_of
from .job import COMMAND, JobSettings, saved_rows
from .selection import select_tasks
from .tasks import BenchmarkSettings, BenchmarkTask, Row

HELD_OUT = "report"
"""The split of which only totals are shown."""


class Measurement(NamedTuple):
    """What the jobs of one player or model found."""

    rows: dict[str, list[Row]]
    failures: dict[str, str]


class Benchmark:
    """A benchmark whose games have all been found, and whose player or model can be built.

    Baselines come from the shipped file where it has them, and are otherwise measured too. With
    `baselines=True` all are measured, and with `False` none is.
    """

    def __init__(
        self, settings: BenchmarkSettings, seeds: Sequence[int], baselines: bool | None = None
    ) -> None:
        self.settings, self.seeds, self.suite = settings, list(seeds), load_suite(settings.suite)
        self.exam, self.tasks = self.suite.exam(settings.role), select_tasks(self.suite, settings)
        (load_player if settings.role == "agent" else load_model)(settings.subject)
        protocol, role = self.suite.protocol, settings.role
        self.conditions = conditions_of(protocol, settings.split, role, self.tasks)
        self.shipped = {} if baselines else shipped_baselines(self.conditions)
        lacking = [name for name in self.exam.baselines if name not in self.shipped]
        subjects = [settings.subject] if baselines is False else [settings.subject, *lacking]
        self.jobs = self._jobs(list(dict.fromkeys(subjects)))

    def run(
        self, run: Run, workers: int | None = None, cluster: str | None = None
    ) -> dict[str, Any]:
        """Do the jobs that the run does not hold yet, and return the results of all."""
        points = [
            Point(name, COMMAND, job.model_dump(mode="json"), job, job.subject)
            for name, job in self.jobs.items()
        ]
        swept = sweep(SweepPlan(None, points, []), run, workers, cluster)
        return self._results(self._gather(run, swept["failures"])) | {"jobs": swept["summary"]}

    def _jobs(self, subjects: Sequence[str]) -> dict[str, JobSettings]:
        batches, jobs = _batches(self.tasks, self.exam.games_a_job), {}
        if (count := len(subjects) * len(self.seeds) * len(batches)) > MOST_JOBS:
            raise InputError(f"This is {count:,} jobs, past the limit of {MOST_JOBS:,}.")
        new_job = partial(JobSettings, protocol=self.suite.protocol, role=self.settings.role)
        for subject in subjects:
            for seed in self.seeds:
                for number, tasks in enumerate(batches):
                    name = f"{safe_name(subject)}_seed={seed}_part={number}"
                    jobs[name] = new_job(subject=subject, seed=seed, tasks=tasks)
        return jobs

    def _gather(self, run: Run, job_errors: dict[str, str]) -> dict[str, Measurement]:
        """Collect the jobs' rows.

        A game with no row has failed, alone or with its job's process.
        """
        measured: dict[str, Measurement] = {}
        for name, job in self.jobs.items():
            empty = Measurement({task.name: [] for task in self.tasks}, {})
            rows, failures = measured.setdefault(job.subject, empty)
            folder = run.folder / "jobs" / name
            saved = saved_rows(folder).saved([task.name for task in job.tasks])
            finished = (folder / "results.json").exists()
            errors = Run(folder).results()["failures"] if finished else {}
            for task in job.tasks:
                rows[task.name].append(saved.get(task.name) or failed_row(task))
                if task.name not in saved:
                    error = errors.get(task.name, job_errors.get(name, "Its row is missing."))
                    failures[f"{task.name} ({job.subject}, seed {job.seed})"] = error
        return measured

    def _results(self, measured: dict[str, Measurement]) -> dict[str, Any]:
        settings, rows = self.settings, measured[self.settings.subject].rows
        figures = {name: self._figures(found.rows) for name, found in measured.items()}
        baselines = dict(self.shipped)
        for name in self.exam.baselines:
            if name in measured:
                counts = {"seeds": self.seeds, "failed": len(measured[name].failures)}
                baselines[name] = counts | {"shipped": False, "figures": figures[name]}
        keys = dict.fromkeys((*self.exam.figures_by_game, *self.exam.figures))
        by_seed = {
            str(seed): _estimates(self._figures({game: [rows[game][place]] for game in rows}))
            for place, seed in enumerate(self.seeds)
        }
        return {
            "summary": _estimates(figures[settings.subject]),
            "figures": figures[settings.subject],
            "baselines": baselines,
            "published": [
                found.model_dump(exclude={"splits"})
                for found in self.exam.published
                if not found.splits or settings.split in found.splits
            ],
            "games": {g: {key: combined(key, [rows[g]]).estimate for key in keys} for g in rows},
            "by_seed": by_seed,
            "failures": {k: v for found in measured.values() for k, v in found.failures.items()},
            "notes": _notes(settings.subject, rows, settings.split),
            "suite": settings.suite,
            "split": settings.split,
            "form": settings.form,
            "role": settings.role,
            "subject": settings.subject,
            "seeds": self.seeds,
            "conditions": self.conditions,
        }

    def _figures(self, rows: Rows) -> Figures:
        return figures_of(self.exam, rows, self.settings.split != HELD_OUT or len(rows) == 1)


def _batches(tasks: Sequence[BenchmarkTask], size: int) -> list[tuple[BenchmarkTask, ...]]:
    """Deal the games out in turn, so that the slow games of one family are spread."""
    count = math.ceil(len(tasks) / size)
    return [tuple(tasks[first::count]) for first in range(count)]


def _estimates(figures: Figures) -> dict[str, float]:
    return {name: figure["estimate"] for name, figure in figures.items()}


def _notes(subject: str, rows: Rows, split: str) -> list[str]:
    notes = []
    if any(row.get("frozen") is False for by_seed in rows.values() for row in by_seed):
        notes.append(
            f"{subject} has no frozen(), so it was free to learn during its test episodes."
        )
    misfits = {
        game: found[0]
        for game, by_seed in rows.items()
        if (found := [row["misfit"] for row in by_seed if row.get("misfit")])
    }
    if split != HELD_OUT:
        notes += [f"{game}: {sentence}" for game, sentence in misfits.items()]
    elif misfits:
        notes.append(
            f"The theory predicts worse than the patch baseline in {len(misfits)} of {len(rows)} "
            "games, which are not named because the split is held out."
        )
    return notes
