import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from version_1_life import maze, paints

from rulegym.worldmodel import SymbolicWorldModel, Theory

FILE = Path(__file__).parent / "theory_version_1.json"
BOARD = np.zeros((64, 64), np.uint8)
BOARD[10:12, 10:13], BOARD[30:32, 30:32] = 9, 9
VANISH, BLUE = ["vanish"], [["colours"], "is", 1 << 9]


def with_law(*selector, actions=254, transforms=(VANISH,)):
    law = {"actions": actions, "focus": [], "selector": [*selector], "support": 2}
    return {
        "format": "rulegym.theory",
        "version": 1,
        "motion": {"laws": [], "patches": {}},
        "painting": {"laws": [law | {"transforms": [*transforms]}], "patches": {}},
        "gauges": [],
    }


def blue_left(data, board=BOARD):
    model = SymbolicWorldModel(Theory.from_dict(data))
    model.reset(board)
    return int((model.predict((5, 0, 0)) == 9).sum())


def test_a_version_1_file_still_predicts_its_life():
    model, wrong = SymbolicWorldModel(Theory.load(FILE)).frozen(), []
    for step, (action, frame) in enumerate([*maze(), *paints()]):
        if action is None:
            model.reset(frame)
        else:
            wrong += [] if np.array_equal(model.predict(action), frame) else [step]
            model.learn(action, frame)
    assert wrong == [1, 3, 49], "the three pushes of a crate, which were only memorised"


@pytest.mark.parametrize("name", ["again.txt", "again.json"])
def test_every_law_and_patch_survives_saving_again(tmp_path, name):
    data = json.loads(FILE.read_bytes())
    Theory.load(FILE).save(tmp_path / name)
    theory = Theory.load(tmp_path / name)
    assert theory == Theory.load(FILE)
    assert [law.held for law in theory.laws] == [35, 1, 2, 6]
    patches = [json.loads(each)["motion patch"] for each in theory.kept]
    assert patches == [dict([each]) for each in data["motion"]["patches"].items()]


@pytest.mark.parametrize(
    ("term", "fingerprint", "left"),
    [
        # As version 1 computed them for the wider block.
        (["look"], 228735, 4),
        (["shape"], 134211, 4),
        (["context", 2], 402538, 4),
        (["board"], zlib.crc32(BOARD.tobytes()) >> 1, 0),
        (["level"], zlib.crc32(BOARD.tobytes()) >> 1, 0),
    ],
)
def test_a_fingerprint_still_knows_its_picture(term, fingerprint, left):
    assert blue_left(with_law(BLUE, [term, "is", fingerprint])) == left
    assert blue_left(with_law(BLUE, [term, "is_not", fingerprint])) == 10 - left
    assert blue_left(with_law(BLUE, [term, "is", fingerprint + 1])) == 10


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (
            [["around"], "lacks", 1 << 16 | 4],
            "unless its surrounding colours include grey or the edge",
        ),
        ([["place"], "is", 3 * 256 - 2], "its place is (-2, 3)"),
        ([["last_action"], "is", 1 << 6], "the last action is a click"),
        ([["last_action"], "is", 1], "the last action is none"),
        ([["colours"], "is", 0], "The board vanishes"),
        ([["moving"], "is_not", 1], "unless it is moving"),
        (
            [["at", ["chase", ["the_pilot"], 3]], "has", 1],
            "3 pixels towards the player, the longer",
        ),
        (
            [["at", ["slide", ["by", 1, 0], ["also", 0, ["only", 5]]]], "has", 1],
            "over white or black",
        ),
        ([["idle_actions"], "has", 1 << 6], "the count of idle clicks is above 0"),
    ],
)
def test_a_condition_keeps_its_meaning(condition, words):
    assert words in str(Theory.from_dict(with_law(condition)).laws[0])


def test_every_word_that_version_1_learned_has_a_counterpart():
    pilot, step, red = ["the_pilot"], ["by", 1, 0], ["colour", 8]
    plain = """colours width height area x y place right bottom is_part has_moved moving velocity
        home_x home_y leaving_home just_changed clicked selected clicked_last around beneath shown
        shown_before action last_action last_change facing moving_colours board_colours bar_spent"""
    relations = ("same_as", "bearing", "distance", "in_line", "shares_colour")
    things = [["the_clicked"], ["the_selection"], ["the_picked"], ["the_twin", 1, 0]]
    ways = [["arrow", 4], ["stride"], ["onward", 4], ["momentum"], ["to_home"], ["to", 1, 2]]
    ways += [["to_click"], ["onto", pilot], ["times", step, 2], ["plus", step, step]]
    terms = [[name] for name in plain.split()] + [[name, pilot] for name in relations]
    terms += [["twins_towards", 0, 1], ["towards", 64, 0], ["clock_phase", 4], ["mode", 2]]
    terms += [["offset", pilot, 1], ["at", ["scaled", step, -1, 1]]]
    terms += [["of", thing, ["x"]] for thing in (*things, ["the_neighbour", 0, 0])]
    terms += [["along", way] for way in ways]
    effects = [VANISH, ["recolour", ["colour_of", pilot]], ["pass_under", 3], ["turn", 7, step]]
    effects += [["become", "9.", step], ["face", "9/8"], ["spawn", "9", step], ["trail", red]]
    effects += [["stain", "9", step, red], ["spread", step, 3]]
    data = with_law(*([term, "is", 1] for term in terms), transforms=effects)
    moves = with_law(transforms=[["move", step], ["rewind"]])["painting"]
    theory = Theory.from_dict(data | {"motion": moves})
    assert (len(theory.laws), theory.kept) == (12, ())
    assert Theory.parse(str(theory)) == theory


def test_each_transform_becomes_a_law():
    data = with_law(BLUE, actions=1 << 5 | 1 << 6, transforms=[VANISH, ["recolour", ["colour", 8]]])
    assert [str(law).partition(" if ")[0] for law in Theory.from_dict(data).laws] == [
        "When the action is a click or key 5, anything blue vanishes",
        "When the action is a click or key 5, anything blue turns red",
    ]


def test_a_law_with_no_counterpart_is_kept_as_it_was():
    data = with_law([["count", 3], "is", 0])
    theory = Theory.parse(str(Theory.from_dict(data)))
    assert not theory.laws
    assert [*map(json.loads, theory.kept)] == [{"painting law": data["painting"]["laws"][0]}]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('["arrow", 4]', '["teleport", 4]', "no word 'teleport'"),
        ('["arrow", 4]', '["colours"]', "misplaced"),
        ('["arrow", 4]', '["arrow"]', "wrong number of arguments"),
        ('["arrow", 4]', "4", "not laid out"),
        ('"budget": 75', '"budget": 0', "whole number"),
        ('"gauges"', '"gauge"', "'gauges' is missing"),
    ],
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(tmp_path, old, new, cause):
    text = json.dumps(json.loads(FILE.read_bytes()))
    assert old in text
    (tmp_path / "broken.json").write_text(text.replace(old, new))
    with pytest.raises(ValueError, match=f"broken.json.*{cause}"):
        Theory.load(tmp_path / "broken.json")
