"""Seeded splits of a set of operations into training and held-out programs."""

import itertools
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from .generator import GridSettings, draw_grids
from .grids import PAD, widen
from .operations import Machine, Rule

TRAINING = ("singles", "train_pairs", "train_repeats", "train_triples")
HELD_OUT = ("heldout_pairs", "heldout_repeats", "heldout_triples")

PROBES = 512
LEAST_YIELD = 0.01
"""A program is left out of seeded splits if a smaller share of grids gives it a pair."""


def yields(
    machine: Machine, rules: Sequence[Rule], settings: GridSettings, probes: int = PROBES
) -> NDArray[np.float64]:
    """For each rule, the share of input grids that it changes without outgrowing the canvas."""
    inputs = widen(draw_grids(settings, np.random.default_rng(0), probes), settings.canvas)
    shares = np.zeros(len(rules))
    for n, program in enumerate(machine.encode(rules)):
        (outputs,), _ = machine.run(program[None], inputs, settings.canvas)
        shares[n] = np.mean((outputs[:, 0, 0] != PAD) & (outputs != inputs).any(axis=(1, 2)))
    return shares


def fresh_triples(
    machine: Machine,
    settings: GridSettings,
    rng: np.random.Generator,
    count: int,
    taken: Collection[Rule] = (),
) -> list[Rule]:
    """Up to `count` triples in random order, which yield pairs and are not `taken`."""
    size = len(machine.operations)
    numbers = rng.choice(size**3, min(size**3, 10 * count + len(taken)), replace=False)
    programs = np.column_stack(np.unravel_index(numbers, (size,) * 3))
    rules = (rule for rule in map(machine.decode, programs) if rule not in taken)
    found: list[Rule] = []
    for batch in itertools.batched(rules, 100):
        found += _usable(machine, batch, settings)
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
    pairs = _usable(machine, list(itertools.permutations(names, 2)), settings)
    repeats = _usable(machine, [(name, name) for name in names], settings)
    splits: dict[str, list[Rule]] = {}
    for kind, rules, share in (
        ("pairs", pairs, 1 / 4),
        ("repeats", repeats, 5 / 16),
        ("triples", fresh_triples(machine, settings, rng, triples), 1 / 3),
    ):
        held = set(rng.choice(len(rules), int(share * len(rules)), replace=False))
        splits[f"train_{kind}"] = [rule for n, rule in enumerate(rules) if n not in held]
        splits[f"heldout_{kind}"] = [rule for n, rule in enumerate(rules) if n in held]
    return splits


def _usable(machine: Machine, rules: Sequence[Rule], settings: GridSettings) -> list[Rule]:
    return list(itertools.compress(rules, yields(machine, rules, settings) >= LEAST_YIELD))
