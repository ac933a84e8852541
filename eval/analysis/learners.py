"""Chains of simulated learners, in the design of Kirby, Cornish and Smith (2008)."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from .iterated import Generation
from .language import Language, Words

type Learner = Callable[[Language, Sequence[Words], np.random.Generator], Language]
"""A function from the examples that a learner is taught to its signals for given meanings."""

MEANINGS: tuple[Words, ...] = tuple(
    product(
        ("black", "blue", "red"), ("circle", "square", "triangle"), ("bounce", "line", "spiral")
    )
)
SYLLABLES = ("ka", "le", "mi", "no", "pu", "se", "ti", "wa", "ho")
SYLLABLES_IN_SIGNAL = 3
TAUGHT = 14

SIMILARITY = 0.2
"""The factor on an example's vote for each attribute in which its meaning differs."""
REGULARISATION = 4
"""The power to which votes are raised, so that a learner overuses what it has heard most."""


def exemplar_learner(
    taught: Language, meanings: Sequence[Words], rng: np.random.Generator
) -> Language:
    """Say each syllable as the examples with similar meanings do, by a weighted vote."""
    heard = np.array(taught.messages).reshape(len(taught), SYLLABLES_IN_SIGNAL, -1)
    signals = []
    for meaning in meanings:
        weights = SIMILARITY ** (np.array(taught.meanings) != meaning).sum(axis=1)
        signal = []
        for position in range(SYLLABLES_IN_SIGNAL):
            syllables, voter = np.unique(heard[:, position], axis=0, return_inverse=True)
            votes = np.bincount(voter, weights) ** REGULARISATION
            signal.extend(rng.choice(syllables, p=votes / votes.sum()))
        signals.append(signal)
    return Language.of(meanings, signals)


def without_homonyms(language: Language, rng: np.random.Generator) -> Language:
    """Keep one meaning, chosen at random, for each signal."""
    kept = {language.messages[row]: row for row in rng.permutation(len(language))}
    return language.take(sorted(kept.values()))


def transmit(
    generations: int, filtered: bool, rng: np.random.Generator, learner: Learner = exemplar_learner
) -> Iterator[Language]:
    """Run one chain: a random language, and then what each learner makes of half of the last."""
    signals = rng.choice(len(SYLLABLES) ** SYLLABLES_IN_SIGNAL, len(MEANINGS), replace=False)
    possible = ["".join(parts) for parts in product(SYLLABLES, repeat=SYLLABLES_IN_SIGNAL)]
    language = Language.of(MEANINGS, (possible[signal] for signal in signals))
    yield language
    for _ in range(generations):
        taught = language.take(rng.choice(len(language), TAUGHT, replace=False))
        language = learner(without_homonyms(taught, rng) if filtered else taught, MEANINGS, rng)
        yield language


def simulate_chains(
    chains: int, generations: int, seed: int = 0, learner: Learner = exemplar_learner
) -> list[Generation]:
    """Simulate independent chains, as many with the filter on homonyms as without."""
    return [
        Generation(condition, str(chain + 1), number, language)
        for condition, filtered in (("plain", False), ("filtered", True))
        for chain in range(chains)
        for number, language in enumerate(
            transmit(generations, filtered, np.random.default_rng([seed, filtered, chain]), learner)
        )
    ]
