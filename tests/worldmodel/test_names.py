"""A world's names change how a theory reads, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest
import toy_worlds as toys
from hypothesis import given
from hypothesis import strategies as st

from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.grids import CLICK
from rulegym.worldmodel.language.labels import Labels

MINIGRID = (
    ["left", "right", "forward", "pickup", "drop", "toggle", "done"],
    ["object", "colour", "state"],
    [
        dict(enumerate(names.split()))
        for names in (
            "unseen empty wall floor door key ball box goal lava agent",
            "red green blue purple yellow grey",
            "open closed locked",
        )
    ],
)
AWKWARD = """wall Wall the a any in if unless key cell colour figure ahead here forwards is it up
faces as board layer block patch one thing moves state left # | : " \\ 3 -1 box(s) {} wall1"""
NAME = st.text(max_size=3) | st.sampled_from([*AWKWARD.split(), "key 3", "channel 1", "a b", " "])
NAMES = st.lists(NAME, max_size=11)
IN_LAYERS = """Each cell has 3 channels, which are layers.
Key 0 points up and key 1 undoes.
A (0, 1, 0) moves forwards if the action is key 2 and a (0, 0, 1) or a (0, 0, 2) is ahead.
Anything in channel 2 becomes a (0, 0, 2), unless anything of the same channel 2 is here.
A cell makes a (1, 0, 0) if anything in channel 1 behind sets out forwards."""
IN_CELLS = """Each cell has 3 channels, which describe one thing.
One thing faces up as a (2, 0, 0), left as a (2, 0, 1), \
down as nothing known and right as a (2, 1, 1).
A (2, 0, 0) or a (2, 0, 1) or a (2, 1, 1) turns left if anything with 1 in channel 0 is ahead.
Anything with 0 in channel 0 in the backdrop is changed to 1 in channel 2 if the action is key 1.
Any patch is painted (1, 0, 0) if a (2, 0, 0) or a (2, 0, 1) or a (2, 1, 1) is here, \
unless anything with 2 in channel 1 is ahead."""


def assert_comes_back(theory):
    read = Theory.parse(str(theory))
    assert (read, read.labels) == (theory, theory.labels), str(theory)


@pytest.mark.parametrize(
    ("reading", "names", "numbered", "named"),
    [
        (
            "describe one thing",
            MINIGRID,
            "anything with 4 in channel 0",
            "a door cell",
        ),
        ("describe one thing", MINIGRID, "a (4, 1, 2)", "a (door, green, locked)"),
        ("describe one thing", MINIGRID, "a (1, 0, 0)", "an (empty)"),
        ("are layers", ([], ["paddle", "ball"]), "a (0, 1, 0)", "a ball"),
        ("are layers", ([], ["ink", "paper"], [{2: "red"}] * 2), "a (0, 2, 0)", 'a "red paper"'),
        ("are layers", ([], [], [{}, {1: "crate"}]), "a (0, 1, 0)", "a crate"),
        ("are layers", ([], ["ground", "goods"]), "anything in channel 1", "anything in goods"),
    ],
)
def test_each_kind_of_world_reads_in_its_own_words(reading, names, numbered, named):
    text = f"Each cell has 3 channels, which {reading}.\nThe board wins if {numbered} is somewhere."
    model = SymbolicWorldModel(Theory.parse(text))
    model.name(*names)
    assert f"The board wins if {named} is somewhere." in str(model.theory)
    assert_comes_back(model.theory)


def test_a_thing_that_turns_goes_by_its_name():
    looks = [f"a (10, 0, {state})" for state in range(4)]
    facings = "One thing faces up as {}, left as {}, down as {} and right as {}.".format(*looks)
    text = f"Each cell has 3 channels, which describe one thing.\n{facings}\n"
    model = SymbolicWorldModel(Theory.parse(f"{text}{' or '.join(looks)} turns left."))
    model.name(*MINIGRID)
    assert "The agent turns left." in str(model.theory)
    assert_comes_back(model.theory)


@given(st.sampled_from([IN_LAYERS, IN_CELLS]), NAMES, NAMES, st.lists(NAMES, max_size=3))
def test_any_names_are_read_back(text, actions, channels, values):
    labels = Labels().extended(actions, channels, [dict(enumerate(names)) for names in values])
    assert_comes_back(replace(Theory.parse(text), labels=labels))


def test_an_action_with_no_name_goes_by_its_number():
    palette = Theory(labels=Labels().extended(*MINIGRID)).palette
    assert [*map(palette.action, (2, 9, CLICK))] == ["forward", "key 9", "a click"]


def test_naming_changes_no_prediction_and_is_no_revision():
    plain, trials = toys.live(toys.Unlocking(), 60)
    model = SymbolicWorldModel()
    model.name(MINIGRID[0])
    model, named_trials = toys.live(toys.Unlocking(), 60, model)
    before = model.theory
    model.name(*MINIGRID)
    assert (named_trials, model.theory) == (trials, plain.theory)
    assert model.theory == before and str(model.theory) != str(before)
    x, y = np.argwhere(model.predict(0)[..., 0] == 10)[0].tolist()
    assert model.about(y, x).labels == model.theory.labels


def test_names_are_only_ever_added():
    model = SymbolicWorldModel(Theory(names=("floor",)))
    model.name(["", "go"], values=[{0: "void", 1: "wall"}])
    model.name(["stay", "run", "x" * 500], values=[{1: "rock", np.int32(2): "egg"}])
    theory, palette = model.theory, model.theory.palette
    assert [*map(palette.action, range(3))] == ["stay", "go", "x" * 100]
    assert [*map(palette.cell, range(4))] == ["floor", "wall", "egg", "value 3"]
    model.name(["stay"], values=[{2: "egg"}])
    assert model.theory is theory


def test_thousands_of_names_and_cells_fit_in_a_file():
    cells = tuple((-(2**31) + n,) * 3 for n in range(2600))
    labels = Labels().extended(
        [f"go {n}" for n in range(70)], [], [{c[0]: "x" * 90 for c in cells}]
    )
    assert_comes_back(Theory(channels=3, labels=labels))


@pytest.mark.parametrize(
    ("names", "error"),
    [
        ({"actions": "left"}, TypeError),
        ({"channels": [1]}, TypeError),
        ({"values": {0: "wall"}}, TypeError),
        ({"values": [{2**31: "wall"}]}, ValueError),
    ],
)
def test_names_of_the_wrong_form_are_refused(names, error):
    with pytest.raises(error):
        SymbolicWorldModel().name(**names)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('In channel 2, 0 is "shut".', "0 is given a second name"),
        ('The actions from 0 up are called "go".', "the actions have been named already"),
        ("Anything with object dor vanishes.", "Did you mean 'door'"),
    ],
)
def test_a_mistake_about_a_name_gets_its_line_and_its_cause(line, cause):
    text = str(Theory(channels=3, labels=Labels().extended(*MINIGRID)))
    with pytest.raises(ValueError, match=f"line {len(text.splitlines()) + 1}: .*{cause}"):
        Theory.parse(f"{text}\n{line}")
