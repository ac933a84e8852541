import json

import numpy as np
import pytest
from meadow import LOSE, UP, WIN, Meadow

from rulegym.agents.models.copy import CopyModel
from rulegym.envs.games import read_steps
from rulegym.envs.gridworlds import GridStep, GridWorld, Names
from rulegym.envs.gridworlds.readers import choosing
from rulegym.eval.worldmodel.lives import random_life
from rulegym.eval.worldmodel.scoring import score_life


class Listener(CopyModel):
    """Keeps what it is told, and says that every step loses."""

    def __init__(self):
        super().__init__()
        self.names, self.endings, self.learned = [], [], 0

    def name(self, actions, channels, values):
        self.names.append((actions, channels, values, self.learned))

    def learn(self, action, frame):
        super().learn(action, frame)
        self.learned += 1

    def predict_ending(self, action):
        return 2

    def learn_ending(self, action, ending):
        self.endings.append(ending)


def life(keys, **options):
    world = GridWorld(Meadow(**options))
    return [world.reset()[1]["grid_step"], *(world.step(key)[4]["grid_step"] for key in keys)]


def test_a_random_life_obeys_the_mask():
    steps = list(random_life(Meadow(mask="info", start=3), 100, seed=0))
    assert any(step.forbidden for step in steps)
    assert {step.key for step in steps} == {None, 0, 1, 2, 3}


@pytest.mark.parametrize(
    ("tells", "endings", "learned", "loss_f1"), [(False, [2, 1], 6, 0), (True, [2, 1], 6, 2 / 9)]
)
def test_an_ending_that_is_neither_win_nor_loss_is_learned_and_not_scored(
    tells, endings, learned, loss_f1
):
    results = score_life(model := Listener(), life((*LOSE, *WIN, UP), tells=tells))
    assert (model.endings, model.learned) == (endings, learned)
    assert (results["transitions"], results["loss_f1"]) == (6, pytest.approx(loss_f1))


def test_a_model_is_told_the_names_first_and_again_when_they_grow():
    few, more = (Names.of(["wait"], values=words) for words in (["grass"], ["grass", "wall"]))
    grids = (np.zeros((2, 2), int),)
    steps = [
        GridStep("field", range(1), (0, 1), grids, key, names=names)
        for key, names in ((None, few), (0, few), (0, more), (0, more))
    ]
    score_life(model := Listener(), steps)
    assert model.names == [(("wait",), (), few.values, 0), (("wait",), (), more.values, 1)]
    for own_name in ("copy", lambda: "copy"):
        (other := CopyModel()).name = own_name
        assert score_life(other, steps)["exact_frames"] == 1


@pytest.mark.parametrize(
    ("package", "world"),
    [
        ("gymnasium", "CliffWalking-v1"),
        ("meadow", 'meadow:Meadow-v0 --env-kwargs {"form":"dict","mask":"observation"}'),
        ("minatar", "minatar:MinAtar/Breakout-v1"),
        ("minigrid", "MiniGrid-Empty-5x5-v0 --wrapper minigrid.wrappers:RGBImgObsWrapper"),
    ],
)
def test_any_kind_of_world_is_recorded_and_scored(rulegym, tmp_path, package, world):
    pytest.importorskip(package)
    play = ("--env", *world.split(), "--actions", 12, "--workers", 1)
    assert rulegym("record", *play, "--out", "life.jsonl").status == 0
    assert rulegym("eval", "worldmodel", *play, "--model", "patch", "--json", "o.json").status == 0
    (live,) = json.loads((tmp_path / "o.json").read_text())["games"].values()
    recorded = score_life(CopyModel(), read_steps(tmp_path / "life.jsonl"))
    assert live["transitions"] == recorded["transitions"] > 0
    assert recorded["exact_changes"] == 0


def test_a_skipped_sokoban_level_is_counted(rulegym, tmp_path):
    (tmp_path / "levels.sok").write_text("7#|#@-$-.#|7#\n63#|#@$.58-#|63#")
    options = ("--levels", "levels.sok", "--model", "copy", "--actions", 3, "--json", "o.json")
    assert rulegym("eval", "worldmodel", *options).status == 0
    row = json.loads((tmp_path / "o.json").read_text())["games"]["crates"]
    assert (row["skipped_levels"], "line 2" in row["skipped"][0]) == (1, True)


def test_an_entry_that_the_model_is_not_shown_is_named(rulegym, monkeypatch):
    monkeypatch.setattr(choosing, "is_small", lambda space: False)
    world = ("--env", "meadow:Meadow-v0", "--env-kwargs", '{"form": "dict"}')
    outcome = rulegym("eval", "worldmodel", *world, "--model", "copy", "--actions", 3)
    assert "do not see score" in outcome.err
