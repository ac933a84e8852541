"""Make and read run folders."""

from .experiments.runs import Run, start_run

__all__ = ["Run", "start_run"]
