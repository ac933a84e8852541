"""The command `rulegym replay`, which shows a recording or makes a film of it."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ...envs.storage import refuse_existing
from ...eval.runs.tables import say
from ...eval.viewer.pace import SPEEDS
from ...eval.viewer.show import show, silence_pygame
from ..options import Overwrite


def main(
    recording: Annotated[
        Path, typer.Argument(help="The recording: a .jsonl, .jsonl.gz or .jsonl.xz file.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", metavar="FILE", help="Write a .gif or an .mp4 film, and open no window."
        ),
    ] = None,
    model: Annotated[
        str, typer.Option(metavar="NAME", help="Show this world model learning beside the board.")
    ] = "none",
    first: Annotated[int, typer.Option(min=0, help="The action to start at.")] = 0,
    last: Annotated[int | None, typer.Option(min=1, help="The action to stop after.")] = None,
    speed: Annotated[
        float,
        typer.Option(min=SPEEDS[0], max=SPEEDS[-1], help="How many actions to show each second."),
    ] = 4,
    terminal: Annotated[
        bool, typer.Option("--terminal", help="Draw in the terminal, and open no window.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Step through a recording, or write it as a GIF or an MP4."""
    from ...eval.viewer.arc3.replay import open_replay

    build = partial(open_replay, recording, model, first, last, speed)
    if out is None:
        show(build, terminal)
        return
    silence_pygame()
    from ...eval.viewer.arc3.film import check_film, write_film

    refuse_existing(out, overwrite)
    check_film(out)
    with closing(build()) as screen:
        write_film(screen, out)
    say(f"Wrote {out} ({out.stat().st_size / 1000:,.0f} KB)")
