"""Laws as values: their records, their places and their cost."""

import math

from hypothesis import given
from hypothesis import strategies as st

from rulegym.worldmodel import Law
from rulegym.worldmodel.language import effects
from rulegym.worldmodel.language.values import number_bits
from rulegym.worldmodel.table import pack, unpack


@given(st.lists(st.booleans(), max_size=40))
def test_a_law_counts_its_record_and_each_miss_lowers_its_confidence(record):
    first = law = Law((), effects.win())
    for right in record:
        before, law = law.confidence, law.tested(right)
        assert 0 <= law.confidence < 1
        assert law.confidence >= before if right else law.confidence < max(before, 0.02)
    assert (law.held, law.failed) == (record.count(True), record.count(False))
    assert law == first


def test_a_law_that_has_long_held_survives_one_miss_and_not_several():
    law = Law((), effects.win(), held=1000, confidence=0.99).tested(False)
    assert law.trusted
    assert not law.tested(False).tested(False).trusted


@given(st.integers(-300, 300), st.integers(-300, 300))
def test_places_pack_and_unpack(x, y):
    assert unpack(pack(x, y)) == (x, y)


@given(st.integers(-1000, 1000))
def test_numbers_cost_what_the_score_says(value):
    assert number_bits(value) == 2 * math.floor(math.log2(abs(value) + 1)) + 2
