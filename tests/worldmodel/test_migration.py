"""Theories of versions 1 to 4. Their sample files are never written again."""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest
from version_1_life import maze

from rulegym.worldmodel.migration import KeptLinesWarning
from rulegym.worldmodel.modelling.model import SymbolicWorldModel
from rulegym.worldmodel.theories.theory import Theory

SAMPLES = {int(path.stem[-1]): path for path in Path(__file__).parent.glob("theory_version_*")}
KEYS = "RuleGym theory, version 4\nKey 1 points up, key 3 points left and key 4 points right.\n"
WALKS = "When an arrow is pressed, the blue 1×1 block moves 1 cell along the arrow"


def opened(version):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", KeptLinesWarning)
        return Theory.load(SAMPLES[version])


@pytest.mark.parametrize("name", ["again.txt", "again.json"])
@pytest.mark.parametrize("version", range(1, 5))
def test_a_migrated_theory_survives_saving_again(tmp_path, version, name):
    theory = opened(version)
    theory.save(tmp_path / name)
    assert theory.laws and Theory.load(tmp_path / name) == theory


def test_a_version_1_file_still_walks_turns_and_spends_its_bar():
    with pytest.warns(KeptLinesWarning, match="5 of its lines"):
        theory = Theory.load(SAMPLES[1])
    data, kept = json.loads(SAMPLES[1].read_bytes()), [*map(json.loads, theory.kept)]
    laws, patches = data["painting"]["laws"], data["motion"]["patches"]
    assert kept[:2] == [{"painting law": laws[0]}, {"painting law": laws[2]}]
    assert kept[2:] == [{"motion patch": dict([each])} for each in patches.items()]
    model, right = SymbolicWorldModel(theory).frozen(), []
    for action, frame in maze():
        if action is None:
            model.reset(frame)
        else:
            right.append(np.array_equal(model.predict(action), frame))
            model.learn(action, frame)
    assert np.mean(right) > 0.8


def test_a_law_with_no_counterpart_is_kept_with_the_pictures_that_it_names():
    law = "The hero is outlined in white. [held 3, failed 0, confidence 0.80]"
    legend = ["The hero: drawn in cells, with b for blue and r for red.", "| b r"]
    unused = "The villain: drawn in cells, with r for red.\n| r ."
    with pytest.warns(KeptLinesWarning, match="The hero is outlined"):
        theory = Theory.parse("\n".join([law, *legend, unused]))
    assert (theory.laws, theory.kept) == ((), (law, *legend))


def test_every_doubtful_law_of_a_version_2_file_is_kept_word_for_word():
    lines = SAMPLES[2].read_text(encoding="utf-8").splitlines()
    doubtful = {line for line in lines if "too doubtful" in line}
    assert doubtful and doubtful <= {*opened(2).kept}


@pytest.mark.parametrize("version", [3, 4])
def test_a_world_with_channels_still_has_its_door_opened(version):
    theory = opened(version)
    model = SymbolicWorldModel(theory).frozen()
    wall, floor, agent, key, door = (2, 5, 0), (1, 0, 0), (10, 0, 1), (5, 4, 0), (4, 4, 2)
    model.reset(np.array([[wall] * 6, [wall, agent, key, door, floor, wall], [wall] * 6]))
    for action in 2, 3, 2, 5:
        model.learn(action, grid := model.predict(action))
    assert [*map(tuple, grid[1, 1:4].tolist())] == [floor, agent, (4, 4, 0)]
    assert not theory.kept


def test_a_theory_of_stacked_cells_becomes_one_of_layers():
    theory = Theory.parse(f"""{KEYS}
    In channel 1, 1 is "target".
    In channel 2, 1 is "player", 2 is "wall" and 3 is "crate".
    The values from 0 up stand for (1, 0, 0), (1, 1, 0), (1, 0, 1), (1, 0, 2) and (1, 0, 3).
    The floor is (1, 0, 0).
    When an arrow is pressed, the (player) tile moves 1 cell along the arrow, unless the value \
met in moving so is a wall or the value met in moving so, times 2 is a wall.
    Anything (such as the (crate) tile) moves as it is pushed if it is a crate.
    """)
    grid = np.ones((1, 6, 3), int)
    grid[0, :, 1:] = np.transpose([[0, 1, 1, 0, 0, 0], [1, 3, 0, 0, 2, 0]])
    model = SymbolicWorldModel(theory).frozen()
    model.reset(grid)
    for _ in range(3):
        model.learn(4, grid := model.predict(4))
    assert grid[0, :, 1:].T.tolist() == [[0, 1, 1, 0, 0, 0], [0, 0, 1, 3, 2, 0]]
    assert theory.is_layered and Theory.parse(str(theory)) == theory


def test_older_json_holds_the_same_lines_as_older_text():
    lines = SAMPLES[4].read_text(encoding="utf-8").splitlines()[1:]
    data = {"format": "rulegym.theory", "version": 4, "names": lines[:7], "laws": lines[7:]}
    assert Theory.from_dict(data) == opened(4)
    assert Theory.from_dict(data).palette.action(2) == "forward"


@pytest.mark.parametrize(
    ("laws", "action", "after"),
    [
        (f"{WALKS}.", 3, [9, 0, 0, 14, 0]),
        (f"{WALKS}, unless the colours crossed in moving so include red.", 3, [8, 9, 0, 14, 0]),
        (f"{WALKS} if the colours met in moving so are white.", 3, [8, 9, 0, 14, 0]),
        (
            f"{WALKS} if the colours met in moving so are all among red and green.",
            3,
            [9, 0, 0, 14, 0],
        ),
        (f"{WALKS}, times -1 across and 1 down.", 3, [8, 0, 9, 14, 0]),
        (f"{WALKS}.\nThe blue 1×1 block leaves a trail of grey.", 4, [8, 2, 9, 14, 0]),
        (
            f"{WALKS}.\nWhen the action is key 5, the player moves 3 cells right.",
            5,
            [8, 0, 0, 14, 9],
        ),
        ("When the action is key 1 or key 5, anything green turns red.", 5, [8, 9, 0, 8, 0]),
        ("Anything green turns red, unless the action is key 1 or key 5.", 5, [8, 9, 0, 14, 0]),
        ("Anything changes colour from red to green and from green to red.", 5, [14, 9, 0, 8, 0]),
        ("Anything green shrinks 1 pixel left, leaving grey.", 5, [8, 9, 0, 2, 0]),
        ("Anything turns grey if it is clicked.", (6, 3, 0), [8, 9, 0, 2, 0]),
        ("The board draws the grey 2×1 block, shifted 2 cells right.", 5, [8, 9, 2, 2, 0]),
    ],
)
def test_a_law_keeps_its_meaning(laws, action, after):
    theory = Theory.parse(KEYS + laws)
    model = SymbolicWorldModel(theory)
    model.reset([[8, 9, 0, 14, 0]])
    assert (model.predict(action).tolist(), theory.kept) == ([after], ())


def test_a_mistake_in_todays_language_is_not_taken_for_an_older_theory():
    with pytest.raises(ValueError, match="Did you mean 'vanishes'"):
        Theory.parse("Anything red vanishs.")
    with pytest.raises(ValueError, match="line 2"):
        Theory.parse("Anything red moves forwards.\nWhen it is clicked, anything red vanishes.")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"transforms": [["vanish"]]', '"transforms": 4', "not laid out"),
        ('"budget": 75', '"budget": 0', "whole number"),
        ('"gauges"', '"gauge"', "'gauges' is missing"),
    ],
)
def test_a_broken_version_1_file_is_refused_with_the_cause(tmp_path, old, new, cause):
    text = json.dumps(json.loads(SAMPLES[1].read_bytes()))
    assert old in text
    (tmp_path / "broken.json").write_text(text.replace(old, new))
    with pytest.raises(ValueError, match=f"broken.json.*{cause}"):
        Theory.load(tmp_path / "broken.json")
