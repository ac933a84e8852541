"""Run folders, and what every command needs to fill one: settings, jobs, tables and figures."""

from .run import Run, Stopped, changed_settings, find_runs, start_run

__all__ = ["Run", "Stopped", "changed_settings", "find_runs", "start_run"]
