import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from arc3_fixtures import board
from arc3_fixtures import step as arc_step
from gymnasium.spaces import Box, Dict
from meadow import DOWN, LOSE, UP, WIN, Meadow

from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.datasets import read_dataset, write_dataset
from rulegym.envs.errors import InputError
from rulegym.envs.gridworlds import GridStep, GridWorld, Named
from rulegym.eval.worldmodel.lives import events, random_life
from rulegym.eval.worldmodel.sources import DatasetLife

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


def edit_metadata(folder, **entries):
    path = folder / "data" / "metadata.json"
    metadata = json.loads(path.read_text()) | entries
    path.write_text(json.dumps({key: v for key, v in metadata.items() if v is not None}))


@pytest.mark.parametrize("shape", [(32, 32, 3), (5, 9, 8), (3, 20, 20), (4, 4, 4)])
@pytest.mark.parametrize("early", [False, True])
def test_an_export_of_any_release_keeps_its_values_and_its_axes(datasets, shape, early):
    grids = np.random.default_rng(0).integers(256, size=(2, *shape), dtype=np.uint8)
    pairs = zip(grids, (None, 1), strict=True)
    write_dataset([GridStep("noise", range(2), (0, 255), (g,), k) for g, k in pairs], "noise-v0")
    if early:
        edit_metadata(datasets / "noise-v0", rulegym=None)
    np.testing.assert_equal([step.frame for step in read_dataset("noise-v0")], grids)


@pytest.mark.parametrize("options", [{"tells": True, "cost": 1}, {"cost": 1}, {"mask": "info"}])
def test_outcomes_masks_and_names_survive(options):
    world = GridWorld(Named(Meadow(**options), list("udlr"), values={2: "walker"}), "meadow-v0")
    keys = (*WIN, *LOSE, DOWN)
    steps = [world.reset()[1]["grid_step"], *(world.step(key)[4]["grid_step"] for key in keys)]
    dataset = write_dataset(steps, "meadow-v0")
    won = [step.outcome == "won" for step in steps if step.outcome]
    assert [episode.infos["is_success"][-1] for episode in dataset] == [*won, False]
    joined = []
    for step in read_dataset("meadow-v0"):
        if joined and step.key is None:
            frames = (*joined[-1].frames, step.frame)
            step = replace(joined.pop(), frames=frames, forbidden=step.forbidden)
        joined.append(step)
    assert joined == steps


def theirs(name, env, observations, **columns):
    """A dataset of one step, as someone else would collect it."""
    step = {"actions": [3], "rewards": [0.0], "terminations": [True], "truncations": [False]}
    episode = minari.data_collector.EpisodeBuffer(observations=observations, **step | columns)
    with pytest.warns(UserWarning):
        minari.create_dataset_from_buffers(name, [episode], env)


def test_a_dataset_of_dicts_from_elsewhere_is_read_as_its_world_is(datasets):
    env, world = Meadow("dict"), GridWorld(Meadow("dict"))
    boards = [env.reset()[0]["board"].copy(), env.step(3)[0]["board"]]
    infos = {"is_success": np.array([False, True])}
    theirs("theirs-v0", env, {"board": np.stack(boards), "score": np.zeros(2, int)}, infos=infos)
    first, second = read_dataset(datasets / "theirs-v0")
    assert (first.outcome, second.outcome) == (None, "won")
    np.testing.assert_equal(first.frame, world.reset()[1]["grid_step"].frame)
    np.testing.assert_equal(second.frame, world.step(3)[4]["grid_step"].frame)


@pytest.mark.parametrize("in_dict", [False, True])
def test_grids_that_minari_kept_as_jpeg_are_refused(in_dict):
    env, space, grids = Meadow(), Box(0, 255, (32, 32), np.uint8), np.zeros((2, 32, 32), np.uint8)
    env.observation_space = Dict({"board": space}) if in_dict else space
    theirs("lossy-v0", env, {"board": grids} if in_dict else grids)
    with pytest.raises(InputError, match="lossy JPEG"):
        next(read_dataset("lossy-v0"))


def test_axes_that_cannot_be_told_are_refused_until_the_metadata_gives_them(datasets):
    env = Meadow()
    env.observation_space = Box(0, 1, (5, 9, 8), np.uint8)
    theirs("planes-v0", env, np.zeros((2, 5, 9, 8), np.uint8))
    with pytest.raises(InputError, match=r"metadata\.json"):
        next(read_dataset("planes-v0"))
    edit_metadata(datasets / "planes-v0", rulegym={"channels_first": True})
    assert next(read_dataset("planes-v0")).frame.shape == (9, 8, 5)


def test_the_folder_of_datasets_may_be_relative(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", "here")
    assert write_dataset(life(), "meadow/scripted-v0").total_steps == 8
    assert len([*read_dataset("here/meadow/scripted-v0")]) == 11


@pytest.mark.parametrize(
    "command",
    [
        'record --env meadow:Meadow-v0 --env-kwargs {"form":"first"}',
        'eval agent --agent random --record --env FrozenLake-v1 --env-kwargs {"map_name":"8x8"}',
        "eval agent --agent random --record --games crates",
    ],
)
def test_an_export_recovers_an_environment_with_its_observations(rulegym, command):
    assert rulegym(*command.split(), "--actions", 2, "--workers", 1, "--out", "made").status == 0
    assert rulegym("export", "made", "--minari", "made-v0").status == 0
    dataset = minari.load_dataset("made-v0")
    with dataset.recover_environment() as env:
        assert env.observation_space == dataset.observation_space
        np.testing.assert_equal(env.reset(seed=0)[0], dataset[0].observations[0])
        np.testing.assert_equal(env.step(dataset[0].actions[0])[0], dataset[0].observations[1])


def test_a_level_that_is_won_again_is_paid_once():
    steps = [arc_step(4 * bool(n), board(), levels=n) for n in (0, 1, 0, 1, 2)]
    assert write_dataset(steps, "again-v0")[0].rewards.tolist() == [1, 0, 0, 1]


def test_an_export_never_replaces_the_folder_of_its_recordings(rulegym, datasets):
    write_dataset(life(), "meadow-v0")
    kept = datasets / "meadow-v0" / "life.jsonl"
    rulegym("record", "--env", "meadow:Meadow-v0", "--actions", 2, "--workers", 1, "--out", kept)
    assert "the input" in rulegym("export", kept, "--minari", "meadow-v0", "--overwrite").err
    assert kept.exists()


def test_a_dataset_is_replaced_only_on_request_and_only_by_a_whole_one(datasets):
    write_dataset(life(), "meadow-v0")
    with pytest.raises(InputError, match="exists already"):
        write_dataset(life(WIN), "meadow-v0")
    with pytest.raises(InputError, match="must have the same spaces"):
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
