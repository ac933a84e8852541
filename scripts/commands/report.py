"""The command `rulegym report`, which shows runs on an HTML page."""

from pathlib import Path
from typing import Annotated

import typer

from ...envs.storage import refuse_existing, write_text
from ...eval.runs.tables import say
from ..options import Overwrite


def main(
    runs: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUN...", help="The runs to show: runs, sweeps, or folders of them."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The page to write. By default report.html, which goes in the run's folder if "
            "you name only one.",
        ),
    ] = None,
    title: Annotated[str, typer.Option(help="The page's heading.")] = "Report",
    overwrite: Overwrite = False,
) -> None:
    """Show runs on one HTML page, with their tables, learning curves, laws and episodes."""
    from ...eval.experiments.report.page import render_report

    out = out or (runs[0] if len(runs) == 1 else Path()) / "report.html"
    refuse_existing(out, overwrite)
    write_text(out, render_report(runs, title))
    say(f"Wrote {out}")
