"""How quickly the bundled games are built, and how hard their levels are.

python -m rulegym.scripts.benchmarks.bundled_games [--seeds N] [--sheet FILE.png]
"""

import time
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import typer
from PIL import Image

from ...envs.arc3.drawing import to_rgb
from ...envs.arc3.environment import ArcAgi3Env
from ...envs.arc3.games import BUNDLED
from ...eval.runs.tables import print_table
from ...eval.worldmodel.lives import LIFE_ACTIONS, random_life

SHEET_LEVELS = (0, 2, -1)
SHEET_SCALE, SHEET_GAP = 2, 6


def measure(name: str, seeds: int) -> dict[str, Any]:
    """Measure a game, as means over seeds. Times are in CPU milliseconds."""
    levels = range(len(BUNDLED[name]().tiers))
    start = time.process_time()
    games = [BUNDLED[name](seed=seed) for seed in range(seeds)]
    built = time.process_time()
    puzzles = [game.puzzle(level) for game in games for level in levels[1:]]
    generated = time.process_time()
    lengths = [fmean(len(game.solution(level)) for game in games) for level in levels]
    env = ArcAgi3Env(name)
    lives = (list(random_life(env, LIFE_ACTIONS, seed)) for seed in range(seeds))
    return {
        "build ms": 1000 * (built - start) / seeds,
        "later level ms": 1000 * (generated - built) / len(puzzles),
        "shortest solutions": ", ".join(f"{length:.0f}" for length in lengths),
        "random levels": fmean(life[-1].levels_completed for life in lives),
    }


def draw_sheet(path: Path) -> None:
    """Draw a column for each game, with its first, third and last level."""
    pitch = 64 * SHEET_SCALE + SHEET_GAP
    size = np.array([len(BUNDLED), len(SHEET_LEVELS)]) * pitch - SHEET_GAP
    sheet = Image.new("RGBA", tuple(size.tolist()))
    for column, (name, game) in enumerate(BUNDLED.items()):
        for row, level in enumerate(SHEET_LEVELS):
            frame, _ = ArcAgi3Env(name, level=level % len(game().tiers)).reset(seed=0)
            sheet.paste(Image.fromarray(to_rgb(frame, SHEET_SCALE)), (column * pitch, row * pitch))
    sheet.save(path, optimize=True)


def main(seeds: int = 30, sheet: Path | None = None) -> None:
    print_table({name: measure(name, seeds) for name in BUNDLED}, label="game")
    if sheet is not None:
        draw_sheet(sheet)


if __name__ == "__main__":
    typer.run(main)
