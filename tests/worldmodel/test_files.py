import json
from pathlib import Path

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


def test_a_saved_theory_comes_back_whole(learned, tmp_path):
    model, life = learned
    model.theory.save(tmp_path / "theory.json")
    theory = Theory.load(tmp_path / "theory.json")
    assert theory == model.theory
    assert theory.bits == model.theory.bits
    assert all(replay(SymbolicWorldModel(theory), life))
    assert [path.name for path in tmp_path.iterdir()] == ["theory.json"]


def test_a_loaded_theory_goes_on_learning(tmp_path):
    live(Maze(), 60)[0].theory.save(tmp_path / "theory.json")
    model = SymbolicWorldModel(Theory.load(tmp_path / "theory.json"))
    assert all(live(Maze(), 20, model, seed=4)[1])
    _, _, life = live(Maze(PLAN), 60, model)
    assert all(replay(model, life))


def test_a_version_1_file_still_predicts_its_life():
    folder = Path(__file__).parent
    model = SymbolicWorldModel(Theory.load(folder / "theory_version_1.json"))
    life = live(Maze(PLAN, budget=75, turning=True), 60)[2] + live(Paints(), 30)[2]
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
        ('"version": 1', '"version": 2', "version is 2"),
        ('["arrow", 4]', '["teleport", 4]', "no word 'teleport'"),
        ('["arrow", 4]', '["colours"]', "misplaced"),
        ('["arrow", 4]', '["arrow"]', "takes 1 arguments"),
        ('"budget": 75', '"budget": 0', "whole number"),
        ('"gauges"', '"gauge"', "'gauges' is missing"),
        ("]}", "", "Expecting"),
    ],
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(learned, tmp_path, old, new, cause):
    text = json.dumps(learned[0].theory.to_dict())
    assert old in text
    (tmp_path / "broken.json").write_text(text.replace(old, new))
    with pytest.raises(ValueError, match=f"broken.json.*{cause}"):
        Theory.load(tmp_path / "broken.json")


def test_memorised_pixels_are_paid_for():
    model = SymbolicWorldModel()
    model.reset(np.zeros((64, 64), int))
    model.learn((5, 0, 0), np.random.default_rng(0).integers(1, 16, size=(64, 64)))
    assert model.theory.bits > 4 * 64 * 64
