import re
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_laws import gauge, law_with
from toy_worlds import Budget, Looks, Pushing, Rings, live

from rulegym.worldmodel import Controls, Law, SymbolicWorldModel, Theory
from rulegym.worldmodel.grids import VALUES, set_of
from rulegym.worldmodel.language import effects, relations, step_terms, terms, vectors
from rulegym.worldmodel.language.conditions import HAS, IS, LACKS, Condition, flag
from rulegym.worldmodel.language.expressions import PRIMITIVES
from rulegym.worldmodel.perception.sprites import Sprite

WORDS = list(PRIMITIVES.values())
NAMES = st.none() | st.lists(
    st.text(max_size=4) | st.sampled_from(["wall", "Wall", "player", "and", "the", "a b", "#:"])
).map(tuple)
BY_HAND = """\
Key 1 points up, key 2 points down, key 3 points left and key 4 points right.
When an arrow is pressed, the blue 2×2 block moves 2 pixels along the arrow, unless the colours \
met in moving so include red.
The blue 2×2 block becomes the hero, shifted 0 pixels, if it is clicked. [held 3, failed 1]

The hero: drawn in pixels, with y for yellow and b for blue.
  | y .
  | b b
"""


def records(theory):
    return [(law.held, law.failed, law.confidence) for law in theory.laws]


def assert_comes_back(theory):
    read = Theory.parse(str(theory))
    for got, law in zip(read.laws, theory.laws, strict=True):
        assert Theory((got,)) == Theory((law,))
    assert (read, records(read)) == (theory, records(theory))


def test_a_law_reads_as_a_sentence():
    block, step = Sprite.of(np.full((3, 3), 9)), vectors.arrow(vectors.cells(1))
    conditions = (
        Condition(terms.colours(), IS, set_of([9])),
        Condition(terms.look(), IS, block),
        flag(step_terms.arrow_key()),
        Condition(terms.along(step), LACKS, set_of([4, -1])),
        Condition(relations.of(relations.the_neighbour(1, 0), terms.colours()), HAS, set_of([8])),
    )
    law = Law(conditions, effects.move(step), 12, 1, 0.9, block)
    assert str(law) == (
        "When an arrow is pressed, the blue 3×3 block moves 1 cell along the arrow if the "
        "right-hand neighbour's colours include red, unless the colours crossed in moving so "
        "include charcoal or the edge. [held 12, failed 1, confidence 0.90]"
    )
    assert "the value-9 3×3 block" in str(Theory((law,), names=()))
    assert "include value 4 or the edge" in str(Theory((law,), names=()))
    assert "the box 3×3 block" in str(Theory((law,), names=(*"abcdefghi", "box")))


@pytest.mark.parametrize("seed", range(2))
def test_laws_of_every_primitive_are_read_back(seed):
    random = Random(seed)
    assert_comes_back(Theory(tuple(law_with(random, word) for word in WORDS)))


@settings(max_examples=20)
@given(st.integers(), NAMES)
def test_gauges_keys_and_any_names_are_read_back(seed, names):
    random = Random(seed)
    laws = tuple(law_with(random, word) for word in random.sample(WORDS, 3))
    controls = Controls(((0, (1, 0)), (255, (0, -1))), (9, 6))
    assert_comes_back(Theory(laws, (gauge(random), gauge(random)), controls, names))


@pytest.mark.parametrize("world", [Budget, Looks, Pushing, Rings])
def test_a_learned_theory_is_read_back_and_predicts_alike(world):
    theory = live(world(), 40)[0].theory
    assert_comes_back(theory)
    models = (SymbolicWorldModel(each).frozen() for each in (theory, Theory.parse(str(theory))))
    learned, read = (live(world(), 40, model)[1] for model in models)
    assert read == learned
    assert not re.search(r"\d{5}", str(theory))


def test_whatever_can_be_read_can_be_run():
    random, controls = Random(0), Theory.parse(BY_HAND).controls
    for word in WORDS:
        law = law_with(random, word)
        laws = Law(law.conditions, law.effect), Law((), law.effect)
        theory = Theory(laws, (gauge(random),), controls)
        frames = Budget().frame(), Rings().frame()
        if count := max(law.channels(), default=-1) + 1:
            theory = replace(theory, cells=tuple((n,) * count for n in range(VALUES)))
            frames = (frame[:16, :16, None].repeat(count, axis=2) for frame in frames)
        model = SymbolicWorldModel(theory)
        for frame in frames:
            model.reset(frame)
            for action in ((4, 0, 0), (6, 14, 14)):
                assert model.predict(action).shape == frame.shape


def test_laws_that_are_written_by_hand_work():
    frame = np.zeros((12, 12), int)
    frame[4:6, 4:6], frame[4:6, 2:4] = 9, 8
    model = SymbolicWorldModel(Theory.parse(BY_HAND), cells=False)
    model.reset(frame)
    assert np.array_equal(model.predict(3), frame)
    assert (model.predict(4)[4:6, 4:8] == [0, 0, 9, 9]).all()
    assert model.predict((6, 4, 4))[4:6, 4:6].tolist() == [[11, 0], [9, 9]]
    assert records(model.theory) == [(0, 0, 0.5), (3, 1, 0.67)]
    assert model.laws_at(4, 4) == model.theory.to_dict()["laws"]
    assert model.laws_at(2, 4) == []


@pytest.mark.parametrize(
    "retype",
    [
        str.upper,
        lambda text: text.replace("×", " x ").replace(" ", " \t"),
        lambda text: "\ufeff# Mine: a test\n" + text.replace("\n", "  # so: it goes\r\n"),
        lambda text: text.replace("red.", "red").replace("colours", "colors").replace("y .", "y."),
        lambda text: text.replace(", unless", " if").replace("include", "lack"),
        lambda text: text.replace("moving so", "moving (2 pixels along the arrow)"),
    ],
)
def test_another_way_of_typing_means_the_same(retype):
    assert Theory.parse(retype(BY_HAND)) == Theory.parse(BY_HAND)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("moves", "mvoes", "line 2: expected an effect .* Did you mean 'moves'"),
        ("include red", "include rde", "line 2: expected .*a colour.* Did you mean 'red'"),
        ("include red", "include 4", "line 2: expected .*a colour.* found '4'"),
        ("include red", "include red and blue", "line 2: .*'or'.* found 'and'"),
        ("include red", "include value 4096", "line 2: 4096 is not from 0 to 4095"),
        ("2 pixels along", "999 pixels along", "line 2: 999 is not from -256 to 256"),
        ("2×2 block moves", "2×200 block moves", "line 2: 200 is not from 1 to 128"),
        ("along the arrow,", "right" + ", times 2" * 32 + ",", "line 2: .* at most 32 terms"),
        ("moves 2", "moves " + "(" * 5000, "line 2: .* nested too deeply"),
        ("moves 2 pixels along the arrow", "vanishes", "line 2: 'so' stands for"),
        ("becomes the hero", "becomes the heor", "line 3: expected a picture.* mean 'hero'"),
        ("failed 1", "confidence 7", "line 3: a confidence is from 0 to 1"),
        ("key 4", "key 3", "line 1: key 3 is given a second role"),
        ("| b b", "| b b b", "line 5: row 2 of this picture is 3 wide, not 2"),
        ("| b b", "| b z", "line 5: row 2 of this picture has 'z'"),
        ("b for blue", "y for blue", "line 5: the same symbol stands for two colours"),
        ("The hero:", "The hero", "line 6: this row of a drawing follows no picture's name"),
        ("\n\n", "\nOn level 2 it lasts 9 actions, counting arrows\n", "line 4: no bar has been"),
        ("\n\n", "\nRuleGym theory, version 5\n", "line 4: the text is of version 5"),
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
        *(f"The step earns{n}." for n in (" - 0.1", "-0.1", "- 1", " --1", " 0.1-", " 1 -")),
        *(f"The step earns {n}." for n in ("− 0.1", "—1", "1e-3", "1,5", "(1)", "0.0000001")),
        "Anything moves (1, - 2) cells.",
        "Anything moves - 1 cell along the arrow.",
        "Anything vanishes if its width is above-3.",
        "Anything vanishes. [held - 3]",
        "Anything vanishes. [confidence - 0.5]",
        "The values from 0 up stand for 1 and - 2.",
        "Anything value - 1 vanishes.",
    ],
)
def test_a_number_that_could_be_misread_is_refused(text):
    with pytest.raises(ValueError, match="line 1: "):
        Theory.parse(text)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("The step earns −.1.", "The step earns -0.1."),
        ("- Key-1 points up.", "Key 1 points up."),
        (
            "The red-2×2-pixel block moves 2-cells right.",
            "The red 2×2 pixel block moves (2, 0) cells",
        ),
    ],
)
def test_a_dash_that_is_clear_is_still_read(typed, meant):
    assert Theory.parse(typed) == Theory.parse(meant)


@given(st.integers(), st.sampled_from(["", "0", "-1", "9" * 30, "red", "(", ":", '"', "|", "so"]))
def test_a_damaged_text_is_read_or_refused_with_its_line(seed, intruder):
    random = Random(seed)
    words = str(Theory((law_with(random, random.choice(WORDS)),), (gauge(random),))).split(" ")
    words[random.randrange(len(words))] = intruder
    try:
        theory = Theory.parse(" ".join(words))
    except ValueError as error:
        assert re.match(r"line \d+: \S", str(error))
    else:
        assert_comes_back(theory)
