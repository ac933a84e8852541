"""How often a message identifies its meaning, on episodes that the decoder has not seen."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .intervals import with_interval
from .language import Language, Words

PERMUTATIONS = 200
UNSEEN = -1

type Decoder = Callable[[np.ndarray], np.ndarray]
"""A function from the labels of the fitted half of the episodes to guesses for the other half."""


class Decoding(NamedTuple):
    """How well messages are decoded. Both tables are empty if no meaning has two episodes."""

    decoders: dict[str, dict[str, float]]
    """Each decoder's accuracy, beside chance and its null distribution."""
    meanings: dict[Words, dict[str, float]]
    """For each meaning, the accuracy of each decoder."""


def decode(language: Language, seed: int = 0, permutations: int = PERMUTATIONS) -> Decoding:
    """Fit on half of each meaning's episodes, score on the other half, and average both ways.

    Meanings with one episode cannot be halved and are left out. The null distribution shuffles
    the labels of the fitted half.
    """
    rng = np.random.default_rng(seed)
    labels = language.meaning_ids
    halves = _halves(labels, rng)
    scored = np.concatenate(halves)
    if not len(scored):
        return Decoding({}, {})
    groups = {language.meanings[scored[rows[0]]]: rows for rows in _groups(labels[scored])}
    decoding = Decoding({}, {meaning: {} for meaning in groups})
    for name, fit in DECODERS.items():
        folds = [(fit(language, one, other, rng), one) for other, one in (halves, halves[::-1])]
        right = _guesses(folds, labels) == labels[scored]
        null = [
            np.mean(_guesses(folds, labels, rng) == labels[scored]) for _ in range(permutations)
        ]
        decoding.decoders[name] = {
            **with_interval("accuracy", right, labels[scored]),
            "chance": 1 / len(groups),
            "null_mean": float(np.mean(null)),
            "null_95": float(np.quantile(null, 0.95)),
            "p": permutation_p(np.array(null), right.mean()),
            "meanings": len(groups),
            "episodes": len(scored),
        }
        for meaning, rows in groups.items():
            decoding.meanings[meaning][name] = float(right[rows].mean())
    return decoding


def permutation_p(null: np.ndarray, observed: float) -> float:
    """The share of permutations, the observed one included, that reach the observed value."""
    return float((1 + np.sum(null >= observed - 1e-12)) / (1 + len(null)))


def _exact_lookup(
    language: Language, fitted: np.ndarray, tested: np.ndarray, rng: np.random.Generator
) -> Decoder:
    """Make a decoder that guesses the commonest meaning of identical fitted messages.

    An unseen message counts as an error.
    """
    messages, rows = language.message_ids, len(language)

    def guess(labels: np.ndarray) -> np.ndarray:
        votes, counts = np.unique(messages[fitted] * rows + labels, return_counts=True)
        ranked = votes[np.argsort(-(counts + rng.random(len(counts))))]
        heard, winners = np.unique(ranked // rows, return_index=True)
        majority = np.full(rows, UNSEEN)
        majority[heard] = ranked[winners] % rows
        return majority[messages[tested]]

    return guess


def _nearest_neighbour(
    language: Language, fitted: np.ndarray, tested: np.ndarray, rng: np.random.Generator
) -> Decoder:
    """Make a decoder that guesses the meaning of the closest fitted message.

    Distance is Hamming's, and ties are broken at random.
    """
    known = np.ascontiguousarray(language.symbols[fitted].T, dtype=np.int16)
    nearest = np.empty(len(tested), dtype=int)
    for group in _groups(language.message_ids[tested]):
        message = language.symbols[tested[group[0]], :, None].astype(np.int16)
        distances = (known != message).sum(axis=0, dtype=np.int16)
        nearest[group] = rng.choice(np.flatnonzero(distances == distances.min()), len(group))
    return lambda labels: labels[nearest]


DECODERS = {"exact_lookup": _exact_lookup, "nearest_neighbour": _nearest_neighbour}


def _groups(ids: np.ndarray) -> list[np.ndarray]:
    """The positions of each distinct value."""
    order = np.argsort(ids, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(ids[order])) + 1)


def _halves(labels: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    shuffled = [rng.permutation(group) for group in _groups(labels) if len(group) > 1]
    rows = np.concatenate([np.empty(0, dtype=int), *shuffled])
    return rows[0::2], rows[1::2]


def _guesses(
    folds: list[tuple[Decoder, np.ndarray]],
    labels: np.ndarray,
    rng: np.random.Generator | None = None,
) -> np.ndarray:
    """The guesses of each decoder, fitted on its rows' labels, which `rng` shuffles if given."""
    return np.concatenate(
        [guess(rng.permutation(labels[rows]) if rng else labels[rows]) for guess, rows in folds]
    )
