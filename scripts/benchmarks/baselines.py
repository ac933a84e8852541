"""Write the baselines that runs of `rulegym benchmark` measured into the file that we ship.

python -m rulegym.scripts.benchmarks.baselines RUN...
"""

from pathlib import Path

import typer

from ...envs.errors import InputError
from ...eval.benchmarks.baselines import ship_baselines
from ...eval.runs import Run
from ...eval.runs.tables import say


def main(runs: list[Path]) -> None:
    for folder in runs:
        try:
            if (run := Run(folder)).kind != "benchmark":
                raise InputError("This is not a run of `rulegym benchmark`.")
            say(f"{folder}: {', '.join(ship_baselines(run.results())) or 'it measured none'}")
        except InputError as error:
            raise SystemExit(f"{folder}: {error}") from None


if __name__ == "__main__":
    typer.run(main)
