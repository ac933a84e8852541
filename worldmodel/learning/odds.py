"""What it costs to describe how often a law has held, as a certainty or as a chance."""

from decimal import Context
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaln, entr

from ..grids import MILLIONTHS
from ..language.laws import Chance
from ..language.prices import CHANCE_BITS, ERROR_BITS
from ..running.tape import Numbers

SINGLE_BITS = 2.0
"""For saying that an effect happens in just one place."""
FEWEST_FAIR = 30
"""A chance is estimated from the fair part of the history alone, if that has so many cases."""


def sequence_bits(hits: Any, misses: Any) -> Any:
    """What the Krichevsky-Trofimov estimator charges for some outcomes. It also takes arrays."""
    return (betaln(0.5, 0.5) - betaln(hits + 0.5, misses + 0.5)) / np.log(2)


def doubt_bits(hits: Any, alarms: Any) -> Any:
    """The bits for a law's false alarms, as errors or as chance. It also takes arrays."""
    return np.minimum(ERROR_BITS * alarms, CHANCE_BITS + sequence_bits(hits, alarms))


def split_bits(whole: tuple[int, int], part: tuple[Any, Any], law: float, more: Any) -> Any:
    """The bits that are saved if a part of a law's hits and alarms gets a law of its own, which
    costs so much `more`. The rest keeps the law, or else its hits are errors."""
    hits, alarms = np.maximum(whole[0] - part[0], 0), np.maximum(whole[1] - part[1], 0)
    rest = np.minimum(ERROR_BITS * hits, law + doubt_bits(hits, alarms))
    saved = doubt_bits(*whole) - more - doubt_bits(*part) - rest
    return np.where(part[0] * whole[1] > part[1] * whole[0], saved, -np.inf)


def bits_a_hit(chance: Chance) -> float:
    """What a law's outcomes are expected to cost, for each time that it holds."""
    share = chance.share / MILLIONTHS
    return float(entr(share) + entr(1 - share)) / np.log(2) / share + SINGLE_BITS * chance.is_single


class Odds(NamedTuple):
    """The shortest account of a law's outcomes."""

    chance: Chance | None
    bits: float


def _share(hits: Numbers, alarms: Numbers, fair_from: int) -> int:
    """The rate of some hits, by their frames, to two digits or as many as tell it from 1."""
    counts = (hits >= fair_from).sum(), (alarms >= fair_from).sum()
    held, failed = counts if sum(counts) >= FEWEST_FAIR else (len(hits), len(alarms))
    rate = (held + 0.5) / (held + failed + 1) if len(alarms) else 1.0
    rounded = Context(prec=2 if rate < 0.98 else 3).create_decimal_from_float(rate)
    return max(int(rounded * MILLIONTHS), 1)


def odds_of(
    hits: Numbers, alarms: Numbers, overruled: int, may_be_single: bool, fair_from: int
) -> Odds:
    """The odds of a law, given the frame of each hit and each false alarm. As a certainty it
    would also have the alarms that are `overruled`. The frames from `fair_from` on are an unbroken
    stretch, and the others were kept for being surprising."""
    options = [Odds(None, ERROR_BITS * (len(alarms) + overruled))]
    bits = CHANCE_BITS + sequence_bits(len(hits), len(alarms))
    options.append(Odds(Chance(_share(hits, alarms, fair_from)), float(bits)))
    if may_be_single:
        frames, cases = np.unique(np.concatenate([hits, alarms]), return_counts=True)
        has_hit = np.isin(frames, hits)
        bits = CHANCE_BITS + SINGLE_BITS + sequence_bits(has_hit.sum(), (~has_hit).sum())
        bits += np.log2(cases[has_hit]).sum() + ERROR_BITS * (len(hits) - has_hit.sum())
        share = _share(frames[has_hit], frames[~has_hit], fair_from)
        options.append(Odds(Chance(share, is_single=True), float(bits)))
    return min(options, key=lambda odds: odds.bits)
