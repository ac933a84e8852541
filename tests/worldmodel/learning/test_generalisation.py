from hypothesis import given
from hypothesis import strategies as st

from rulegym.worldmodel.language import transforms
from rulegym.worldmodel.language import vectors as v
from rulegym.worldmodel.learning.generalisation import anti_unify

colour_sets = st.sets(st.integers(0, 15), min_size=1)


def sliding(colours, step=1):
    return transforms.move(v.slide(v.arrow(step), v.colour_set(colours)))


@given(colour_sets, colour_sets)
def test_clashing_sets_are_lifted_into_their_union(a, b):
    assert anti_unify(sliding(a), sliding(b)) == sliding(a | b)


def test_other_clashes_have_no_common_form():
    assert anti_unify(sliding({1}), sliding({1}, step=2)) is None
    assert anti_unify(sliding({1}), transforms.move(v.by(1, 0))) is None
