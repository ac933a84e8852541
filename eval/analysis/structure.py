"""Measures of how the form of messages follows that of meanings. An undefined one is None."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from rapidfuzz.distance import Hamming, Levenshtein
from rapidfuzz.process import cdist
from scipy import sparse, stats
from scipy.spatial.distance import squareform

from .language import ABSENT, Language
from .naming import dictionary, entropy

type Distance = Literal["hamming", "edit"]

SCORERS = {"hamming": Hamming.distance, "edit": Levenshtein.distance}
MOST_MEANINGS_COMPARED = 3000


def natural_distance(codes: np.ndarray) -> Distance:
    """Hamming distance if all rows of `codes` are equally long, and edit distance otherwise."""
    return "edit" if (codes == ABSENT).any() else "hamming"


def topographic_similarity(
    language: Language,
    meaning_distance: Distance | None = None,
    message_distance: Distance | None = None,
    seed: int = 0,
) -> float | None:
    """Spearman's correlation of the distances between meanings and between their names.

    Tied ranks are averaged. Each meaning counts once, so that repeating an episode does not make
    a holistic language look structured. None if either distance never varies.
    """
    names = sorted(dictionary(language).items())
    chosen = np.random.default_rng(seed).permutation(len(names))[:MOST_MEANINGS_COMPARED]
    named = Language(
        tuple(names[row][0] for row in chosen), tuple(names[row][1].message for row in chosen)
    )
    meanings = _pairwise(named.parts, meaning_distance or natural_distance(language.parts))
    messages = _pairwise(named.symbols, message_distance or natural_distance(language.symbols))
    return spearman(meanings, messages)


def spearman(first: np.ndarray, second: np.ndarray) -> float | None:
    """The rank correlation of two vectors, or None if either is constant."""
    if len(first) < 2 or np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    return float(np.corrcoef(stats.rankdata(first), stats.rankdata(second))[0, 1])


def positional_disentanglement(language: Language) -> float | None:
    """How far each position of the message tells of one part of the meaning only, from 0 to 1."""
    return _mean_information_gap(language.symbols.T, language.parts.T)


def bag_of_symbols_disentanglement(language: Language) -> float | None:
    """How far the count of each symbol tells of one part of the meaning only, from 0 to 1."""
    rows, positions = np.nonzero(language.symbols != ABSENT)
    counts = sparse.csr_array(
        (np.ones(len(rows), dtype=int), (language.symbols[rows, positions], rows)),
        shape=(language.symbols.max() + 1, len(language)),
    )
    features = (counts[[symbol]].toarray()[0] for symbol in range(language.symbols.max() + 1))
    return _mean_information_gap(features, language.parts.T)


def _pairwise(codes: np.ndarray, distance: Distance) -> np.ndarray:
    rows = [row[row != ABSENT].tolist() for row in codes]
    return squareform(cdist(rows, rows, scorer=SCORERS[distance], dtype=np.int16), checks=False)


def _mean_information_gap(features: Iterable[np.ndarray], parts: np.ndarray) -> float | None:
    """Chaabouni and others' (2020) gap between the two parts that a feature tells most about.

    Each feature has shape `(rows,)`, and `parts` has `(parts, rows)`. Constant features are left
    out.
    """
    if len(parts) < 2:
        return None
    part_entropies = [entropy(part) for part in parts]
    gaps = []
    for feature in features:
        own = entropy(feature)
        if own > 0:
            shifted = feature.astype(np.int64) << 32
            joint = [entropy(shifted + part) for part in parts]
            second, first = np.sort(own + np.subtract(part_entropies, joint))[-2:]
            gaps.append((first - second) / own)
    return float(np.mean(gaps)) if gaps else None
