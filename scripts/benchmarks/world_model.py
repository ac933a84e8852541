"""What the symbolic world model costs in time and memory, and what each ingredient adds.

python -m rulegym.scripts.benchmarks.world_model {cost,rollouts,ingredients} RECORDINGS
python -m rulegym.scripts.benchmarks.world_model simulator --games-dir GAMES_DIR
python -m rulegym.scripts.benchmarks.world_model long GAME --games-dir GAMES_DIR
python -m rulegym.scripts.benchmarks.world_model noise
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice, pairwise
from pathlib import Path
from statistics import fmean, median
from time import process_time
from typing import Annotated, Any

import numpy as np
import typer

from ...agents.models import WorldModel, load_model
from ...agents.models.symbolic import symbolic
from ...envs.arc3.catalog import ArcGame, find_game, select_games
from ...envs.arc3.environment import ArcAgi3Env
from ...envs.arc3.local import LocalSession
from ...envs.arc3.steps import Step
from ...eval.benchmarks.job import peak_megabytes
from ...eval.runs.tables import print_table
from ...eval.worldmodel.lives import (
    LIFE_ACTIONS,
    Event,
    NewBoard,
    Transition,
    events,
    is_scored,
    random_life,
    step_events,
)
from ...eval.worldmodel.metrics import mean, part_means
from ...eval.worldmodel.scoring import Scorer
from ...eval.worldmodel.sources import recorded_lives
from ...eval.worldmodel.timed_model import TimedModel
from ...worldmodel import SymbolicWorldModel
from ..options import split_names

HORIZON = 5
INGREDIENTS = "usual_controls", "exceptions", "templates"
REPEATS = 5
"""How many times the simulator's steps are timed, since they are so quick."""

Actions = Annotated[int | None, typer.Option(min=1, help="Take each life's first actions only.")]

app = typer.Typer(add_completion=False, no_args_is_help=True)


def _lives(recordings: Path, actions: int | None) -> Iterator[tuple[str, list[Event]]]:
    for name, life in recorded_lives([recordings], actions).items():
        yield name, list(events(life.steps()))


def _bundled_life() -> list[Event]:
    return list(events(random_life(ArcAgi3Env(), 100, seed=0)))


def _step_seconds(model: WorldModel, life: Iterable[Event]) -> list[float]:
    """The CPU time of all that the harness asks of a model at each action, new boards included."""
    timed, totals = TimedModel(model), [0.0]
    for event in life:
        if isinstance(event, Transition):
            timed.predict(event.action)
        if not isinstance(event, NewBoard):
            timed.predict_ending(event.action)
        timed.show(event)
        if not isinstance(event, NewBoard):
            totals.append(timed.cpu_seconds)
    return np.diff(totals).tolist()


def _scores(model: WorldModel, life: list[Event]) -> dict[str, Any]:
    scorer = Scorer(model, replay_every=0)
    for event in life:
        scorer.see(event)
    return scorer.results()


def _footer(rows: dict[str, dict[str, Any]], summary: Callable[..., Any]) -> dict[str, Any]:
    return {key: summary(row[key] for row in rows.values()) for key in next(iter(rows.values()))}


@app.callback()
def warm_up() -> None:
    """Have numba compile or load the model's loops, so that the times after this leave that out."""
    _step_seconds(model := symbolic(), _bundled_life())
    simulator = model.simulator()
    simulator.step(simulator.start, 1)


@app.command()
def cost(recordings: Path, actions: Actions = None) -> None:
    """Milliseconds to predict and learn a step, beside patch memory's on the same lives."""
    rows = {
        game: {
            f"{name}_ms": 1000 * fmean(_step_seconds(load_model(name), life))
            for name in ("symbolic", "patch")
        }
        for game, life in _lives(recordings, actions)
    }
    footer = _footer(rows, fmean)
    for row in (*rows.values(), footer):
        row["times_patch"] = row["symbolic_ms"] / row["patch_ms"]
    print_table(rows, label="game", footer={"mean": footer})


def _engine_seconds(game: ArcGame, steps: list[Step], seed: int) -> float:
    """The mean time in which the game's own code takes a life's transitions."""
    session, seconds = LocalSession(game), []
    session.start(seed, 0)
    for before, step in pairwise(steps):
        start = process_time()
        session.act(step.action)
        if is_scored(before, step):
            seconds.append(process_time() - start)
    return fmean(seconds)


def _simulator_row(model: SymbolicWorldModel, life: list[Event]) -> dict[str, float]:
    """Follow a life, and at each transition step the simulator from the true state."""
    frozen = model.frozen()
    timed, simulator, level, calls = TimedModel(frozen), None, None, []
    for event in life:
        if isinstance(event, Transition):
            if simulator is None or frozen.state.level is not level:
                simulator, level = frozen.simulator(), frozen.state.level
            calls.append((simulator.step, simulator.shrink(frozen.state), event.action))
        timed.show(event)
    start = process_time()
    for step, state, action in calls * REPEATS:
        step(state, action)
    return {
        "simulator_us": 1e6 * (process_time() - start) / (len(calls) * REPEATS),
        "state_bytes": fmean(len(state) for _, state, _ in calls),
    }


@app.command()
def simulator(
    games_dir: Path | None = None, games: str = "", actions: int = LIFE_ACTIONS, seed: int = 0
) -> None:
    """Microseconds for a step of the simulator and of the game's engine, on the same steps.

    The theory is what one random life teaches, and the steps are that life's.
    """
    rows = {}
    for game in select_games(split_names(games), games_dir):
        with closing(ArcAgi3Env(game)) as env:
            steps = list(random_life(env, actions, seed))
        _step_seconds(model := symbolic(), life := list(events(steps)))
        row = rows[game.id] = {"laws": len(model.theory), **_simulator_row(model, life)}
        row["engine_us"] = 1e6 * _engine_seconds(game, steps, seed)
        row["times_faster"] = row["engine_us"] / row["simulator_us"]
    print_table(rows, label="game", footer={"median": _footer(rows, median)})


@app.command()
def long(game: str, games_dir: Path | None = None, actions: int = 20_000, seed: int = 0) -> None:
    """Time and the process's peak memory, by tenths of one long random life."""
    model, rows = symbolic(), {}
    with ArcAgi3Env(find_game(game, games_dir)) as env:
        pairs = pairwise(chain([None], random_life(env, actions, seed)))
        for tenth in range(1, 11):
            steps = islice(pairs, actions // 10 if tenth < 10 else None)
            part = (event for before, step in steps if step for event in step_events(before, step))
            if not (seconds := _step_seconds(model, part)):
                break
            rows[str(tenth)] = {
                "ms_a_step": 1000 * fmean(seconds),
                "laws": len(model.theory),
                "peak_MB": peak_megabytes(),
            }
    if "2" in rows:
        for row in rows.values():
            row["times_the_second"] = row["ms_a_step"] / rows["2"]["ms_a_step"]
    print_table(rows, label="tenth")


def _rolls_out(model: SymbolicWorldModel, future: list[Transition]) -> bool:
    state = model.state
    for transition in future:
        state = model.imagine(state, transition.action).state
        if not np.array_equal(state.frame, transition.after):
            return False
    return True


@app.command()
def rollouts(recordings: Path, actions: Actions = None) -> None:
    """Before learning each step, imagine the next five: how often every frame is exact."""
    rows = {}
    for game, life in _lives(recordings, actions):
        timed, exact = TimedModel(model := symbolic()), []
        for index, event in enumerate(life):
            future = [e for e in life[index : index + HORIZON] if isinstance(e, Transition)]
            if len(future) == HORIZON:
                exact.append(float(_rolls_out(model, future)))
            timed.show(event)
        if exact:
            rows[game] = {"exact": fmean(exact), "exact_q4": part_means(exact)[-1]}
    print_table(rows, label="game", footer={"median": _footer(rows, median)})


@app.command()
def noise() -> None:
    """Seconds for a frame of noise or a checkerboard in mid-life, and the exact frames after it."""
    pictures = {
        "none": [],
        "noise": list(np.random.default_rng(0).integers(16, size=(3, 64, 64), dtype=np.uint8)),
        "checkerboard": [(np.indices((64, 64)).sum(0) + n).astype(np.uint8) % 2 for n in range(3)],
    }
    rows, life = {}, _bundled_life()
    for name, frames in pictures.items():
        _step_seconds(model := symbolic(), life[:50])
        shocks = (Transition(frame, (1, 0, 0), frame) for frame in frames)
        rows[name] = {"slowest_seconds": max(_step_seconds(model, shocks), default=None)}
        rows[name]["exact_frames_after"] = _scores(model, life)["exact_frames"]
    print_table(rows, label="picture")


@app.command()
def ingredients(recordings: Path, actions: Actions = None) -> None:
    """The mean scores of the whole model, and with each ingredient switched off in turn."""
    keys = ("exact_changes", "exact_changes_q4", "exact_stills", "change_f1", "exact_frames")
    variants = {"whole": {}} | {f"without {part}": {part: False} for part in INGREDIENTS}
    scores: dict[str, list[dict[str, Any]]] = {name: [] for name in variants}
    for _, life in _lives(recordings, actions):
        for name, switches in variants.items():
            scores[name].append(_scores(symbolic(**switches), life))
    rows = {n: {key: mean(r[key] for r in rs) for key in keys} for n, rs in scores.items()}
    print_table(rows, label="model")


if __name__ == "__main__":
    app()
