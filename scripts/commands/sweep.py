"""The command `rulegym sweep`, which makes a run for each combination of settings."""

from pathlib import Path
from typing import Annotated

import typer

from ...envs.errors import InputError
from ...eval.runs.tables import print_table, say, scalar_columns
from ..options import Json, Overwrite, Workers, conclude
from ..outputs import check_outputs

MOST_COLUMNS = 6


def main(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml", help="The sweep to run.")],
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run the jobs on the workers of this Dask scheduler."),
    ] = None,
    workers: Workers = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only check the file and list its jobs.")
    ] = False,
    json: Json = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The sweep's folder. By default runs/sweep-FILE."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Make a run for each combination of the settings in a file. Run it again to resume."""
    from ...eval.experiments.sweep.plan import read_plan
    from ...eval.experiments.sweep.sweep import SweepSettings, sweep
    from ...eval.runs import start_run
    from ...eval.runs.folders import DEFAULT_PARENT

    if cluster is not None and workers is not None:
        raise InputError(
            "--workers counts local processes, and --cluster uses the cluster's own. Give only one."
        )
    plan = read_plan(file)
    if dry_run:
        say("\n".join(point.name for point in plan.points))
        say(f"{len(plan.points)} jobs of rulegym {' and '.join(plan.commands)}", "dim")
        return
    out = out or DEFAULT_PARENT / f"sweep-{file.stem}"
    check_outputs({"file": file, "out": out, "json": json, "overwrite": overwrite})
    settings = SweepSettings(command=plan.commands[0])
    with start_run("sweep", settings, out, overwrite, resume=not overwrite) as run:
        run.finish(sweep(plan, run, workers, cluster))
    results = run.results()
    # The mean return leads, even if the first job ended no episode and so has none.
    columns = sorted(scalar_columns(results["jobs"]), key=lambda name: name != "mean_return")
    print_table(results["jobs"], columns[:MOST_COLUMNS], label="job")
    say(
        "Jobs: {jobs}, of which {finished_earlier} finished earlier and {failed} failed.".format(
            **results["summary"]
        )
    )
    for figure in sorted(run.folder.glob("figures/*.png")):
        say(f"Figure: {figure}")
    conclude(run, json)
