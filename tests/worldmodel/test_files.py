import json

import numpy as np
import pytest
from toy_worlds import Maze, Paints, live, replay

from rulegym.worldmodel import SymbolicWorldModel, Theory

PLAN = "#######  #o...o#  #.$@$.#  #..o..#  #######"


def life_of_everything():
    model, _, life = live(Maze(PLAN, budget=75, turning=True), 60)
    return model, life + live(Paints(), 30, model)[2]


@pytest.fixture(scope="module")
def learned():
    return life_of_everything()


@pytest.mark.parametrize("name", ["theory.json", "theory.txt"])
def test_a_saved_theory_comes_back_whole(learned, tmp_path, name):
    model, life = learned
    model.theory.save(tmp_path / name)
    theory = Theory.load(tmp_path / name)
    assert theory == model.theory
    assert theory.bits == model.theory.bits
    assert replay(SymbolicWorldModel(theory), life) == replay(model, life)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_loaded_theory_goes_on_learning(tmp_path):
    live(Maze(), 60)[0].theory.save(tmp_path / "theory.json")
    model = SymbolicWorldModel(Theory.load(tmp_path / "theory.json"))
    assert all(live(Maze(), 20, model, seed=4)[1])
    _, _, life = live(Maze(PLAN), 60, model)
    assert all(replay(model, life))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_reads_the_same(learned, tmp_path, encoding):
    text = json.dumps(learned[0].theory.to_dict(), indent=2).replace("\n", "\r\n")
    (tmp_path / "theory.json").write_bytes(text.encode(encoding))
    assert Theory.load(tmp_path / "theory.json") == learned[0].theory


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"rulegym.theory"', '"other"', "format"),
        ('"version": 2', '"version": 3', "version is 3"),
        ("moves", "teleports", "line 1 of 'laws': expected .*an effect"),
        ('"gauges"', '"gauge"', "it has 'gauge'"),
        ('"kept": []', '"kept": [1]', "not a list of strings"),
        ('"laws": [', '"legend": [', "'laws' is missing"),
        ("]}", "", "Expecting"),
    ],
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(learned, tmp_path, old, new, cause):
    text = json.dumps(learned[0].theory.to_dict())
    assert old in text
    (tmp_path / "broken.json").write_text(text.replace(old, new))
    with pytest.raises(ValueError, match=f"broken.json.*{cause}"):
        Theory.load(tmp_path / "broken.json")


def test_a_text_file_is_utf_8_with_or_without_a_mark(learned, tmp_path):
    path, text = tmp_path / "THEORY.TXT", str(learned[0].theory).replace("\n", "\r\n")
    path.write_bytes(text.encode("utf-8-sig"))
    assert Theory.load(path) == learned[0].theory
    path.write_bytes(text.encode("utf-16"))
    with pytest.raises(ValueError, match="Save it again as UTF-8"):
        Theory.load(path)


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
