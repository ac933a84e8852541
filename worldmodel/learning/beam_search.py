"""A beam search over bitsets for the conjunction with the most evidence for the least surprise."""

import numpy as np

from ..compiled import allocating, inner
from ..grids import Ints
from .literals import count_bits
from .settings import SETTINGS


@inner
def _earnings(held: np.uint64, fresh: int, positives: int, credit: float) -> float:
    """The first `fresh` positives earn a reward each. The others are explained already, and earn
    the `credit` for replacing their laws, but hardly any of it unless all are admitted."""
    new = count_bits(held & ~(~np.uint64(0) << np.uint64(fresh)))
    share = (count_bits(held) - new) / max(positives - fresh, 1)
    return SETTINGS.change_reward * new + credit * share**4


@inner
def _beam_rank(slot: int, earned: float, admitted: int, wrong: int, cost: float) -> float:
    """Half of the beam keeps wide selectors, which later conditions may purify; half, pure ones."""
    purity = 1.0 if slot == 0 else (admitted + 0.5) / (admitted + wrong + 0.5)
    return earned * purity - cost - SETTINGS.impurity_cost * np.log2(1 + wrong)


@inner
def _enter(ranks: np.ndarray, entries: Ints, rank: float, parent: int, literal: int) -> None:
    """Replace the beam's worst entry, unless it has this one under another order of conditions."""
    worst = 0
    for i in range(len(ranks)):
        if abs(ranks[i] - rank) < 1e-9:
            return
        if ranks[i] < ranks[worst]:
            worst = i
    if rank > ranks[worst]:
        ranks[worst], entries[worst, 0], entries[worst, 1] = rank, parent, literal


@inner
def _tally(a: Ints, b: Ints) -> tuple[int, int]:
    wrong = 0
    for word in range(1, len(a)):
        wrong += count_bits(a[word] & b[word])
    return count_bits(a[0] & b[0]), wrong


@allocating
def beam_search(
    costs: np.ndarray, bitsets: Ints, fresh: int, positives: int, credit: float, negatives: int
) -> Ints:
    """The literals of the best conjunction, padded with -1."""
    best, best_score = (
        np.full(SETTINGS.longest_selector, -1),
        SETTINGS.change_reward * fresh + credit - SETTINGS.counterexample_penalty * negatives,
    )
    paths = np.full((1, SETTINGS.longest_selector), -1)
    held = np.full((1, bitsets.shape[1]), ~np.uint64(0))
    spent, wrongs = np.zeros(1), np.full(1, negatives)
    for depth in range(SETTINGS.longest_selector):
        ranks, entries = (
            np.full((2, SETTINGS.beam_width), -np.inf),
            np.full((2, SETTINGS.beam_width, 2), -1),
        )
        for parent in range(len(paths)):
            for literal in range(len(costs)):
                cost = spent[parent] + costs[literal]
                earned = _earnings(held[parent, 0] & bitsets[literal, 0], fresh, positives, credit)
                if earned - cost <= best_score:
                    continue
                admitted, wrong = _tally(held[parent], bitsets[literal])
                score = earned - SETTINGS.counterexample_penalty * wrong - cost
                if score > best_score:
                    best_score = score
                    for k in range(SETTINGS.longest_selector):
                        best[k] = literal if k == depth else paths[parent, k]
                for slot in range(2 if 0 < wrong < wrongs[parent] else 0):
                    rank = _beam_rank(slot, earned, admitted, wrong, cost)
                    _enter(ranks[slot], entries[slot], rank, parent, literal)
        paths, held, spent, wrongs = _extend(paths, held, spent, entries, costs, bitsets, depth)
    return best


@allocating
def _extend(
    paths: Ints,
    held: Ints,
    spent: np.ndarray,
    entries: Ints,
    costs: np.ndarray,
    bitsets: Ints,
    depth: int,
) -> tuple[Ints, Ints, np.ndarray, Ints]:
    new_paths, new_held = (
        np.full((2 * SETTINGS.beam_width, SETTINGS.longest_selector), -1),
        np.empty((2 * SETTINGS.beam_width, held.shape[1]), np.uint64),
    )
    new_spent, wrongs, size = (
        np.zeros(2 * SETTINGS.beam_width),
        np.full(2 * SETTINGS.beam_width, 0),
        0,
    )
    for i in range(2 * SETTINGS.beam_width):
        parent, literal = (
            entries[i // SETTINGS.beam_width, i % SETTINGS.beam_width, 0],
            entries[i // SETTINGS.beam_width, i % SETTINGS.beam_width, 1],
        )
        if parent < 0:
            continue
        for k in range(depth + 1):
            new_paths[size, k] = literal if k == depth else paths[parent, k]
        for word in range(held.shape[1]):
            new_held[size, word] = held[parent, word] & bitsets[literal, word]
        new_spent[size] = spent[parent] + costs[literal]
        wrongs[size] = _tally(held[parent], bitsets[literal])[1]
        size += 1
    return new_paths[:size], new_held[:size], new_spent[:size], wrongs[:size]
