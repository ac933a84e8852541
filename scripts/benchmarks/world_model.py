"""What the symbolic world model costs, how far it can imagine, and what each ingredient adds.

python -m rulegym.scripts.benchmarks.world_model {cost,rollouts,ingredients} RECORDINGS
python -m rulegym.scripts.benchmarks.world_model noise
"""

import resource
import sys
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import partial
from pathlib import Path
from statistics import fmean, median
from time import process_time
from typing import Any

import numpy as np
import typer

from ...agents.models import WorldModel, load_model
from ...envs.arc3.environment import ArcAgi3Env
from ...envs.arc3.recordings import find_recordings, read_recording
from ...eval.tables import print_table, say
from ...eval.worldmodel.lives import NewBoard, Transition, events, random_life
from ...eval.worldmodel.metrics import mean, part_means
from ...eval.worldmodel.scoring import Scorer
from ...worldmodel import State, SymbolicWorldModel
from ...worldmodel.learning.learner import Ingredients

HORIZON = 5

app = typer.Typer(add_completion=False, no_args_is_help=True)


def _frames_alone(steps: Any) -> list[NewBoard | Transition]:
    return [event for event in events(steps) if isinstance(event, NewBoard | Transition)]


def _lives(recordings: Path) -> Iterator[tuple[str, list[NewBoard | Transition]]]:
    for path in find_recordings([recordings]):
        yield path.name.partition(".")[0], _frames_alone(read_recording(path))


def _bundled_life() -> list[NewBoard | Transition]:
    return _frames_alone(random_life(ArcAgi3Env(), 100, seed=0))


def _step_seconds(model: WorldModel, life: list[NewBoard | Transition]) -> list[float]:
    """The CPU time of predicting and learning each transition."""
    seconds = []
    for event in life:
        start = process_time()
        if isinstance(event, NewBoard):
            model.reset(event.frame)
            continue
        model.predict(event.action)
        model.learn(event.action, event.after)
        seconds.append(process_time() - start)
    return seconds


def _show(rows: dict[str, dict[str, Any]], name: str, summary: Callable[..., Any]) -> None:
    footer = {key: summary(row[key] for row in rows.values()) for key in next(iter(rows.values()))}
    print_table(rows, label="game", footer={name: footer})


@app.callback()
def warm_up() -> None:
    """Times are CPU time, taken once numba has compiled or loaded the model's loops."""
    for name in ("symbolic", "patch"):
        _step_seconds(load_model(name), _bundled_life())


@app.command()
def cost(recordings: Path, patch: bool = True) -> None:
    """Milliseconds a step, beside patch memory's, in the second and the last tenth of each life."""
    rows = {}
    for game, life in _lives(recordings):
        tenths = np.array_split(1000 * np.array(_step_seconds(SymbolicWorldModel(), life)), 10)
        rows[game] = {"symbolic_ms": np.concatenate(tenths).mean()}
        rows[game] |= {"second_tenth_ms": tenths[1].mean(), "last_tenth_ms": tenths[-1].mean()}
        if patch:
            rows[game]["patch_ms"] = 1000 * fmean(_step_seconds(load_model("patch"), life))
    _show(rows, "mean", fmean)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    say(f"Peak memory: {peak >> (20 if sys.platform == 'darwin' else 10)} MiB")


def _roll_out(model: SymbolicWorldModel, future: list[Transition]) -> bool:
    state: State = model.state
    exact = True
    for transition in future:
        state = model.imagine(state, transition.action).state
        exact &= np.array_equal(state.frame, transition.after)
    return exact


@app.command()
def rollouts(recordings: Path) -> None:
    """Before learning each step, imagine the next five: their speed, and whether all are exact."""
    rows = {}
    for game, life in _lives(recordings):
        model, exact, seconds = SymbolicWorldModel(), [], 0.0
        for index, event in enumerate(life):
            if isinstance(event, NewBoard):
                model.reset(event.frame)
                continue
            future = [e for e in life[index : index + HORIZON] if isinstance(e, Transition)]
            if len(future) == HORIZON:
                start = process_time()
                exact.append(float(_roll_out(model, future)))
                seconds += process_time() - start
            model.learn(event.action, event.after)
        rows[game] = {"steps_per_second": HORIZON * len(exact) / seconds, "exact": fmean(exact)}
        rows[game]["exact_q4"] = part_means(exact)[-1]
    _show(rows, "median", median)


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
        model = SymbolicWorldModel()
        _step_seconds(model, life[:50])
        shocks: list[NewBoard | Transition] = [
            Transition(frame, (1, 0, 0), frame) for frame in frames
        ]
        rows[name] = {"slowest_seconds": max(_step_seconds(model, shocks), default=None)}
        scorer = Scorer(model, replay_every=0)
        for event in life:
            scorer.see(event)
        rows[name]["exact_frames_after"] = scorer.results()["exact_frames"]
    print_table(rows, label="picture")


@app.command()
def ingredients(recordings: Path) -> None:
    """The mean scores with each ingredient switched off in turn."""
    keys = ("change_f1", "change_f1_q4", "exact_frames", "exact_frames_q4")
    builders = {
        f"without {part.name}": partial(SymbolicWorldModel, None, **{part.name: False})
        for part in fields(Ingredients)
    }
    scores: dict[str, list[dict[str, Any]]] = {name: [] for name in builders}
    for _, life in _lives(recordings):
        for name, build in builders.items():
            scorer = Scorer(build(), replay_every=0)
            for event in life:
                scorer.see(event)
            scores[name].append(scorer.results())
    rows = {n: {key: mean(r[key] for r in rs) for key in keys} for n, rs in scores.items()}
    print_table(rows, label="model")


if __name__ == "__main__":
    app()
