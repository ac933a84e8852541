"""The parts of a run, such as its games. Each is saved as it ends, and is never done twice."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...envs.storage import LONGEST_NAME, read_document, safe_name, write_document
from .jobs import Job, JobOutcome, run_jobs
from .results import jsonable

VERSION = 1


@dataclass(frozen=True)
class Parts:
    """A folder of results in the format `rulegym.<kind>`, one for each name."""

    folder: Path
    kind: str

    def path(self, name: str, suffix: str = ".json") -> Path:
        stem = quote(name, safe="#")
        return self.folder / f"{stem if len(stem) <= LONGEST_NAME else safe_name(name)}{suffix}"

    def saved(self, names: Sequence[str]) -> dict[str, dict[str, Any]]:
        """Read the results of those `names` that have one."""
        found = {}
        for name in names:
            if self.path(name).exists():
                found[name] = read_document(self.path(name), self.kind, VERSION)
                del found[name]["format"], found[name]["version"]
        return found

    def save(self, name: str, result: dict[str, Any]) -> None:
        write_document(self.path(name), self.kind, VERSION, jsonable(result))

    def complete(
        self, jobs: Sequence[Job], workers: int | None, description: str
    ) -> Iterator[JobOutcome]:
        """Run the jobs that have no result yet. One whose result holds an `error` is not saved."""
        missing = [job for job in jobs if not self.path(job.name).exists()]
        with closing(run_jobs(missing, workers, description)) as outcomes:
            for outcome in outcomes:
                if outcome.error is None and "error" not in outcome.result:
                    self.save(outcome.name, outcome.result)
                yield outcome
