"""How quickly a player learns MiniGrid and Sokoban, beside PPO. Each side runs alone.

python -m rulegym.scripts.benchmarks.grid_worlds minigrid --agents worldmodel,explorer
python -m rulegym.scripts.benchmarks.grid_worlds ppo
python -m rulegym.scripts.benchmarks.grid_worlds imagined
python -m rulegym.scripts.benchmarks.grid_worlds sokoban LEVELS
"""

import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from time import process_time
from typing import Any

import typer

from ...agents.players import load_player
from ...agents.players.warming import warm_up
from ...agents.players.worldmodel import WorldModelPlayer
from ...envs import ImaginedEnv
from ...envs.arc3.catalog import select_games
from ...envs.gridworlds import World
from ...envs.outcomes import Outcome
from ...eval.experiments.jobs import Job, run_jobs
from ...eval.experiments.tables import print_table, say
from ...eval.scoring.players import AgentSettings, Tally, play
from ...eval.scoring.players.rows import play_local
from ..options import Workers, split_names

TASKS = "Empty-Random-6x6,DoorKey-8x8,LavaCrossingS9N2,Unlock,KeyCorridorS3R1,MultiRoom-N4-S5"
WINDOW, ENOUGH = 20, 18
"""A task counts as learned once so many episodes in a row hold so many wins: 90%."""
STARTS = 100
"""How many first observations an imagined environment is given."""
TEST_EPISODES = 100

type Endings = Sequence[tuple[int, bool]]
"""For each episode, the steps taken in all when it ended, and whether it was won."""

app = typer.Typer(add_completion=False)


def minigrid_task(name: str) -> World:
    return World(f"minigrid:MiniGrid-{name}-v0", wrappers=("minigrid.wrappers:FullyObsWrapper",))


def steps_to_learn(endings: Endings) -> dict[str, int | None]:
    """The steps until the first win, and until the end, of the first window with enough wins."""
    for last in range(WINDOW, len(endings) + 1):
        wins = [steps for steps, won in endings[last - WINDOW : last] if won]
        if len(wins) >= ENOUGH:
            return {"90% from": wins[0], "90% shown by": endings[last - 1][0]}
    return {"90% from": None, "90% shown by": None}


def measure_player(
    task: str, agent: str, seed: int, learning: int, episodes: int
) -> dict[str, Any]:
    """One unbroken run. The episodes that count are those that begin after `learning` steps."""
    warm_up(agent)

    def counted(tally: Tally) -> list[Outcome]:
        starts = accumulate((episode.actions for episode in tally.episodes), initial=0)
        pairs = zip(starts, tally.episodes, strict=False)
        return [episode.outcome for start, episode in pairs if start >= learning]

    with closing(minigrid_task(task).open()) as env:
        most = learning + (episodes + 1) * env.get_wrapper_attr("max_steps")
        player = load_player(agent, seed)
        tally = play(env, player, most, seed, until=lambda so_far: len(counted(so_far)) == episodes)
    ends = accumulate(episode.actions for episode in tally.episodes)
    endings = [(n, e.outcome is Outcome.WON) for n, e in zip(ends, tally.episodes, strict=True)]
    return {
        "won": counted(tally).count(Outcome.WON),
        "of": episodes,
        **steps_to_learn(endings),
        "steps": tally.actions,
        "cpu_seconds": tally.thinking,
    }


def measure_ppo(task: str, seed: int, steps: int) -> dict[str, Any]:
    from .minigrid_ppo import new_ppo, train

    def learned(endings: Endings) -> bool:
        return sum(won for _, won in endings[-WINDOW:]) >= ENOUGH and len(endings) >= WINDOW

    started = process_time()
    endings, taken = train(new_ppo(minigrid_task(task).make, seed), steps, learned)
    return {
        **steps_to_learn(endings),
        "won of the last 100": sum(won for _, won in endings[-100:]),
        "steps": taken,
        "cpu_seconds": process_time() - started,
    }


def measure_imagined(task: str, seed: int, learning: int, steps: int) -> dict[str, Any]:
    """The only real steps before the test are the player's, from which its theory comes."""
    from .minigrid_ppo import new_ppo, real_wins, train

    world, player = minigrid_task(task), WorldModelPlayer()
    player.seed(seed)
    with closing(world.make()) as real:
        play(real, player, learning, seed)
        starts = [real.reset()[0] for _ in range(STARTS)]
        limit = real.get_wrapper_attr("max_steps")
        policy = new_ppo(
            partial(ImaginedEnv, player.model, starts, like=real, max_steps=limit), seed
        )
    untrained = real_wins(policy, world, TEST_EPISODES, seed + 1)
    train(policy, steps)
    return {
        "real steps": learning,
        "imagined steps": steps,
        "untrained wins": untrained,
        "trained wins": real_wins(policy, world, TEST_EPISODES, seed + 1),
        "of": TEST_EPISODES,
    }


def _report(
    title: str, tasks: str, workers: int | None, measure: Callable[..., Any], *arguments: Any
) -> None:
    jobs = [Job(task, measure, (task, *arguments)) for task in split_names(tasks)]
    rows = {}
    for outcome in run_jobs(jobs, workers, title):
        if outcome.error:
            raise SystemExit(f"{outcome.name}: {outcome.details or outcome.error}")
        rows[outcome.name] = outcome.result
        say(f"{title} {outcome.name}: {outcome.result}", stderr=True)
    print_table({job.name: rows[job.name] for job in jobs}, title=title, label="task")


@app.command()
def minigrid(
    agents: str = "worldmodel,explorer",
    tasks: str = TASKS,
    seed: int = 0,
    learning: int = 3000,
    episodes: int = 100,
    workers: Workers = None,
) -> None:
    """Wins in the episodes that follow the first steps, and the steps until 90% are won."""
    for agent in split_names(agents):
        _report(agent, tasks, workers, measure_player, agent, seed, learning, episodes)


@app.command()
def ppo(tasks: str = TASKS, seed: int = 0, steps: int = 300_000, workers: Workers = None) -> None:
    """The steps until SB3's PPO wins 90%, on the same full observation."""
    _report("PPO", tasks, workers, measure_ppo, seed, steps)


@app.command()
def imagined(
    tasks: str = "DoorKey-5x5",
    seed: int = 0,
    learning: int = 1000,
    steps: int = 50_000,
    workers: Workers = None,
) -> None:
    """Real wins of a PPO policy that has trained only in the player's theory, and before that."""
    _report("PPO in ImaginedEnv", tasks, workers, measure_imagined, seed, learning, steps)


@app.command()
def sokoban(
    levels: Path,
    agents: str = "worldmodel",
    first: int = 300,
    learning: int = 20,
    seconds: float = 10,
    seed: int = 0,
) -> None:
    """Wins among the `first` levels in order, at one life each, but for the `learning` ones."""
    (game,) = select_games(levels=levels)
    game, rows = replace(game, levels=game.levels[:first]), {}
    for agent in split_names(agents):
        rules = {"lives": 1, "level_seconds": seconds, "actions": sys.maxsize, "seed": seed}
        row = play_local(game, AgentSettings(agent=agent, levels=levels, **rules))
        if "error" in row:
            raise SystemExit(row.get("details", row["error"]))
        outcomes, won = row["episode_outcomes"], row["level_actions"]
        unwon = [level for level, outcome in enumerate(outcomes) if outcome != Outcome.WON]
        say(f"{agent} did not win {unwon}", stderr=True)
        rows[agent] = {
            "won": outcomes[learning:].count(Outcome.WON),
            "of": len(outcomes[learning:]),
            "won while learning": outcomes[:learning].count(Outcome.WON),
            "actions a win": fmean(won) if won else None,
            "cpu_seconds a level": row["ms_per_action"] * row["actions"] / 1000 / len(outcomes),
        }
    print_table(rows, title=levels.name, label="player")


if __name__ == "__main__":
    app()
