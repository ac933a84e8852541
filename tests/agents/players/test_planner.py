from hypothesis import given
from hypothesis import strategies as st

from rulegym.agents.players.planner import MOST_EFFORT, Purse


@given(st.lists(st.integers(0, 10), min_size=1, max_size=300), st.floats(0, 100))
def test_searches_spend_little_more_than_their_purse_is_given(failures, income):
    purse = Purse(10_000, income)
    for count in failures:
        purse.balance += purse.income - purse.effort(count)
    assert purse.balance > -MOST_EFFORT / 2


def test_a_search_that_has_failed_waits_until_it_can_go_deeper():
    assert Purse(1_000, 0).effort(3) == 0
    assert Purse(50_000, 0).effort(3) == 8 * Purse(50_000, 0).effort(0)
