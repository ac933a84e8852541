import json
from pathlib import Path

import numpy as np
import pytest
from toy_worlds import Budget, Pushing, accuracy, live

from rulegym.worldmodel import SymbolicWorldModel, Theory


@pytest.fixture(scope="module")
def learned():
    return live(Budget(), 60)[0].theory


@pytest.mark.parametrize("name", ["theory.json", "theory.txt"])
def test_a_saved_theory_comes_back_whole(learned, tmp_path, name):
    learned.save(tmp_path / name)
    theory = Theory.load(tmp_path / name)
    assert theory.laws and theory.gauges
    assert (theory, theory.bits, str(theory)) == (learned, learned.bits, str(learned))
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_loaded_theory_goes_on_learning(learned, tmp_path):
    learned.save(tmp_path / "theory.json")
    model = SymbolicWorldModel(Theory.load(tmp_path / "theory.json"))
    before = accuracy(live(Pushing(), 100, model.frozen())[1])
    live(Pushing(), 100, model)
    assert accuracy(live(Pushing(), 100, model.frozen())[1]) > before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_reads_the_same(learned, tmp_path, encoding):
    text = json.dumps(learned.to_dict(), indent=2).replace("\n", "\r\n")
    (tmp_path / "theory.json").write_bytes(text.encode(encoding))
    assert Theory.load(tmp_path / "theory.json") == learned


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"rulegym.theory"', '"other"', "format"),
        ('"version": 4', '"version": 5', "version is 5"),
        ("moves", "teleports", "line [0-9]+ of 'laws': expected .*an effect"),
        ('"gauges"', '"gauge"', "it has 'gauge'"),
        ('"kept": []', '"kept": [1]', "not a list of strings"),
        ('"laws": [', '"legend": [', "'laws' is missing"),
        ("]}", "", "Expecting"),
    ],
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(learned, tmp_path, old, new, cause):
    text = json.dumps(learned.to_dict())
    assert old in text
    (tmp_path / "broken.json").write_text(text.replace(old, new))
    with pytest.raises(ValueError, match=f"broken.json.*{cause}"):
        Theory.load(tmp_path / "broken.json")


def test_a_text_file_is_utf_8_with_or_without_a_mark(learned, tmp_path):
    path, text = tmp_path / "THEORY.TXT", str(learned).replace("\n", "\r\n")
    path.write_bytes(text.encode("utf-8-sig"))
    assert Theory.load(path) == learned
    path.write_bytes(text.encode("utf-16"))
    with pytest.raises(ValueError, match="Save it again as UTF-8"):
        Theory.load(path)


def test_an_empty_theory_opens_and_an_empty_file_does_not(tmp_path):
    Theory().save(tmp_path / "theory.txt")
    assert Theory.load(tmp_path / "theory.txt") == Theory()
    (tmp_path / "theory.txt").write_text("\n")
    with pytest.raises(ValueError, match="it is empty"):
        Theory.load(tmp_path / "theory.txt")


def test_a_file_above_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(64 * 2**20 + 1)
    with pytest.raises(ValueError, match="larger than 64 MiB"):
        Theory.load(tmp_path / "huge.txt")


def test_memorised_pixels_are_paid_for():
    model = SymbolicWorldModel()
    model.reset(np.zeros((64, 64), int))
    model.learn((5, 0, 0), np.random.default_rng(0).integers(1, 16, size=(64, 64)))
    assert model.theory.bits > 4 * 64 * 64


def test_a_version_2_file_with_every_word_of_its_day_still_means_the_same():
    """The wording is the format. The file is never regenerated: a rewording needs a migration."""
    theory = Theory.load(Path(__file__).parent / "theory_version_2.txt")
    parts = [
        part for law in theory.laws for part in (law.effect, *(c.term for c in law.conditions))
    ]
    words = {word.name for part in parts for word in part.words()}
    assert (len(theory), len(words), theory.bits) == (135, 133, 17962)


def test_a_version_3_file_still_opens_a_door_of_a_world_with_channels():
    """This file is never regenerated either."""
    model = SymbolicWorldModel(Theory.load(Path(__file__).parent / "theory_version_3.txt"))
    wall, floor, agent, key, door = (2, 5, 0), (1, 0, 0), (10, 0, 1), (5, 4, 0), (4, 4, 2)
    model.reset(np.array([[wall] * 5, [wall, agent, key, door, wall], [wall] * 5]))
    for action in (3, 2, 5):
        model.follow(action, grid := model.predict(action))
    assert [*map(tuple, grid[1, 1:4].tolist())] == [floor, agent, (4, 4, 0)]


@pytest.mark.parametrize("name", ["on", "cell", "values", "ahead"])
def test_a_name_that_version_2_wrote_without_quotes_is_still_read(name):
    text = f'RuleGym theory, version 2\nThe values from 0 up are called "off" and "{name}".\n'
    old = Theory.parse(f"{text}Anything {name} turns off.\nAnything off turns {name}.")
    new = Theory.parse(f"{text}Anything value 1 turns off.\nAnything off turns value 1.")
    assert old == new == Theory.parse(str(old))
