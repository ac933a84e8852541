"""The conditions that are true of one example, each as a bitset over a sample of rows."""

import numpy as np

from ..compiled import allocating, inner
from ..grids import Ints
from ..language.conditions import ABOVE, BELOW, HAS, IS, IS_NOT, LACKS, WITHIN
from ..language.program import verdict_of
from ..table import WORD
from .settings import SETTINGS

FLAG, TOKEN, NUMBER, ORDINAL, SET, WORD_OF_A_SET = range(6)
"""Which conditions suit a column of values. No single value of an ordinal is excepted."""

MOST_PER_TERM = WORD + 4
MOST_POSITIVES = 64
"""The positives fill the first word of each bitset; the negatives follow in the others."""


SURPRISE = np.array([0.0, 2.5, 0.5, 0.5, 0.3, 0.2, 0.0])
"""What each relation adds to its term's surprise. A set adds `member_cost` for each member."""


@inner
def count_bits(word: np.uint64) -> int:
    """The number of ones, in a form that compiles to one instruction."""
    count = 0
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count


@inner
def _about_sets(values: Ints, positives: int, whole: bool, offers: Ints) -> int:
    seed, allowed, others = values[0], 0, 0
    for k in range(len(values)):
        if k < positives:
            allowed |= values[k]
        else:
            others |= values[k]
    count, banned = int(whole), others & ~allowed
    if whole and (allowed != seed or seed & (seed - 1)):
        offers[count, 0], offers[count, 1] = WITHIN, allowed
        count += 1
    if banned & (banned - 1):
        offers[count, 0], offers[count, 1] = LACKS, banned
        count += 1
    for member in range(WORD):
        if (seed | others) >> member & 1:
            offers[count, 0], offers[count, 1] = HAS if seed >> member & 1 else LACKS, 1 << member
            count += 1
    return count


@inner
def _about_order(values: Ints, positives: int, offers: Ints) -> int:
    """Bounds half way to the nearest negatives, from the seed and from all the positives."""
    count = 1
    for sign in (1, -1):
        for reach in (1, positives):
            edge, bound = sign * values[0], -(2**30)
            for k in range(reach):
                edge = min(edge, sign * values[k])
            for k in range(positives, len(values)):
                if bound < sign * values[k] < edge:
                    bound = sign * values[k]
            if bound > -(2**30):
                bound = (bound + edge - 1) // 2
                offers[count, 0], offers[count, 1] = ABOVE if sign > 0 else BELOW, sign * bound
                count += 1
    return count


@inner
def _offer(values: Ints, kind: int, positives: int, offers: Ints) -> int:
    """Fill `offers` with the (relation, value) pairs worth trying for one term."""
    offers[0, 0], offers[0, 1] = IS, values[0]
    count = 1
    if kind >= SET:
        return _about_sets(values, positives, kind == SET, offers)
    if kind >= NUMBER:
        count = _about_order(values, positives, offers)
    for k in range(positives, min(positives + SETTINGS.excluded_values, len(values))):
        if (
            kind != FLAG
            and kind != ORDINAL
            and values[k] != values[0]
            and values[k] != offers[count - 1, 1]
        ):
            offers[count, 0], offers[count, 1] = IS_NOT, values[k]
            count += 1
    return count


@inner
def _bitset(values: Ints, positives: int, relation: int, other: int, out: Ints) -> bool:
    """Write where a condition holds, and say whether it excludes any negative."""
    admitted = 0
    for word in range(len(out)):
        first = positives + 64 * (word - 1) if word else 0
        bits = np.uint64(0)
        for k in range(min(64, len(values) - first) if word else positives):
            value = values[first + k]
            shared = value & other
            held = verdict_of(relation, value == other, value > other, shared != 0, shared == value)
            bits |= np.uint64(held) << np.uint64(k)
        out[word] = bits
        admitted += count_bits(bits) if word else 0
    return admitted < len(values) - positives


@inner
def _is_constant(values: Ints) -> bool:
    differences = 0
    for value in values:
        differences |= value ^ values[0]
    return differences == 0


@allocating
def literals(
    values: Ints, kinds: Ints, surprises: np.ndarray, positives: int
) -> tuple[Ints, np.ndarray, Ints]:
    """(term, relation, value), surprise and bitset of each useful condition that fits the seed.

    `values` is (terms, rows): the seed, the other positives, then the negatives, hardest first.
    """
    most, words = len(values) * MOST_PER_TERM, 1 + (values.shape[1] - positives + 63) // 64
    found, costs = np.empty((most, 3), np.int64), np.empty(most)
    bitsets = np.empty((most, words), np.uint64)
    offers, count = np.empty((MOST_PER_TERM, 2), np.int64), 0
    for term in range(len(values)):
        if _is_constant(values[term]):
            continue
        for i in range(_offer(values[term], kinds[term], positives, offers)):
            relation, other = offers[i, 0], offers[i, 1]
            if _bitset(values[term], positives, relation, other, bitsets[count]):
                found[count, 0], found[count, 1], found[count, 2] = term, relation, other
                costs[count] = surprises[term] + SURPRISE[relation]
                if NUMBER <= kinds[term] <= ORDINAL and relation == IS and other > 1:
                    costs[count] += SETTINGS.exact_number_cost
                if kinds[term] >= SET:
                    costs[count] += SETTINGS.member_cost * (count_bits(np.uint64(other)) - 1)
                count += 1
    return found[:count], costs[:count], bitsets[:count]
