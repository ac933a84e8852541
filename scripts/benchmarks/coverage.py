"""How often the 95% intervals of `rulegym compare` hold the true value, in simulated studies."""

import typer

from ...eval.experiments.comparison.calibration import Design, coverage
from ...eval.runs.tables import print_table

DESIGNS = {
    "8 against 6 runs": Design((8, 6), 100, 0.05),
    "3 against 3 runs": Design((3, 3), 100, 0.05),
    "3 against 3 runs that differ widely": Design((3, 3), 100, 0.15),
    "3 against 3 runs that hardly differ": Design((3, 3), 100, 0.005),
    "3 against 3 runs on 25 games": Design((3, 3), 25, 0.05),
    "3 against 3 runs on 2 games": Design((3, 3), 2, 0.05),
    "1 against 1 run on 5 games": Design((1, 1), 5, 0.0),
    "interaction, 3 runs a cell": Design((3, 3, 3, 3), 100, 0.05),
}


def main(studies: int = 1000, resamples: int = 1000) -> None:
    rows = {name: coverage(design, studies, resamples) for name, design in DESIGNS.items()}
    print_table(rows, title=f"Coverage of 95% intervals in {studies:,} studies", label="design")


if __name__ == "__main__":
    typer.run(main)
