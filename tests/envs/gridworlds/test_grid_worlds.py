import re
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st
from meadow import GATE, LOSE, UP, WALKER, WIN, Meadow

from rulegym.envs.arc3.recorder import Record
from rulegym.envs.arc3.recordings import CutShortWarning
from rulegym.envs.errors import InputError
from rulegym.envs.games import read_steps
from rulegym.envs.gridworlds import ChannelsFirst, GridWorld, World
from rulegym.envs.gridworlds.spaces import Layout, actions_of

FORMS = ("plain", "first", "last", "dict")


def test_an_episode_gives_way_to_the_next_and_only_the_first_is_seeded():
    world = World("meadow:Meadow-v0", {"start": -1}).open()
    world.reset(seed=7)
    replies = [world.step(key - 1) for key in (*WIN, *LOSE, *[UP] * 30)]
    ended = {n: info["outcome"] for n, (*_, info) in enumerate(replies, 1) if info["outcome"]}
    assert ended == {4: "won", 7: "lost", 37: "truncated"}
    assert world.unwrapped.seeds == [7, None, None, None]
    assert {reply[2:4] for reply in replies} == {(False, False)}
    info = replies[3][4]
    last, first = info["grid_step"].frames
    assert (last[1, 5], info["final_obs"][1, 5], first[1, 5]) == (WALKER, WALKER, GATE)
    assert (info["levels_completed"], info["grid_step"].terminated is True) == (1, True)


@pytest.mark.parametrize("form", FORMS)
def test_the_grid_is_found_with_its_channels_last_and_can_be_put_back(form):
    env = Meadow(form)
    layout, observation = Layout.of(env), env.reset()[0]
    grid = layout.grid(observation)
    assert grid.shape == ((6, 7, 2) if form in ("first", "last") else (6, 7))
    np.testing.assert_equal(
        layout.observation(grid, env.observation_space, {"score": 0}), observation
    )


def test_the_shape_tells_where_the_channels_are():
    last = [(7, 3, 3), (3, 3, 3), (5, 5, 8), (9, 12, 4)]
    first = [(3, 7, 7), (8, 5, 5), (4, 9, 12), (2, 3, 3)]
    assert [
        s for s in last + first if Layout.of_space(spaces.MultiBinary(s)).channels_first
    ] == first


def test_a_wrapper_overrules_the_shape():
    assert Layout.of(ChannelsFirst(Meadow("last"))).grid(np.zeros((6, 7, 2), bool)).shape == (
        7,
        2,
        6,
    )


@pytest.mark.parametrize(
    ("space", "advice"),
    [
        (spaces.Box(0, 1, (4, 4)), "DtypeObservation"),
        (spaces.Box(0, 9, (16,), np.int64), "ReshapeObservation"),
        (spaces.Box(0, 255, (210, 160, 3), np.uint8), "128 cells a side"),
        (spaces.Dict(a=spaces.MultiBinary((2, 2)), b=spaces.MultiBinary((3, 3))), "Filter"),
        (spaces.Dict(a=spaces.Discrete(2)), "TransformObservation"),
        (spaces.Tuple([spaces.Discrete(2)]), "TransformObservation"),
    ],
)
def test_another_observation_space_is_named_with_a_remedy(space, advice):
    with pytest.raises(InputError, match=f"{type(space).__name__}.*{advice}"):
        Layout.of_space(space)


@pytest.mark.parametrize(
    ("space", "advice"),
    [
        (spaces.Box(0, 1, (2,)), "DiscretizeAction"),
        (spaces.MultiDiscrete([2, 2]), "TransformAction"),
        (spaces.Discrete(4103), "--games"),
    ],
)
def test_another_action_space_is_named_with_a_remedy(space, advice):
    with pytest.raises(InputError, match=f"{type(space).__name__}.*{advice}"):
        actions_of(space)


def test_the_wrappers_that_a_message_names_make_a_grid_world():
    with pytest.raises(InputError, match=r"Discrete\(16\)") as refusal:
        World("FrozenLake-v1").open()
    advice = str(refusal.value).replace("HEIGHT, WIDTH", "4, 4")
    wrappers = re.findall(r"gymnasium.wrappers:\w+(?:\(.*\))?", advice)
    observation, _ = World("FrozenLake-v1", {}, tuple(wrappers)).open().reset(seed=0)
    assert observation.tolist() == [[1, 0, 0, 0], *[[0] * 4] * 3]


@pytest.mark.parametrize(
    ("world", "cause"),
    [
        (World("Medow-v0"), "Unknown environment.*PACKAGE:Medow-v0"),
        (World("no_such_package:Meadow-v0"), "no_such_package"),
        (World("meadow:Meadow-v0", {"size": 3}), "size"),
        (World("meadow:Meadow-v0", {}, ("gymnasium.wrappers:TimeLimit",)), "Arguments follow"),
        (World("meadow:Meadow-v0", {}, ("builtins:id",)), "gave no environment"),
    ],
)
def test_a_world_that_cannot_be_built_says_why(world, cause):
    with pytest.raises(InputError, match=cause):
        world.open()


def test_a_wrong_action_or_reward_is_refused():
    world = GridWorld(gymnasium.wrappers.TransformReward(Meadow(start=1), lambda _: np.nan))
    world.reset()
    with pytest.raises(InputError, match="from 1 to 4, not 0"):
        world.step(0)
    with pytest.raises(InputError, match="reward nan"):
        world.step(1)


def recorded(path, keys, form="last"):
    with Record(GridWorld(gymnasium.wrappers.TimeLimit(Meadow(form, start=5), 6)), path) as env:
        first = env.reset(seed=0)[1]["grid_step"]
        return [first, *(env.step(5 + key)[4]["grid_step"] for key in keys)]


def fields(step):
    grids = [(grid.dtype, grid.tolist()) for grid in step.frames]
    return SimpleNamespace(
        **{name: getattr(step, name) for name in step.__slots__} | {"frames": grids}
    )


@given(st.lists(st.integers(0, 3), max_size=20), st.sampled_from(FORMS))
def test_a_recording_gives_back_its_steps(tmp_path_factory, keys, form):
    path = tmp_path_factory.mktemp("life") / "life.jsonl.gz"
    assert [*map(fields, recorded(path, keys, form))] == [*map(fields, read_steps(path))]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "line 1: its version is 2"),
        ('"action": 8', '"action": 3', "line 2: .*actions"),
        ('false, "grids": [[[[0, 1], ', 'false, "grids": [[[', "line 2: a grid is no rectangle"),
    ],
)
def test_a_fault_in_a_recording_names_its_line(tmp_path, old, new, cause):
    recorded(path := tmp_path / "life.jsonl", WIN)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        list(read_steps(path))


def test_a_recording_of_version_1_opens(tmp_path):
    (path := tmp_path / "old.jsonl").write_text(
        '{"format": "rulegym.grid-recording", "version": 1, "grids": [[[1, 0]]], "world": '
        '{"id": "Hall", "first_action": 2, "actions": 3, "bounds": [0, 1], "dtype": "int8"}}\n'
        '{"action": 4, "reward": 0.5, "terminated": true, "truncated": false, '
        '"grids": [[[0, 1]], [[1, 0]]]}\n'
    )
    first, step = read_steps(path)
    assert (first.game_id, first.actions, first.frame.dtype) == ("Hall", range(2, 5), np.int8)
    assert (step.key, step.outcome, step.frames[0].tolist()) == (2, "won", [[0, 1]])


def test_a_recording_that_is_cut_short_gives_its_whole_lines(tmp_path):
    recorded(path := tmp_path / "life.jsonl", WIN)
    path.write_text(path.read_text()[:-20])
    with pytest.warns(CutShortWarning):
        assert len(list(read_steps(path))) == len(WIN)
