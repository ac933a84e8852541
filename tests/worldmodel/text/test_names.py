"""A world's names change how a theory reads, and nothing else."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random

import made_laws
import numpy as np
import pytest
import toy_worlds as toys
from hypothesis import given, settings
from hypothesis import strategies as st

from rulegym.worldmodel import Controls, SymbolicWorldModel, Theory
from rulegym.worldmodel.core.language.labels import Labels
from rulegym.worldmodel.goals.facts import Fact, Form, traits_of
from rulegym.worldmodel.grids import CLICK
from rulegym.worldmodel.language import channels, facing, terms
from rulegym.worldmodel.language.expressions import PRIMITIVES

SAMPLES = Path(__file__).parents[1]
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
AWKWARD = """wall Wall player mover moving nothing missing key colour and or the its a any tile in
left # | : " \\ 3 -1 box(s) {} ı wall1 line cell floor clicked selection"""
NAME = st.text(max_size=3) | st.sampled_from([*AWKWARD.split(), "key 3", "channel 1", "a b", " "])
NAMES = st.lists(NAME, max_size=6)


def assert_comes_back(theory):
    read = Theory.parse(str(theory))
    assert (read, read.labels) == (theory, theory.labels), str(theory)


def named(text, *names):
    model = SymbolicWorldModel(Theory.parse(text))
    model.name(*names)
    assert_comes_back(model.theory)
    return model.theory


def test_a_version_4_file_is_version_3s_with_names():
    """The wording is the format, so the file is never regenerated."""
    theory = named((SAMPLES / "theory_version_3.txt").read_text() + "Key 3 picks up.", *MINIGRID)
    stored = Theory.load(SAMPLES / "theory_version_4.txt")
    assert (stored, stored.labels) == (theory, theory.labels)
    assert (SAMPLES / "theory_version_4.txt").read_text().endswith(f"{theory}\n")
    assert Theory.from_dict(theory.to_dict()).labels == theory.labels


PLANES = "(0, 0), (1, 0) and (1, 1)", ["player", "brick"], []
LAYERS = (
    "(1, 0, 0), (1, 1, 0) and (1, 1, 1)",
    ["layer 0", "layer 1", "layer 2"],
    [{0: "nothing", 1: name} for name in ("grass", "target", "crate")],
)
TEXT = (
    "(35, 0, 0), (83, 0, 0) and (83, 0, 1)",
    ["character", "colour", "background"],
    [{35: "#", 83: "S"}, *[{0: "plain", 1: "red"}] * 2],
)
DIGESTS = "7 and -2000000000", [], [{7: "wall", -2_000_000_000: "egg"}]


@pytest.mark.parametrize(
    ("world", "numbered", "clause"),
    [
        (PLANES, "channel 1 of the value ahead is 1", "the cell ahead is a brick"),
        (PLANES, "its channel 0 is 0", "it is without a player"),
        (PLANES, "its values include (0, 0) or (1, 1)", "include (nothing) or (player, brick)"),
        (PLANES, "its values are not (1, 0)", "it is not (player)"),
        (LAYERS, "the player's channel 2 is 1", "the player is a crate"),
        (LAYERS, "its channel 2 is 0", "it is nothing in layer 2"),
        (LAYERS, "its values include (1, 0, 0) or (1, 1, 1)", "(grass) or (target, crate)"),
        (TEXT, "its channel 0 is 35", 'it is "#"'),
        (TEXT, "its channel 0 is nothing", "it is out of range in character"),
        (TEXT, "its channel 2 is 1 or 9", "it is red or 9 in background"),
        (TEXT, "the value ahead is (83, 0, 1)", 'the cell ahead is ("S", red in background)'),
        (TEXT, "the value ahead is (83, 0, 0)", 'the cell ahead is ("S")'),
        (DIGESTS, "the value ahead is value -2000000000", "the cell ahead is an egg"),
        (DIGESTS, "its values are value 7", "Any wall vanishes"),
        (DIGESTS, "its look is that of the value-7 1×1 block", "that of the wall tile"),
    ],
)
def test_each_kind_of_world_reads_in_its_own_words(world, numbered, clause):
    cells, *names = world
    text = f"The values from 0 up stand for {cells}.\nAnything vanishes if {numbered}"
    assert clause in str(named(text, [], *names))
    assert clause in str(named(text.replace(" if ", " if it is moving and "), [], *names))


def test_goals_and_keys_go_by_the_names():
    palette = Theory.load(SAMPLES / "theory_version_4.txt").palette
    ball, blue, _ = traits_of((6, 2, 0))
    facts = Fact(Form.PRESS_AT, ball, 3), Fact(Form.GONE, blue), Fact(Form.ENTER, 4)
    assert [fact.text(palette) for fact in facts] == [
        "press pickup facing a ball",
        "leave no thing that is blue",
        "walk into (door, locked)",
    ]
    assert [*map(palette.action, (2, 9, CLICK))] == ["forward", "key 9", "a click"]


@settings(max_examples=30)
@given(st.integers(), st.sampled_from([0, 1, 2, 4]), NAMES, NAMES, st.lists(NAMES, max_size=3))
def test_any_names_are_read_back(seed, side, actions, channel_names, values):
    random, cells = Random(seed), tuple(product(range(side), repeat=4 if side == 2 else 2))
    cells = tuple(range(0, -16, -1)) if side == 1 else cells
    words = [channels.channel, channels.channel_of, channels.agrees, channels.rechannel]
    words += terms.colours, facing.colour_ahead, random.choice([*PRIMITIVES.values()])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(made_laws, "colour", lambda random: random.randrange(random.choice([4, 16])))
        patch.setattr(made_laws, "argument", within_16(made_laws.argument))
        laws = tuple(made_laws.law_with(random, word) for word in random.sample(words, 3))
    step = -1 if side == 1 else 1
    values = [{step * n: name for n, name in enumerate(names)} for names in values]
    labels = Labels().extended(actions, channel_names, values)
    controls = Controls(((0, (1, 0)),), (1,), (2,), ((1, (0, 1)),))
    assert_comes_back(Theory(laws, (), controls, (), cells=cells, floor=0, labels=labels))


def within_16(argument):
    def narrowed(random, taken, depth):
        if isinstance(taken, range) and 15 in taken:
            return random.randrange(random.choice([3, 16]))
        return argument(random, taken, depth)

    return narrowed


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
    assert [*map(palette.name, range(4))] == ["floor", "wall", "egg", "value 3"]
    model.name(["stay"], values=[{2: "egg"}])
    assert model.theory is theory


def test_thousands_of_names_and_cells_fit_in_a_file():
    cells = tuple((-(2**31) + n,) * 3 for n in range(2600))
    labels = Labels().extended(
        [f"go {n}" for n in range(70)], [], [{c[0]: "x" * 90 for c in cells}]
    )
    assert_comes_back(replace(Theory(names=(), cells=cells), labels=labels))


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
    ("old", "new", "cause"),
    [
        ("a wall or a key", "a wall or locked", "line 16: these names are of different channels"),
        ("it is a key", "it is a kye", "line 19: .* Did you mean 'key'"),
        ("it is a key", "it is 70 in object", "line 19: .* only for the numbers 0 to 60"),
        ('1 is "closed"', '0 is "closed"', "line 7: 0 is given a second name"),
        ("The channels from", "The actions from", "line 4: the actions have been named already"),
        ("values from 0", "values from 3", "line 8: the values go on from 0, not 3"),
    ],
)
def test_a_mistake_about_a_name_gets_its_line_and_its_cause(old, new, cause):
    with pytest.raises(ValueError, match=cause):
        Theory.parse((SAMPLES / "theory_version_4.txt").read_text().replace(old, new))
