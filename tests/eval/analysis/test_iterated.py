import known_languages as known
import numpy as np
import pytest
from pytest import approx

from rulegym.eval.analysis.iterated import Generation, measure_chains
from rulegym.eval.analysis.language import Language
from rulegym.eval.analysis.learners import simulate_chains, without_homonyms


def test_known_languages_give_known_curves():
    languages = [known.holistic(1), known.compositional(1), known.constant(1)]
    results = measure_chains(
        Generation("all", chain, number, language)
        for chain in "AB"
        for number, language in enumerate(languages)
    )
    holistic, compositional, constant = results["generations"].values()
    assert holistic["signals_per_meaning"] == holistic["signals_per_meaning_low"] == 1
    assert holistic["topographic_similarity"] == approx(0, abs=0.06)
    assert compositional["topographic_similarity"] == approx(1)
    assert constant["signals_per_meaning"] == 1 / 64
    assert (constant["topographic_similarity"], constant["topographic_similarity_chains"]) == (
        None,
        0,
    )


def test_the_interval_spans_the_difference_between_chains():
    languages = [known.holistic(1), known.constant(1)] * 4
    results = measure_chains(Generation("all", str(n), 0, one) for n, one in enumerate(languages))
    row = results["generations"]["all 0"]
    assert row["signals_per_meaning"] == approx((1 + 1 / 64) / 2)
    assert 0 < row["signals_per_meaning_low"] < 0.3 < 0.7 < row["signals_per_meaning_high"] < 1


def test_a_condition_of_one_chain_gives_a_difference_no_interval():
    languages = [known.holistic(1), known.constant(1), known.holistic(1)]
    results = measure_chains(
        Generation("aab"[n], str(n), 0, one) for n, one in enumerate(languages)
    )
    contrast = results["contrasts"]["a - b: signals per meaning"]
    assert contrast["estimate"] == approx((1 / 64 - 1) / 2)
    assert np.isnan([contrast["low"], contrast["high"]]).all()


def test_the_filter_keeps_one_meaning_for_each_signal():
    kept = without_homonyms(Language.of("abcd", "xxyx"), np.random.default_rng(0))
    assert sorted(kept.messages) == [("x",), ("y",)]


@pytest.mark.parametrize("seed", range(3))
def test_our_learners_collapse_unless_homonyms_are_filtered(seed):
    results = measure_chains(one for one in simulate_chains(4, 10, seed) if one.number in (0, 10))
    assert results["generations"]["plain 0"]["signals_per_meaning"] == 1
    assert results["summary"]["plain_signals_per_meaning"] < 0.2
    assert results["contrasts"]["filtered - plain: signals per meaning"]["low"] > 0
