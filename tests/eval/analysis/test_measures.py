import json
from math import log2

import known_languages as known
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from rulegym.envs.errors import InputError
from rulegym.eval.analysis.decoding import decode
from rulegym.eval.analysis.language import Language
from rulegym.eval.analysis.measures import measure
from rulegym.eval.analysis.naming import collapse, dictionary, name_reuse, purity
from rulegym.eval.analysis.structure import (
    bag_of_symbols_disentanglement,
    positional_disentanglement,
    topographic_similarity,
)

STRUCTURE = [
    "topographic_similarity",
    "positional_disentanglement",
    "bag_of_symbols_disentanglement",
]
rows = st.lists(
    st.tuples(
        st.lists(st.integers(0, 2), min_size=1, max_size=3), st.lists(st.integers(0, 3), max_size=4)
    ),
    min_size=1,
    max_size=25,
)


def test_a_compositional_language_is_perfect_on_every_measure():
    results = measure(known.compositional())
    for name in [*STRUCTURE, "purity", "messages_per_meaning", "exact_lookup", "nearest_neighbour"]:
        assert results["summary"][name] == approx(1), name
    assert results["summary"]["message_entropy"] == approx(6)
    assert results["summary"]["symbol_entropy"] == approx(2)
    assert results["dictionary"]["a f k"]["message"] == "A F K"
    assert not results["summary"]["collapsed"]


def test_a_holistic_language_decodes_perfectly_with_no_structure():
    results = measure(known.holistic())
    assert results["summary"]["topographic_similarity"] == approx(0, abs=0.06)
    assert results["summary"]["positional_disentanglement"] < 0.05
    assert results["summary"]["bag_of_symbols_disentanglement"] < 0.06
    for row in results["decoding"].values():
        assert row["accuracy"] == 1
        assert row["null_mean"] == approx(1 / 64, abs=0.004)
        assert row["p"] == approx(1 / 201)


def test_a_constant_language_has_collapsed_and_says_what_is_undefined():
    results = measure(known.constant())
    summary = results["summary"]
    assert (summary["collapsed"], summary["names"], summary["purity"]) == (True, 1, 1)
    assert summary["message_entropy"] == 0
    assert summary["exact_lookup"] == approx(1 / 64)
    assert summary["nearest_neighbour"] == approx(1 / 64, abs=0.015)
    for name in STRUCTURE:
        assert summary[name] is None
    assert "Topographic similarity is undefined: all names" in " ".join(results["notes"])


def test_random_messages_decode_at_chance():
    results = measure(known.random())
    nearest = results["decoding"]["nearest_neighbour"]
    assert nearest["accuracy"] == approx(1 / 64, abs=0.007)
    assert nearest["p"] > 0.05
    assert results["summary"]["exact_lookup"] == 0
    assert results["summary"]["purity"] == approx(1 / 40)
    assert results["summary"]["message_entropy"] == approx(log2(64 * 40))
    assert results["summary"]["topographic_similarity"] == approx(0, abs=0.06)
    assert results["summary"]["positional_disentanglement"] < 0.01


def test_random_messages_that_recur_decode_at_chance_by_lookup_too():
    messages = np.random.default_rng(0).integers(3, size=(2000, 2))
    for row in decode(Language.of(np.arange(2000) % 10, messages)).decoders.values():
        assert row["accuracy"] == approx(0.1, abs=0.02)
        assert row["p"] > 0.05


def test_nearest_neighbour_finds_regions_that_lookup_cannot():
    meanings = np.arange(200) % 10
    messages = np.column_stack([meanings, meanings, np.arange(200)])
    decoded = decode(Language.of(meanings, messages)).decoders
    assert decoded["exact_lookup"]["accuracy"] == 0
    assert decoded["nearest_neighbour"]["accuracy"] == 1


def test_lookup_goes_by_the_majority():
    decoded = decode(Language.of(["a"] * 6 + ["b"] * 2, ["x"] * 8))
    assert decoded.decoders["exact_lookup"]["accuracy"] == 0.75
    assert [row["exact_lookup"] for row in decoded.meanings.values()] == [1, 0]


def test_word_order_matters_to_positions_and_not_to_bags():
    language = known.compositional()
    rng = np.random.default_rng(0)
    scrambled = Language.of(language.meanings, [rng.permutation(m) for m in language.messages])
    assert bag_of_symbols_disentanglement(scrambled) == approx(1)
    assert positional_disentanglement(scrambled) < 0.05


def test_tied_ranks_are_averaged():
    language = Language.of(["a x", "a y", "b x", "b y"], ["00", "01", "00", "11"])
    expected = stats.spearmanr([1, 1, 2, 2, 1, 1], [1, 0, 2, 1, 1, 2]).statistic
    assert topographic_similarity(language) == approx(expected)


def test_edit_distance_forgives_a_shift_that_hamming_distance_does_not():
    language = Language.of(["a x", "a y", "b z"], ["12345", "23456", "12999"])
    assert topographic_similarity(language, message_distance="edit") > 0
    assert topographic_similarity(language, message_distance="hamming") < 0.01


def test_names_are_modal_messages():
    language = Language.of("aaaabb", ["x", "y", "x", "x", "z", "y"])
    assert {m: name.message for m, name in dictionary(language).items()} == {
        ("a",): ("x",),
        ("b",): ("y",),
    }
    assert purity(language) == (0.75 + 0.5) / 2


def test_varied_messages_do_not_hide_that_one_name_serves_all():
    meanings = np.repeat(np.arange(20), 4)
    messages = [[0] if row % 4 < 2 else [row] for row in range(80)]
    assert collapse(Language.of(meanings, messages))["collapsed"]


def test_name_reuse_against_chance():
    singles = Language.of("abcd", ["11", "22", "33", "44"])
    assert name_reuse(singles + Language.of(["a b"], ["1122"]))["name_reuse"] == 1
    assert name_reuse(singles + Language.of(["a b"], ["1122"]))["name_reuse_chance"] == 0
    assert name_reuse(singles + Language.of(["a b"], ["1212"]))["name_reuse"] == 0
    pooled = name_reuse(Language.of([*"abcd", "a b"], ["11"] * 5))
    assert pooled["name_reuse"] == pooled["name_reuse_chance"] == 1
    assert name_reuse(singles)["name_reuse"] is None


@given(rows)
def test_any_language_gives_finite_measures_within_their_ranges(rows):
    results = measure(Language.of(*zip(*rows, strict=True)))
    json.dumps(results, allow_nan=False)
    for name in ["purity", "exact_lookup", "nearest_neighbour", "name_reuse", *STRUCTURE[1:]]:
        value = results["summary"][name]
        assert value is None or -1e-9 <= value <= 1 + 1e-9


@given(rows, st.randoms())
def test_structure_does_not_depend_on_the_order_of_rows(rows, random):
    language = Language.of(*zip(*rows, strict=True))
    shuffled = language.take(random.sample(range(len(rows)), len(rows)))
    for function in (topographic_similarity, positional_disentanglement, purity):
        assert function(shuffled) == approx(function(language), abs=1e-9)


@pytest.mark.parametrize(
    ("meanings", "messages", "cause"),
    [([], [], "1 to 200,000 rows"), (["a"], [], "1 meanings but 0"), (["a"], ["x" * 300], "256")],
)
def test_an_impossible_language_is_refused(meanings, messages, cause):
    with pytest.raises(InputError, match=cause):
        Language.of(meanings, messages)
