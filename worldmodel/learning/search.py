"""Beam search for the conjunction of literals that saves the most bits on a sample of cases.

A row of bits says which cases pass. Its first words are for the examples, each of which has one bit
in each, and is explained if any of those cases passes. The other words are for counterexamples.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import inner, kernel
from ..running.tape import Numbers
from .bits import count_bits
from .literals import Words

LONGEST_LAW = 6
WIDTH = 4
"""The beam has this many of the broadest conjunctions, and as many of the purest."""
EXCLUSION_BITS = 2.5
"""What it is expected to cost to halve a conjunction's false alarms."""
PURITY_DISCOUNT = 0.3
ZERO, MIXER = np.uint64(0), np.uint64(0x9E3779B97F4A7C15)

_MIXERS = np.random.default_rng(0).integers(2**63, size=32, dtype=np.uint64) | np.uint64(1)

type Bits = NDArray[np.float64]


class Beam(NamedTuple):
    """Some conjunctions, each with the cases that pass it, its cost and its promise."""

    passed: Words
    literals: Numbers
    """(conjunctions, LONGEST_LAW), padded with -1."""
    costs: Bits
    hopes: Bits
    marks: Words
    """A digest of `passed`, so that no two conjunctions say the same."""


def _empty_beam(words: int) -> Beam:
    size = 2 * WIDTH
    passed, literals = np.zeros((size, words), np.uint64), np.full((size, LONGEST_LAW), -1)
    return Beam(passed, literals, np.zeros(size), np.full(size, -np.inf), np.zeros(size, np.uint64))


def worth_trying(table: Words, live: Words, ways: int, prices: Bits) -> Numbers:
    """The rows that keep some example and rule out some counterexample, the cheapest first. Of
    rows that say the same, only the cheapest is given."""
    keeps = (table[:, :ways] & live[:ways]).any(axis=1) & np.isfinite(prices)
    order = np.flatnonzero(keeps & (~table[:, ways:] & live[ways:]).any(axis=1))
    order = order[prices[order].argsort(kind="stable")]
    digests = (table[order] & live) @ _MIXERS[: len(live)]
    return order[np.sort(np.unique(digests, return_index=True)[1])]


def search(
    table: Words, live: Words, ways: int, prices: Bits, stake: float, least: float
) -> Numbers:
    """The best conjunction, as rows of `table`, which has the cheapest
    literals first. `live` marks the bits that are in use, of which the first `ways` words are for
    the examples. Each case that is wrong costs the `stake`, and the `least` must be saved."""
    beam, best = _empty_beam(len(live)), np.full(LONGEST_LAW, -1)
    beam.passed[0], beam.hopes[0] = live, 0.0
    hits, alarms = _count_cases(live, ways)
    saved = max(stake * (hits - alarms), least)
    for depth in range(LONGEST_LAW):
        longer = _empty_beam(len(live))
        sample = ways, stake, alarms / hits
        saved = _extend(table, prices, sample, beam, longer, depth, saved, best, live.copy())
        if not np.isfinite((beam := longer).hopes).any():
            break
    return best[best >= 0]


def gains(rows: Words, ways: int) -> Numbers:
    """The examples that pass each of some rows, less the counterexamples."""
    hits = np.bitwise_count(np.bitwise_or.reduce(rows[:, :ways], axis=1))
    return hits - np.bitwise_count(rows[:, ways:]).sum(axis=1, dtype=int)


@kernel
def _count_cases(passed: Words, ways: int) -> tuple[int, int]:
    """The examples and the counterexamples in a row."""
    either, alarms = ZERO, 0
    for word in range(ways):
        either |= passed[word]
    for word in range(ways, len(passed)):
        alarms += count_bits(passed[word])
    return count_bits(either), alarms


@kernel
def _extend(
    table: Words,
    prices: Bits,
    sample: tuple[int, float, float],
    beam: Beam,
    longer: Beam,
    depth: int,
    most: float,
    best: Numbers,
    passed: Words,
) -> float:
    """Fill `longer` with conjunctions of one more literal. Give the most that any has saved, and
    leave its literals in `best`. `passed` is scratch."""
    ways, stake, odds = sample
    for parent in range(len(beam.hopes)):
        if beam.hopes[parent] == -np.inf:
            continue
        parent_hits, parent_alarms = _count_cases(beam.passed[parent], ways)
        for literal in range(len(table)):
            cost = beam.costs[parent] + prices[literal]
            if stake * parent_hits - cost <= most:
                break
            for word in range(len(passed)):
                passed[word] = beam.passed[parent, word] & table[literal, word]
            hits, alarms = _count_cases(passed, ways)
            if alarms == parent_alarms or not hits or stake * hits - cost <= most:
                continue
            if stake * (hits - alarms) - cost > most:
                most = stake * (hits - alarms) - cost
                _write_literals(best, beam.literals[parent], depth, literal)
            if not alarms:
                continue
            breadth = stake * hits - cost - EXCLUSION_BITS * np.log2(1 + alarms)
            purity = hits * np.log2((1 + odds) / (1 + alarms / hits)) - PURITY_DISCOUNT * cost
            for first, hope in ((0, breadth), (WIDTH, purity)):
                slot = _admit(longer, first, hope, passed, cost)
                if slot >= 0:
                    _write_literals(longer.literals[slot], beam.literals[parent], depth, literal)
    return most


@inner
def _write_literals(literals: Numbers, shorter: Numbers, depth: int, last: int) -> None:
    for place in range(LONGEST_LAW):
        literals[place] = last if place == depth else shorter[place]


@inner
def _admit(beam: Beam, first: int, hope: float, passed: Words, cost: float) -> int:
    """Give a conjunction the slot of its like, or of the worst, in one half of the beam. The
    answer is -1 if it has less promise than that one."""
    mark, slot = ZERO, first
    for word in passed:
        mark = (mark ^ word ^ mark >> np.uint64(29)) * MIXER
    for other in range(first, first + WIDTH):
        if beam.marks[other] == mark:
            slot = other
            break
        if beam.hopes[other] < beam.hopes[slot]:
            slot = other
    if hope <= beam.hopes[slot]:
        return -1
    beam.hopes[slot], beam.marks[slot], beam.costs[slot] = hope, mark, cost
    for word in range(len(passed)):
        beam.passed[slot, word] = passed[word]
    return slot
