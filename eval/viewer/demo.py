"""`rulegym demo`: learn a bundled game, and play one episode of the referential game."""

from typing import Any, cast

import gymnasium
from rich.console import Console
from rich.text import Text

from ...agents.models import load_model
from ...envs.arc3.catalog import ArcGame, find_game
from ...envs.errors import InputError
from ...envs.palette import GRID_PALETTE
from ..runs.jobs import Job, run_jobs
from ..runs.tables import format_value, say
from ..worldmodel.display import CHART_WIDTH, CHARTS, print_curve, print_laws
from ..worldmodel.scoring import score_life
from ..worldmodel.sources import RandomLife

MOST_LAWS = 30


def show_demo(game_name: str | None, actions: int, seed: int, workers: int | None) -> None:
    """Run both halves of the demo, and print them.

    They run side by side, since each compiles its hot loops on a first run.
    """
    game = find_game(game_name)
    say(f"A world model that knows nothing is watching {actions} random actions in {game.id}.")
    say("The first run takes longest, as it compiles.\n", "dim")
    jobs = [Job("laws", _learn, (game, actions, seed)), Job("episode", _play_episode, (seed,))]
    results = {}
    for outcome in run_jobs(jobs, workers, "Learning"):
        if outcome.error is not None:
            raise RuntimeError(outcome.details) if outcome.details else InputError(outcome.error)
        results[outcome.name] = outcome.result
    _print_learning(game.id, results["laws"])
    say("\nThe referential game", "bold")
    say("A speaker infers a rule from examples. An executor sees only its message, and a query.\n")
    _print_episode(results["episode"])
    say("\nNext: `rulegym play` to play either game, or `rulegym eval --help`.", "dim")


def _learn(game: ArcGame, actions: int, seed: int) -> dict[str, Any]:
    life = RandomLife(game, actions, seed, level=0)
    return score_life(load_model("symbolic"), life.steps(), replay_every=0)


def _print_learning(game_id: str, results: dict[str, Any]) -> None:
    print_curve(CHARTS["exact_changes"], [results["curves"]["exact_changes"]], CHART_WIDTH)
    say("")
    for metric, name in (("exact_changes", "That share"), ("change_f1", "Change F1")):
        first, last = (format_value(results[f"{metric}_q{quarter}"]) for quarter in (1, 4))
        say(f"{name} was {first} in the first quarter and {last} in the last.")
    exact = f"{results['exact_frames_q4']:.0%}"
    say(f"In the last quarter, {exact} of the predicted frames had all 4,096 pixels right.\n")
    print_laws(game_id, results["laws"], MOST_LAWS)


def _print_episode(drawn: str) -> None:
    """Print an episode. Where there is no colour, as in a pipe, each cell shows its number."""
    console = Console(soft_wrap=True)
    if console.color_system is None or console.no_color:
        for number, (red, green, blue) in enumerate(GRID_PALETTE.tolist()):
            drawn = drawn.replace(f"\x1b[48;2;{red};{green};{blue}m ", str(number))
    console.print(Text.from_ansi(drawn))


def _play_episode(seed: int) -> str:
    from ...agents import load_pair

    env = gymnasium.make("RuleGym/Speaker-v0", split="new_triples", render_mode="ansi")
    env.reset(seed=seed)
    env.step(load_pair("search").speaker.speak(cast(Any, env.unwrapped).demonstrations))
    return str(env.render())
