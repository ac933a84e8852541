"""What a language calls each meaning, how reliably, and whether it has collapsed."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy import stats

from .language import Language, Words

COLLAPSED_BELOW = 0.25
"""The names per meaning below which a code has collapsed.

The paper's collapsed codes had 6 or 7 names for 30 operations.
"""


@dataclass(frozen=True)
class Name:
    """A meaning's modal message, and the share of its episodes that receive it."""

    message: Words
    purity: float
    episodes: int
    distinct_messages: int


def dictionary(language: Language) -> dict[Words, Name]:
    """The name of each meaning. A tie goes to the message that sorts first."""
    heard: dict[Words, Counter[Words]] = defaultdict(Counter)
    for meaning, message in zip(language.meanings, language.messages, strict=True):
        heard[meaning][message] += 1
    names = {}
    for meaning, counts in heard.items():
        modal = max(sorted(counts), key=counts.__getitem__)
        names[meaning] = Name(modal, counts[modal] / counts.total(), counts.total(), len(counts))
    return names


def purity(language: Language) -> float:
    """The share of a meaning's episodes that receive its name, averaged over meanings."""
    return fmean(name.purity for name in dictionary(language).values())


def messages_per_meaning(language: Language) -> float:
    """Distinct messages over distinct meanings: the paper's distinct messages per rule."""
    return len(set(language.messages)) / len(set(language.meanings))


def entropy(values: np.ndarray) -> float:
    """The entropy, in bits, of the observed frequencies of `values`, of shape `(rows,)`."""
    return float(stats.entropy(np.unique(values, return_counts=True)[1], base=2))


def collapse(language: Language) -> dict[str, float | bool]:
    """Count the distinct names, as varied messages can hide that many meanings share one."""
    sharing = Counter(name.message for name in dictionary(language).values())
    meanings = sharing.total()
    constant = len(sharing) == 1 < meanings
    return {
        "names": len(sharing),
        "names_per_meaning": len(sharing) / meanings,
        "commonest_name_share": max(sharing.values()) / meanings,
        "collapsed": constant or len(sharing) / meanings < COLLAPSED_BELOW,
    }


def name_reuse(language: Language) -> dict[str, float | None]:
    """How often the message of a compound contains the name that one of its parts has alone.

    Chance is the same for as many parts drawn from those that are not in the compound. Both are
    None if no compound has all of its parts named.
    """
    names = {
        meaning[0]: name.message
        for meaning, name in dictionary(language).items()
        if len(meaning) == 1
    }
    owners = Counter(names.values())
    lengths = {len(name) for name in owners}
    reused, chances = [], []
    for meaning, message in zip(language.meanings, language.messages, strict=True):
        parts = set(meaning)
        if len(meaning) < 2 or not parts < names.keys():
            continue
        runs = {message[at : at + length] for length in lengths for at in range(len(message))}
        own = sum(names[part] in runs for part in parts)
        others = sum(owners[run] for run in runs) - own
        reused.append(own > 0)
        chances.append(_any_drawn(others, len(names) - len(parts), len(parts)))
    if not reused:
        return {"name_reuse": None, "name_reuse_chance": None}
    return {"name_reuse": fmean(reused), "name_reuse_chance": fmean(chances)}


def _any_drawn(marked: int, total: int, draws: int) -> float:
    """The probability that drawing without replacement gives at least one marked item."""
    draws = min(draws, total)
    return 1 - math.comb(total - marked, draws) / math.comb(total, draws)
