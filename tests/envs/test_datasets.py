from itertools import islice

import numpy as np
import pytest
from meadow import LOSE, UP, WIN, Meadow

from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.datasets import read_dataset, write_dataset
from rulegym.envs.errors import InputError
from rulegym.envs.gridworlds import GridStep, GridWorld
from rulegym.eval.scoring.worldmodel.lives import events, random_life
from rulegym.eval.scoring.worldmodel.sources import DatasetLife

minari = pytest.importorskip("minari")


@pytest.fixture(autouse=True)
def datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    return tmp_path / "datasets"


def life(keys=(*WIN, *LOSE, UP), form="last"):
    world = GridWorld(Meadow(form, start=1))
    return [world.reset()[1]["grid_step"], *(world.step(key + 1)[4]["grid_step"] for key in keys)]


def shown(steps):
    return [[getattr(event, name) for name in event.__slots__] for event in events(steps)]


def test_minari_loads_the_episodes_and_a_model_is_shown_the_same_life():
    write_dataset(life(), "meadow/scripted-v0")
    dataset = minari.load_dataset("meadow/scripted-v0")
    assert (dataset.observation_space, dataset.action_space.start) == (
        Meadow("last").observation_space,
        1,
    )
    ends = [(len(e), e.rewards.sum(), e.terminations[-1], e.truncations[-1]) for e in dataset]
    assert ends == [(4, 1.5, True, False), (3, 0, True, False), (1, 0, False, True)]
    np.testing.assert_equal(shown(read_dataset("meadow/scripted-v0")), shown(life()))
    assert sum(step.key is not None for step in DatasetLife(dataset.id, 6).steps()) == 6


def test_an_arc_life_with_a_game_over_comes_back():
    steps = list(random_life(ArcAgi3Env("crates"), 70, seed=0))
    assert write_dataset(steps, "crates-v0").total_steps == 70
    np.testing.assert_equal(shown(read_dataset("crates-v0")), shown(steps))


def test_a_grid_that_looks_like_a_picture_loses_nothing():
    grids = np.random.default_rng(0).integers(256, size=(2, 32, 32, 3), dtype=np.uint8)
    steps = [
        GridStep("noise", range(2), (0, 255), (g,), k)
        for g, k in zip(grids, (None, 1), strict=True)
    ]
    write_dataset(steps, "noise-v0")
    np.testing.assert_equal([step.frame for step in read_dataset("noise-v0")], grids)


def test_a_dataset_of_dicts_from_elsewhere_is_read_by_its_folder(datasets):
    env = Meadow("dict")
    boards = [env.reset()[0]["board"].copy(), env.step(3)[0]["board"]]
    episode = minari.data_collector.EpisodeBuffer(
        observations={"board": np.stack(boards), "score": np.zeros(2, int)},
        **{"actions": [3], "rewards": [0.0], "terminations": [False], "truncations": [True]},
    )
    with pytest.warns(UserWarning):
        minari.create_dataset_from_buffers("theirs-v0", [episode], env)
    np.testing.assert_equal([step.frame for step in read_dataset(datasets / "theirs-v0")], boards)


def test_a_dataset_is_replaced_only_on_request_and_only_by_a_whole_one(datasets):
    write_dataset(life(), "meadow-v0")
    with pytest.raises(InputError, match="exists already"):
        write_dataset(life(WIN), "meadow-v0")
    with pytest.raises(InputError, match="one pair of spaces"):
        write_dataset(life() + life(form="plain"), "meadow-v0", overwrite=True)
    assert minari.load_dataset("meadow-v0").total_steps == 8
    assert write_dataset(life(WIN), "meadow-v0", overwrite=True).total_steps == 4
    assert [folder.name for folder in datasets.iterdir()] == ["meadow-v0"]


@pytest.mark.parametrize("name", ["no version", "../outside-v0", "/outside-v0", "meadow"])
def test_a_bad_id_is_refused(name):
    with pytest.raises(InputError, match="name and a version"):
        write_dataset(islice(life(), 3), name)


def test_a_run_is_exported_and_a_model_is_scored_on_it(rulegym):
    play = (
        "eval",
        "agent",
        "--env",
        "meadow:Meadow-v0",
        "--agent",
        "meadow:Scripted",
        "--workers",
        1,
    )
    rulegym(*play, "--actions", 8, "--out", "bare")
    assert "--record" in rulegym("export", "bare", "--minari", "meadow-v0").err
    rulegym(*play, "--actions", 8, "--out", "kept", "--record")
    assert "2 episodes and 8 steps" in rulegym("export", "kept", "--minari", "meadow-v0").out
    score = ("eval", "worldmodel", "--model", "copy", "--workers", 1, "--minari")
    assert rulegym(*score, "meadow-v0").status == 0
    assert "downloads none" in rulegym(*score, "absent-v0").err
