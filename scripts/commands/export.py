"""`rulegym export`"""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ...envs.errors import InputError
from ...eval.experiments.tables import say
from ..options import Overwrite


def main(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Runs that were made with --record, or recordings."),
    ],
    minari: Annotated[
        str, typer.Option(metavar="ID", help="The dataset to write, such as doorkey/random-v0.")
    ],
    overwrite: Overwrite = False,
) -> None:
    """Write recorded episodes as a Minari dataset, where Minari keeps its datasets."""
    from ...envs.arc3.recordings import find_recordings
    from ...envs.datasets import write_dataset
    from ...envs.games import read_steps

    for path in paths:
        if (path / "run.json").is_file() and not any(path.rglob("recordings")):
            raise InputError(
                f"The run {path} kept no episodes. Make it with `eval agent --record`."
            )
    steps = chain.from_iterable(map(read_steps, find_recordings(paths)))
    dataset = write_dataset(steps, minari, overwrite)
    counts = f"{dataset.total_episodes:,} episodes and {dataset.total_steps:,} steps"
    say(f"Wrote {counts} in {dataset.storage.data_path.parent}")
