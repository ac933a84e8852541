"""The command `rulegym export`, which writes recordings as a Minari dataset."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ...envs.errors import InputError
from ...envs.storage import files_below, is_run
from ...eval.runs.tables import say
from ..options import Overwrite
from ..outputs import refuse_to_lose_inputs


def main(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            help="The recordings to export, or runs that were made with --record.",
        ),
    ],
    minari: Annotated[
        str, typer.Option(metavar="ID", help="The dataset to write, such as doorkey/random-v0.")
    ],
    overwrite: Overwrite = False,
) -> None:
    """Write recorded episodes as a Minari dataset, where Minari keeps its datasets."""
    from ...envs.arc3.recordings import find_recordings
    from ...envs.datasets import dataset_folder, env_spec_of, write_dataset
    from ...envs.games import read_steps

    for path in paths:
        if is_run(path) and not any(file.parent.name == "recordings" for file in files_below(path)):
            raise InputError(
                f"The run {path} kept no episodes. Make it with `eval agent --record`."
            )
    recordings = find_recordings(paths)
    refuse_to_lose_inputs(f"--minari {minari}", dataset_folder(minari), {"recordings": recordings})
    steps = chain.from_iterable(map(read_steps, recordings))
    dataset = write_dataset(steps, minari, overwrite, env_spec_of(recordings))
    counts = f"{dataset.total_episodes:,} episodes and {dataset.total_steps:,} steps"
    say(f"Wrote {counts} in {dataset.storage.data_path.parent}")
