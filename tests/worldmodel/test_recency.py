"""Dictionaries that keep their latest entries."""

from hypothesis import given
from hypothesis import strategies as st

from rulegym.worldmodel.recency import remember


@given(st.lists(st.integers(0, 6)), st.integers(1, 4))
def test_the_most_recently_used_keys_stay_with_their_latest_values(keys, most):
    entries = {}
    for time, key in enumerate(keys):
        assert remember(entries, key, time, most) == time
    last_used = {key: time for time, key in enumerate(keys)}
    assert [*entries.items()] == sorted(last_used.items(), key=lambda entry: entry[1])[-most:]


def test_a_spare_entry_goes_before_an_older_one():
    entries = {"a": 1, "b": 0}
    remember(entries, "c", 1, 2, is_spare=lambda value: value == 0)
    assert [*entries] == ["a", "c"]
    remember(entries, "d", 1, 2, is_spare=lambda value: value == 0)
    assert [*entries] == ["c", "d"]
