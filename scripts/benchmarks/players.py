"""Levels, score, thinking time and memory of the shipped players, as the mean of several seeds.

python -m rulegym.scripts.benchmarks.players --games-dir GAMES_DIR
"""

import resource
from pathlib import Path
from statistics import fmean
from typing import Any

import typer

from ...envs.arc3.catalog import Game, select_games
from ...eval.experiments.jobs import Job, run_jobs
from ...eval.experiments.tables import print_table, say
from ...eval.scoring.players import AgentSettings
from ...eval.scoring.players.rows import play_local
from ..options import Workers, split_names


def measure(
    game: Game, agent: str, actions: int, seed: int, disguise: int | None
) -> dict[str, Any]:
    row = play_local(
        game, AgentSettings(agent=agent, actions=actions, seed=seed, disguise=disguise)
    )
    if "error" in row:
        raise RuntimeError(row["error"])
    return row | {"peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


def main(
    agents: str = "random,explorer,worldmodel",
    games: str | None = None,
    games_dir: Path | None = None,
    actions: int = 2000,
    seeds: str = "0,1,2",
    disguise: int | None = None,
    workers: Workers = None,
) -> None:
    """The agent `worldmodel(theory=False)` is the ablation."""
    chosen = select_games(split_names(games), games_dir)
    for agent in split_names(agents):
        jobs = [
            Job(f"{game.id} {seed}", measure, (game, agent, actions, int(seed), disguise))
            for seed in split_names(seeds)
            for game in chosen
        ]
        runs: dict[str, list[dict[str, Any]]] = {game.id: [] for game in chosen}
        for outcome in run_jobs(jobs, workers, agent):
            if outcome.error:
                raise SystemExit(f"{outcome.name}: {outcome.error}")
            runs[outcome.name.split()[0]].append(outcome.result)
            say(f"{agent} {outcome.name}: {outcome.result['level_actions']}", stderr=True)
        rows = {game: _mean(results) for game, results in runs.items()}
        print_table(rows, title=agent, label="game", footer={"all": _total(list(rows.values()))})


def _mean(results: list[dict[str, Any]]) -> dict[str, Any]:
    scores = [result["score"] for result in results if result["score"] is not None]
    return {
        "levels": fmean(result["levels"] for result in results),
        "of": results[0]["win_levels"],
        "score": fmean(scores) if scores else None,
        "ms_per_action": fmean(result["ms_per_action"] for result in results),
        "peak_mb": max(result["peak_mb"] for result in results),
    }


def _total(rows: list[dict[str, Any]]) -> dict[str, Any]:
    total = _mean([row | {"win_levels": 0} for row in rows])
    return total | {key: sum(row[key] for row in rows) for key in ("levels", "of")}


if __name__ == "__main__":
    typer.run(main)
