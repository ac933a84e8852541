"""Theories and templates as text."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.boards.board import PLACES
from rulegym.worldmodel.language.counts import BEGINNING, EACH_STEP, Count, Event
from rulegym.worldmodel.language.labels import Labels
from rulegym.worldmodel.language.laws import Chance, Condition, Effect, Law
from rulegym.worldmodel.language.pictures import Picture
from rulegym.worldmodel.language.words import (
    MINE,
    Aspect,
    Attribute,
    Comparison,
    Fact,
    Happening,
    LookSource,
    Site,
    Verb,
    View,
)

COLOURS, NEAR = st.integers(0, 20), st.integers(-2, 3)
TESTS = st.one_of(
    st.just((Attribute.ANY, frozenset([0]))),
    st.tuples(
        st.sampled_from([Attribute.COLOUR, Attribute.MARK]),
        st.frozensets(COLOURS | st.just(MINE), min_size=1, max_size=1),
    ),
    st.tuples(
        st.just(Attribute.KIND), st.frozensets(COLOURS.map(Picture.dot), min_size=1, max_size=3)
    ),
    st.tuples(
        st.sampled_from([Attribute.ROW, Attribute.FACING, Attribute.HOME]),
        st.frozensets(st.integers(0, 3), min_size=1, max_size=1),
    ),
    st.tuples(st.sampled_from([Attribute.ROW, Attribute.COLUMN]), st.frozensets(NEAR, min_size=1)),
    st.tuples(
        st.just(Attribute.HOME),
        st.frozensets(st.builds(lambda y, x: PLACES * y + x, NEAR, NEAR), min_size=1),
    ),
)
CONDITIONS = st.builds(
    lambda view, aspect, test, denied: Condition(view, aspect, *test, denied),
    st.sampled_from([view for view in View if view >= View.HERE]),
    st.sampled_from([aspect for aspect in Aspect if aspect != Aspect.BARE]),
    TESTS,
    st.booleans(),
)
OFFSETS = st.tuples(st.integers(-9, 9), st.integers(-9, 9))
SITES = st.sampled_from([site for site in Site if site != Site.THING])
EFFECTS = st.one_of(
    st.builds(
        lambda *given: Effect(*given),
        st.sampled_from([Verb.MOVE, Verb.PASS, Verb.WIN, Verb.LOSE]),
        st.just(1),
    ),
    st.builds(
        Effect,
        st.just(Verb.BECOME),
        st.just(1),
        st.just(LookSource.OWN),
        st.none(),
        SITES,
        OFFSETS,
        st.none(),
    ),
    st.builds(
        lambda *given: Effect(Verb.PUT, 0, LookSource.TINTED, given), st.integers(0, 1), COLOURS
    ),
    st.builds(
        lambda table: Effect(Verb.PUT, 0, LookSource.RECOLOURED, tuple(sorted(table.items()))),
        st.dictionaries(COLOURS, COLOURS, min_size=1, max_size=3),
    ),
    st.builds(
        lambda *given: Effect(Verb.PAY, -1, argument=given), *[st.integers(-(10**9), 10**9)] * 2
    ),
)
NAMES = st.lists(
    st.text(max_size=6) | st.sampled_from(["a", "ahead", "if", "here", "crate", "forwards"]),
    max_size=5,
)


EVENTS = st.builds(Event, st.sampled_from([*Happening][Happening.KEY :]), COLOURS)
COUNTS = st.builds(
    lambda counted, since, test, denied: Condition(
        View.MOMENT, Aspect.IS, Fact.COUNT, frozenset([Count(counted, since, *test)]), denied
    ),
    EVENTS | st.just(EACH_STEP),
    EVENTS | st.just(BEGINNING),
    st.tuples(st.sampled_from([Comparison.EXACTLY, Comparison.AT_LEAST]), st.integers(0, 99))
    | st.tuples(st.sampled_from([Comparison.ODD, Comparison.AS_BEFORE])),
    st.booleans(),
)


@st.composite
def any_law(draw):
    law = Law(draw(EFFECTS), draw(st.frozensets(CONDITIONS | COUNTS, max_size=3)))
    is_single = st.booleans() if law.effect.stage == Verb.BECOME else st.just(False)
    chance = st.none() | st.builds(Chance, st.integers(1, 10**6), is_single)
    return law if law.reads_intentions else law._replace(chance=draw(chance))


@given(st.lists(any_law(), max_size=3), NAMES)
def test_any_law_is_read_back_whatever_its_world_calls_things(laws, names):
    theory = Theory((*laws,), labels=Labels().extended(names, (), [dict(enumerate(names))]))
    again = Theory.parse(str(theory))
    assert (again, again.labels) == (theory, theory.labels)


def test_a_typed_theory_runs():
    theory = Theory.parse("""
    The action key 4 points right.
    Figure 1 is a sprite.
    Anything blue moves forwards if the key points forwards, unless anything red is ahead.
    Figure 1 is drawn in blue and yellow.
      | 1 2
      | 1 .
    """)
    frame = np.zeros((40, 40), int)
    frame[4:6, 3], frame[4, 4], frame[4, 8] = 9, 11, 8
    model = SymbolicWorldModel(theory)
    model.reset(frame)
    state = model.state
    for _ in range(4):
        state = model.imagine(state, 4).state
    assert np.argwhere(state.grid == 11).tolist() == [[4, 6]]


@pytest.mark.parametrize(
    "place", ["in columns 0 to 2 or 6", "from (0, 0) to (2, 9) or (6, 0) to (6, 9)"]
)
def test_a_law_may_name_a_range_of_places(place):
    law = f"Anything red in the backdrop is painted blue if it is anything {place}."
    model = SymbolicWorldModel(Theory.parse(law))
    model.reset([[8, 0, 8, 0, 8, 0, 8]])
    assert model.predict(1).tolist() == [[9, 0, 9, 0, 8, 0, 9]]
    assert law in str(model.theory)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("A red block moves forwards if the key points forwads.", "Did you mean 'forwards'"),
        ("The board moves forwards.", "cannot move"),
        ("A thing vanishes.", "only a template"),
        ("Figure 3 vanishes.", "not drawn"),
        ("The board wins if anything in row 2 is somewhere.", "how it looks"),
        ("The board wins if anything in rows 5 to 2 is under the click.", "runs upwards"),
        ("Figure 1 is drawn in red.", "rows of one length"),
    ],
)
def test_a_mistake_is_placed_and_named(line, cause):
    with pytest.raises(ValueError, match=f"line 2: .*{cause}"):
        Theory.parse(f"# A comment\n{line}")


def test_a_template_decides_between_laws_that_fit_one_example(tmp_path):
    file = tmp_path / "mine.txt"
    file.write_text("\ufeffA thing vanishes if a thing is two steps ahead.\r\n", encoding="utf-8")
    first = np.zeros((1, 9, 2), int)
    first[0, [1, 6], 0], first[0, [2, 3], 1] = 1, (1, 2)
    after = first.copy()
    after[0, 1, 0] = 0
    texts = []
    for templates in file, None:
        model = SymbolicWorldModel(templates=templates)
        model.reset(first)
        model.learn(0, after)
        texts.append(str(model.theory))
    assert ["two steps ahead" in text for text in texts] == [True, False]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"A thing flies.", "line 1"), ("A thing".encode("utf-16"), "UTF-8"), (None, "No such file")],
)
def test_a_bad_file_of_templates_is_explained(tmp_path, content, cause):
    if content:
        (tmp_path / "mine.txt").write_bytes(content)
    with pytest.raises(ValueError, match=f"mine.txt.*{cause}"):
        SymbolicWorldModel(templates=tmp_path / "mine.txt")


@pytest.mark.parametrize("reading", ["is a layer", "describes one thing"])
def test_one_channel_is_spoken_of_in_the_singular(reading):
    theory = Theory.parse(line := f"Each cell has 1 channel, which {reading}.")
    assert theory.is_layered == ("layer" in reading)
    assert line in str(theory)
