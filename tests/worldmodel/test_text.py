"""Theories as people type them, and as the model writes them."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_worlds import Budget, Looks, Pushing, Rings, live

from rulegym.worldmodel import SymbolicWorldModel, Theory

BY_HAND = """\
Key 1 points up, key 2 points down, key 3 points left and key 4 points right.
Anything blue moves forwards if the key points forwards, unless anything red is ahead.
Anything blue becomes figure 1 if it is clicked.

Figure 1 is drawn in yellow and blue.
  | 1 .
  | 2 2
A blue 2×2 block is a sprite.
The yellow bar, 64 pixels long and 1 thick, 63 from the top and 0 from the right, turns slate \
in 75 actions, counting arrows and clicks that are not inert, rounded down, and then refills.
  On level 2 it lasts 50 actions, counting all actions that change the board, in blocks of 2 pixels.
  A click on black or red is inert.
  Key 5 is inert.
"""


@pytest.mark.parametrize("world", [Budget, Looks, Pushing, Rings])
def test_a_learned_theory_is_read_back_and_predicts_alike(world):
    theory = live(world(), 40)[0].theory
    read = Theory.parse(str(theory))
    assert read == theory
    learned, again = (live(world(), 40, SymbolicWorldModel(t).frozen())[1] for t in (theory, read))
    assert again == learned


def test_laws_that_are_written_by_hand_work():
    frame = np.zeros((40, 40), int)
    frame[4:6, 4:6], frame[4:6, 2:4], frame[9, 9:12] = 9, 8, 1
    model = SymbolicWorldModel(Theory.parse(BY_HAND))
    model.reset(frame)
    assert np.array_equal(model.predict(3), frame)
    assert (model.predict(4)[4:6, 4:8] == [0, 0, 9, 9]).all()
    assert model.predict((6, 4, 4))[4:6, 4:6].tolist() == [[11, 0], [9, 9]]
    assert model.laws_at(4, 4) == model.theory.to_dict()["laws"]
    assert model.laws_at(20, 20) == []


@pytest.mark.parametrize(
    "retype",
    [
        str.upper,
        lambda text: text.replace("×", " x ").replace(" ", " \t"),
        lambda text: "\ufeff# Mine: a test\n" + text.replace("\n", "  # so: it goes\r\n"),
        lambda text: text.replace("ahead.", "ahead").replace(", unless", " unless"),
        lambda text: text.replace("\n", "\r"),
    ],
)
def test_another_way_of_typing_means_the_same(retype):
    assert Theory.parse(retype(BY_HAND)) == Theory.parse(BY_HAND)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("moves", "mvoes", "line 2: expected .*an effect .* Did you mean 'moves'"),
        ("anything red", "anything rde", "line 2: expected .* Did you mean 'red'"),
        ("2×2 block", "2×300 block", "line 8: 300 is not from 1 to 256"),
        ("becomes figure 1", "becomes figure 2", "line 3: figure 2 is not drawn"),
        ("key 4", "key 3", "line 1: key 3 is given a second role"),
        ("| 2 2", "| 2 2 2", "line 5: a figure has rows of one length"),
        ("| 2 2", "| 2 z", "line 5: its rows hold 'z'"),
        ("Figure 1 is drawn", "Figure 1 drawn", "line 6: this row of a drawing follows no figure"),
        ("\n\n", "\nOn level 2 it lasts 9 actions, counting arrows\n", "line 4: .* of a bar"),
        ("\n\n", "\nRuleGym theory, version 9\n", "line 4: its version is 9"),
        ("turns slate", "turns value 300", "line 9: only a plain grid of numbers below 256"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_gets_its_line_and_its_cause(old, new, cause):
    assert old in BY_HAND
    with pytest.raises(ValueError, match=cause):
        Theory.parse(BY_HAND.replace(old, new))


@pytest.mark.parametrize(
    "text",
    [
        *(f"The board earns{n}." for n in (" - 0.1", "-0.1", "- 1", " --1", " 0.1-", " 1 -")),
        *(f"The board earns {n}." for n in ("− 0.1", "—1", "1e-3", "1,5", "(1)", "0.0000001")),
        "Anything red jumps shifted by (1, - 2).",
        "Anything value - 1 vanishes.",
    ],
)
def test_a_number_that_could_be_misread_is_refused(text):
    with pytest.raises(ValueError, match="line 1: "):
        Theory.parse(text)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("The board earns −.1.", "The board earns -0.1."),
        ("- Key-1 points up.", "Key 1 points up."),
        ("A red-2×2 block is a sprite.", "A red 2×2 block is a sprite."),
    ],
)
def test_a_dash_that_is_clear_is_still_read(typed, meant):
    assert Theory.parse(typed) == Theory.parse(meant)


@given(
    st.integers(0, BY_HAND.count(" ")),
    st.sampled_from(["", "0", "-1", "9" * 30, "red", "(", ":", '"', "|", "a"]),
)
def test_a_damaged_text_is_read_or_refused_with_its_line(place, intruder):
    words = BY_HAND.split(" ")
    words[place] = intruder
    try:
        theory = Theory.parse(" ".join(words))
    except ValueError as error:
        assert re.match(r"line \d+: \S", str(error))
    else:
        assert Theory.parse(str(theory)) == theory
