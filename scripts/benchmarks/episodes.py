"""Episodes a CPU second, in batches and one grid at a time, on the augmented joint mixture.

Run `python -m rulegym.scripts.benchmarks.episodes`. It fails if a batch of 32 or more is less than
30 times as fast as the plain version.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numba import njit

from ...envs.referential import Library, Operation, load_library, reference
from ...envs.referential.vector import ReferentialVectorEnv
from ...eval.runs.tables import print_table

TARGET = 30
SECONDS = 1.0


def rate(make: Callable[[], object], episodes: int) -> float:
    """Episodes a CPU second, after one call that may compile."""
    make()
    start, calls = time.process_time(), 0
    while (spent := time.process_time() - start) < SECONDS:
        make()
        calls += 1
    return calls * episodes / spent


def plain_batch(library: Library, rng: np.random.Generator, count: int) -> object:
    rules = library.choose("train", rng, count)
    return np.stack([reference.draw_episode(library.rules[rule], rng) for rule in rules])


def vector_rate(library: Library, count: int) -> float:
    env = ReferentialVectorEnv(count, library=library, augment=True)
    env.reset(seed=0)
    actions = env.action_space.sample()
    return rate(lambda: (env.step(actions), env.step(actions)), count)


def own_rates(rng: np.random.Generator) -> dict[str, float]:
    """Measure one library with shipped operations, compiled ones, and those in plain Python."""
    functions = [lambda grid: grid[::-1], lambda grid: grid[:, ::-1], lambda grid: grid.T]
    ways = {
        "shipped": ["flip_v", "flip_h", "transpose"],
        "numba": [Operation(str(n), njit(each)) for n, each in enumerate(functions)],
        "Python": [Operation(str(n), each) for n, each in enumerate(functions)],
    }
    batches = {way: partial(Library(ways[way]).sample, "train", rng, 1024) for way in ways}
    return {way: rate(batch, 1024) for way, batch in batches.items()}


def main() -> None:
    rng, rows, short = np.random.default_rng(0), {}, False
    for name in ("a", "b"):
        library = load_library(name)
        rates = {"plain NumPy": rate(partial(plain_batch, library, rng, 32), 32)}
        for count in (32, 1024):
            batch = partial(library.sample, "train", rng, count, augment=True)
            rates[f"batches of {count}"] = speed = rate(batch, count)
            short |= speed < TARGET * rates["plain NumPy"]
        rates["vector of 1024, played and scored"] = vector_rate(library, 1024)
        for way, speed in rates.items():
            times = speed / rates["plain NumPy"]
            rows[f"{name}: {way}"] = {"episodes a second": round(speed), "times plain": times}
    for way, speed in own_rates(rng).items():
        rows[f"three turns: {way}"] = {"episodes a second": round(speed)}
    print_table(rows, title="Episodes of four pairs", label="library")
    sys.exit(int(short))


if __name__ == "__main__":
    main()
