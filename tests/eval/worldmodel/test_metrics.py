import math

import pytest
from arc3_fixtures import board
from hypothesis import given
from hypothesis import strategies as st

from rulegym.envs.arc3.perception import Change
from rulegym.eval.worldmodel.metrics import (
    change_f1,
    literal_bits,
    number_bits,
    part_means,
    pixel_f1,
)

BEFORE = board((1, 0, 0, 2, 2), (2, 20, 20, 2, 2))
TRUTH = board((1, 4, 0, 2, 2), (2, 20, 24, 2, 2))


def test_a_hit_needs_the_right_entity_axis_and_value():
    one_of_two = board((1, 4, 0, 2, 2), (2, 20, 20, 2, 2))
    one_wrong = board((1, 4, 0, 2, 2), (2, 20, 23, 2, 2))
    scores = [change_f1(BEFORE, TRUTH, guess) for guess in (TRUTH, one_of_two, one_wrong, BEFORE)]
    assert scores == pytest.approx([1, 2 / 3, 1 / 2, 0])


def test_a_pixel_hit_needs_the_right_colour():
    wrong_colour = board((7, 4, 0, 2, 2), (2, 20, 24, 2, 2))
    assert pixel_f1(BEFORE, TRUTH, wrong_colour) == 2 * 12 / (16 + 16)


def test_a_still_frame_has_no_f1():
    assert change_f1(BEFORE, BEFORE, TRUTH) is pixel_f1(BEFORE, BEFORE, TRUTH) is None


@given(st.lists(st.none() | st.floats(0, 1)))
def test_the_last_quartile_holds_the_last_quarter_of_the_points_rounded_up(curve):
    points = [point for point in curve if point is not None]
    last = points[len(points) - math.ceil(len(points) / 4) :]
    assert part_means(curve)[3] == (pytest.approx(sum(last) / len(last)) if points else None)


def test_quartiles_run_from_first_to_last():
    assert part_means([0, 1, None, 2, 3, 5]) == [0, 1, 2, 4]


@given(st.integers(-5000, 5000))
def test_a_number_costs_what_the_code_says(value):
    assert number_bits(value) == 2 * math.floor(math.log2(abs(value) + 1)) + 2


def test_a_literal_change_pays_for_its_non_zero_numbers_and_bins():
    assert literal_bits(Change(0, "gone", ())) == 12
    assert literal_bits(Change(0, "move", (0, -5))) == 12 + 6
    assert literal_bits(Change(0, "recolor", (2, *[0] * 14, -2))) == 12 + 2 * (4 + 4)
    assert literal_bits(Change(0, "spawn", (3, 0, 1, 2, 2, *[0] * 15))) == 12 + 6 + 4 + 4 + (4 + 4)
