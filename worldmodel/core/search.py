"""Beam search for the conjunction of literals that saves the most bits on a sample of cases.

A row of bits says which cases pass. It has `span` words of examples for each of `ways` ways, and
then the counterexamples. An example is explained if it passes in any of its ways.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import allocating, inner, kernel
from .bits import count_bits
from .kinds import Words
from .prices import ERROR_BITS
from .tape import ONE, ZERO, Numbers

LONGEST_LAW = 7
WIDTH = 4
"""The beam has this many of the broadest conjunctions, and as many of the purest."""
EXCLUSION_BITS = 2.5
"""What it is expected to cost to halve a conjunction's false alarms."""
PURITY_DISCOUNT = 0.3
MIXER = np.uint64(0x9E3779B97F4A7C15)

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


def search(table: Words, live: Words, span: int, ways: int, prices: Bits) -> tuple[float, Numbers]:
    """The bits that the best conjunction saves, and its rows of `table`, which has the cheapest
    literals first. `live` marks the bits that are in use."""
    beam, best = _empty_beam(len(live)), np.full(LONGEST_LAW, -1)
    beam.passed[0], beam.hopes[0] = live, 0.0
    hits, alarms = _count_cases(live, span, ways)
    saved = ERROR_BITS * (hits - alarms)
    for depth in range(LONGEST_LAW):
        longer = _empty_beam(len(live))
        sample = span, ways, alarms / hits
        saved = _extend(table, prices, sample, beam, longer, depth, saved, best, live.copy())
        if not np.isfinite((beam := longer).hopes).any():
            break
    return saved, best[best >= 0]


@allocating
def tabulate(seen: Words, features: Numbers, kinds: Words) -> Words:
    """(tests, words): the cases that pass each test, which is a feature with some kinds."""
    table = np.zeros((len(features), (len(seen) + 63) // 64), np.uint64)
    for case in range(len(seen)):
        bit = ONE << np.uint64(case & 63)
        for test in range(len(features)):
            found = ZERO
            for word in range(seen.shape[2]):
                found |= seen[case, features[test], word] & kinds[test, word]
            table[test, case >> 6] |= bit if found else ZERO
    return table


@kernel
def _count_cases(passed: Words, span: int, ways: int) -> tuple[int, int]:
    """The examples and the counterexamples in a row."""
    hits = alarms = 0
    for word in range(span):
        either = ZERO
        for way in range(ways):
            either |= passed[way * span + word]
        hits += count_bits(either)
    for word in range(ways * span, len(passed)):
        alarms += count_bits(passed[word])
    return hits, alarms


@kernel
def _extend(
    table: Words,
    prices: Bits,
    sample: tuple[int, int, float],
    beam: Beam,
    longer: Beam,
    depth: int,
    most: float,
    best: Numbers,
    passed: Words,
) -> float:
    """Fill `longer` with conjunctions of one more literal. Give the most that any has saved, and
    leave its literals in `best`. `passed` is scratch."""
    span, ways, odds = sample
    for parent in range(len(beam.hopes)):
        if beam.hopes[parent] == -np.inf:
            continue
        parent_hits, parent_alarms = _count_cases(beam.passed[parent], span, ways)
        for literal in range(len(table)):
            cost = beam.costs[parent] + prices[literal]
            if ERROR_BITS * parent_hits - cost <= most:
                break
            for word in range(len(passed)):
                passed[word] = beam.passed[parent, word] & table[literal, word]
            hits, alarms = _count_cases(passed, span, ways)
            if alarms == parent_alarms or not hits or ERROR_BITS * hits - cost <= most:
                continue
            if ERROR_BITS * (hits - alarms) - cost > most:
                most = ERROR_BITS * (hits - alarms) - cost
                _write_literals(best, beam.literals[parent], depth, literal)
            if not alarms:
                continue
            breadth = ERROR_BITS * hits - cost - EXCLUSION_BITS * np.log2(1 + alarms)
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
