"""The environment's own cost: its steps per second beside the bare toolkit's, on the same actions.

python -m rulegym.scripts.benchmarks.environment_cost --games-dir GAMES_DIR
"""

import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Annotated

import gymnasium
import numpy as np
import typer

from ...envs.arc3.actions import encode
from ...envs.arc3.catalog import Game, select_games
from ...envs.arc3.engine import engine_input
from ...envs.arc3.toolkit import import_toolkit
from ...eval.tables import print_table, say
from ...eval.worldmodel.lives import random_life

TARGET = 0.85
TURN = 10
"""Actions in a turn. The two take turns so that the machine's moods fall on both alike."""


def measure(game: Game, actions: int) -> dict[str, float]:
    env = gymnasium.make("RuleGym/ArcAgi3-v0", game=game)
    life = list(random_life(env, actions, seed=0))[1:]
    env.reset(seed=0)
    toolkit = import_toolkit()
    # No scorecard, recording or renderer: the least that the toolkit can do for a step.
    info = toolkit.EnvironmentInfo(game_id=game.id, local_dir=str(Path(str(game.source)).parent))
    bare = toolkit.LocalEnvironmentWrapper(info, logging.Logger("toolkit", logging.ERROR), "")
    ours = [(encode(step.action),) for step in life]
    theirs = [(given.id, given.data) for given in (engine_input(step.action) for step in life)]
    our_seconds = their_seconds = 0.0
    for start in range(0, len(life), TURN):
        their_seconds += _seconds(bare.step, theirs[start : start + TURN])
        our_seconds += _seconds(env.step, ours[start : start + TURN])
    if not np.array_equal(bare.observation_space.frame[-1], life[-1].frame):
        raise RuntimeError(
            f"The toolkit played {game.id} differently, so the times do not compare."
        )
    return {
        "toolkit_steps_per_second": len(life) / their_seconds,
        "rulegym_steps_per_second": len(life) / our_seconds,
        "ratio": their_seconds / our_seconds,
    }


def _seconds(step: Callable[..., object], calls: Sequence[tuple[object, ...]]) -> float:
    start = time.process_time()
    for arguments in calls:
        step(*arguments)
    return time.process_time() - start


def main(
    games_dir: Annotated[Path, typer.Option(exists=True, file_okay=False)], actions: int = 500
) -> None:
    """Time `gym.make`'s whole stack of wrappers and the toolkit's local wrapper, in CPU time."""
    rows = {game.id: measure(game, actions) for game in select_games((), games_dir)}
    medians = {key: median(row[key] for row in rows.values()) for key in next(iter(rows.values()))}
    print_table(rows, label="game", footer={"median": medians})
    worst = min(rows, key=lambda name: rows[name]["ratio"])
    say(f"The lowest ratio is {rows[worst]['ratio']:.3f}, on {worst}. The target is {TARGET}.")


if __name__ == "__main__":
    typer.run(main)
