"""The environment's own cost: its steps per second beside the bare toolkit's, on the same actions.

python -m rulegym.scripts.benchmarks.environment_cost --games-dir GAMES_DIR
"""

import logging
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from timeit import timeit
from typing import Annotated, Any

import gymnasium
import numpy as np
import typer

from ...envs.arc3.actions import encode
from ...envs.arc3.catalog import ArcGame, select_games
from ...envs.arc3.engine import engine_input
from ...envs.arc3.environment import ArcAgi3Env
from ...envs.arc3.toolkit import import_toolkit
from ...eval.runs.tables import print_table, say
from ...eval.worldmodel.lives import random_life

TARGET = 0.85
TURN = 25
"""How many actions a turn has. The runners take turns, so that other load falls on all alike."""


def measure(game: ArcGame, arcade: Any, actions: int) -> dict[str, float]:
    env = gymnasium.make("RuleGym/ArcAgi3-v0", game=game)
    life = list(random_life(ArcAgi3Env(game), actions, seed=0))[1:]
    env.reset(seed=0)
    toolkit, unscored = arcade.make(game.id), arcade.make(game.id)
    unscored.scorecard_manager = None
    inputs = [(given.id, given.data) for given in (engine_input(step.action) for step in life)]
    runners = {
        "toolkit": (toolkit.step, inputs),
        "unscored": (unscored.step, inputs),
        "rulegym": (env.step, [(encode(step.action),) for step in life]),
    }
    seconds = dict.fromkeys(runners, 0.0)
    for start in range(0, len(life), TURN):
        for name, (step, calls) in runners.items():
            seconds[name] += _seconds(step, calls[start : start + TURN])
    if not np.array_equal(toolkit.observation_space.frame[-1], life[-1].frame):
        raise RuntimeError(f"The toolkit played {game.id} differently, so no times compare.")
    return {
        "toolkit_steps_per_second": len(life) / seconds["toolkit"],
        "rulegym_steps_per_second": len(life) / seconds["rulegym"],
        "ratio": seconds["toolkit"] / seconds["rulegym"],
        "ratio_with_its_scorecard_off": seconds["unscored"] / seconds["rulegym"],
    }


def _seconds(step: Callable[..., object], calls: Sequence[tuple[object, ...]]) -> float:
    # timeit holds off the garbage collector, whose rare long pauses would fall on one runner.
    return timeit(lambda: [step(*call) for call in calls], timer=time.process_time, number=1)


def main(
    games_dir: Annotated[Path, typer.Option(exists=True, file_okay=False)], actions: int = 500
) -> None:
    """Time `gym.make(...).step` and the offline `Arcade().make(...).step`, in CPU time."""
    toolkit = import_toolkit()
    os.environ.pop("OPERATION_MODE", None)
    arcade = toolkit.Arcade(
        operation_mode=toolkit.OperationMode.OFFLINE,
        environments_dir=str(games_dir),
        logger=logging.Logger("toolkit", logging.ERROR),
    )
    rows = {game.id: measure(game, arcade, actions) for game in select_games((), games_dir)}
    medians = {key: median(row[key] for row in rows.values()) for key in next(iter(rows.values()))}
    print_table(rows, label="game", footer={"median": medians})
    worst = min(rows, key=lambda name: rows[name]["ratio"])
    say(f"The lowest ratio is {rows[worst]['ratio']:.3f}, on {worst}. The target is {TARGET}.")


if __name__ == "__main__":
    typer.run(main)
