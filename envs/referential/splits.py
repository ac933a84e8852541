"""Seeded splits of a set of operations into training and held-out programs."""

import itertools
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from .generator import GridSettings, draw_grids
from .grids import Canvases
from .operations import Machine, Rule
from .operations.compiling import compiled
from .operations.interpreter import Programs, Table, run, workspace
from .operations.views import equal, grid_on

TRAINING = ("singles", "train_pairs", "train_repeats", "train_triples")
HELD_OUT = ("heldout_pairs", "heldout_repeats", "heldout_triples")

PROBES = 512
LEAST_PAIRS = 6
"""The fewest probes, about 1%, that a program must change to be in a seeded split."""


def usable(
    machine: Machine, rules: Sequence[Rule], settings: GridSettings, least: int = LEAST_PAIRS
) -> list[Rule]:
    """The rules that change at least `least` probe grids without outgrowing the canvas."""
    probes = draw_grids(settings, np.random.default_rng(0), PROBES)
    missing = np.full(len(rules), least, np.int64)
    with machine.running() as table:
        _count_down(table, machine.encode(rules), probes, settings.canvas, missing, workspace())
    return list(itertools.compress(rules, missing == 0))


def fresh_rules(
    machine: Machine,
    settings: GridSettings,
    rng: np.random.Generator,
    count: int,
    taken: Collection[Rule] = (),
    steps: int = 3,
) -> list[Rule]:
    """Draw up to `count` programs in random order, which yield pairs and are not `taken`."""
    size = len(machine.operations)
    numbers = rng.choice(size**steps, min(size**steps, 10 * count + len(taken)), replace=False)
    programs = np.column_stack(np.unravel_index(numbers, (size,) * steps))
    rules = (rule for rule in map(machine.decode, programs) if rule not in taken)
    found: list[Rule] = []
    for batch in itertools.batched(rules, 100):
        found += usable(machine, batch, settings)
        if len(found) >= count:
            break
    return found[:count]


def seeded_splits(
    machine: Machine, settings: GridSettings, seed: int, triples: int = 900
) -> dict[str, list[Rule]]:
    """Split in the study's proportions: it holds out 1/4 of pairs, 5/16 of repeats, 1/3 of triples.

    Programs that hardly ever change a grid, such as a flip and its inverse, are left out.
    """
    rng = np.random.default_rng(seed)
    names = list(machine.index)
    pairs = usable(machine, list(itertools.permutations(names, 2)), settings)
    repeats = usable(machine, [(name, name) for name in names], settings)
    splits: dict[str, list[Rule]] = {}
    for kind, rules, share in (
        ("pairs", pairs, 1 / 4),
        ("repeats", repeats, 5 / 16),
        ("triples", fresh_rules(machine, settings, rng, triples), 1 / 3),
    ):
        held = set(rng.choice(len(rules), int(share * len(rules)), replace=False))
        splits[f"train_{kind}"] = [rule for n, rule in enumerate(rules) if n not in held]
        splits[f"heldout_{kind}"] = [rule for n, rule in enumerate(rules) if n in held]
    return splits


@compiled
def _count_down(
    table: Table,
    programs: Programs,
    probes: Canvases,
    canvas: int,
    missing: NDArray[np.int64],
    work: Canvases,
) -> None:
    for p in range(len(programs)):
        for g in range(len(probes)):
            before = grid_on(probes, g)
            after, _ = run(table, programs[p], before, canvas, work)
            missing[p] -= after.size > 0 and not equal(before, after)
            if missing[p] == 0:
                break
