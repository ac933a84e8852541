import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from meadow import DOWN, GATE, LOSE, UP, WALKER, WIN, Meadow

from rulegym.envs.arc3.recorder import Record
from rulegym.envs.arc3.recordings import CutShortWarning
from rulegym.envs.errors import InputError
from rulegym.envs.games import read_steps
from rulegym.envs.gridworlds import GridWorld, Named, World
from rulegym.envs.gridworlds.spaces import actions_of
from rulegym.envs.outcomes import Judge

FORMS = ("plain", "first", "last", "dict")


def test_an_episode_gives_way_to_the_next_and_only_the_first_is_seeded():
    world = World("meadow:Meadow-v0", {"start": -1}).open()
    world.reset(seed=7)
    replies = [world.step(key - 1) for key in (*WIN, *LOSE, *[UP] * 30)]
    ended = {n: info["outcome"] for n, (*_, info) in enumerate(replies, 1) if info["outcome"]}
    assert ended == {4: "won", 7: "ended", 37: "truncated"}
    assert world.unwrapped.seeds == [7, None, None, None]
    assert {reply[2:4] for reply in replies} == {(False, False)}
    info = replies[3][4]
    last, first = info["grid_step"].frames
    assert (last[1, 5], info["final_obs"][1, 5], first[1, 5]) == (WALKER, WALKER, GATE)
    assert (info["levels_completed"], info["grid_step"].terminated is True) == (1, True)


def outcomes(steps, success=None):
    """The outcomes of a world that gives these rewards, and terminates where one is in a list."""
    judge = Judge()
    judged = (judge.outcome(np.sum(s), isinstance(s, list), False, success) for s in steps)
    return [outcome for outcome in judged if outcome]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([0, [1], [0], [-1]], ["won", "ended", "lost"]),
        ([-1, -100, [-1]], ["ended"]),
        ([-1, -10, [20], [-10], [-11], [0]], ["won", "ended", "lost", "ended"]),
        ([1, 1, [1], [0], [2]], ["ended", "lost", "won"]),
        ([0, 4, 64, [8]], ["ended"]),
        ([[-1], [0], [1]], ["ended", "ended", "won"]),
    ],
)
def test_an_ending_is_judged_against_the_ordinary_steps(steps, expected):
    assert outcomes(steps) == expected


def test_the_worlds_own_word_on_success_decides():
    assert outcomes([-1, [-5]], success=True) == ["won"]
    assert outcomes([0, [5]], success=False) == ["lost"]
    late = [Judge().outcome(0, False, True, success) for success in (True, False, None)]
    assert late == ["won", "truncated", "truncated"]
    world = GridWorld(Meadow(cost=1, tells=True))
    world.reset()
    ended = [world.step(key)[4]["outcome"] for key in (*WIN, *LOSE)]
    assert [outcome for outcome in ended if outcome] == ["won", "lost"]


@pytest.mark.parametrize("mask", ["info", "observation", "method"])
def test_a_mask_is_found_wherever_the_world_keeps_it(mask):
    world = GridWorld(Meadow("dict", mask=mask))
    info = world.reset()[1]
    assert (info["grid_step"].allowed, info["action_mask"].tolist()) == ((1, 3), [0, 1, 0, 1])
    assert world.step(DOWN)[4]["grid_step"].allowed == (0, 1, 3)


@pytest.mark.parametrize("form", FORMS)
def test_gymnasiums_checker_passes(form):
    with warnings.catch_warnings(action="ignore"):
        check_env(World("meadow:Meadow-v0", {"form": form, "fresh": True}).open())


def test_a_grid_may_change_its_size_only_between_episodes():
    class Shrinking(gymnasium.ObservationWrapper):
        def observation(self, grid):
            return grid[: 7 - len(self.unwrapped.seeds), : 6 if grid[2, 1] == WALKER else 7]

    world = GridWorld(Shrinking(Meadow()))
    world.reset()
    assert [world.step(key)[4]["grid_step"].frame.shape for key in WIN][-2:] == [(6, 7), (5, 7)]
    with pytest.raises(InputError, match=r"from \(5, 7\) to \(5, 6\) within an episode"):
        world.step(DOWN)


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


@pytest.mark.parametrize(
    ("world", "cause"),
    [
        (World("Medow-v0"), "Unknown environment.*MODULE:Medow-v0"),
        (World("math:Medow-v0"), "Importing math must register it"),
        (World("mine.py"), "names a file.*as in mine:Maze-v0"),
        (World("mine.py:Maze-v0"), "names a file.*as in mine:Maze-v0"),
        (World("no_such_package:Meadow-v0"), "no_such_package"),
        (World("meadow:Meadow-v0", {"size": 3}), "size"),
        (World("meadow:Meadow-v0", {}, ("gymnasium.wrappers:TimeLimit",)), "Arguments follow"),
        (World("meadow:Meadow-v0", {}, ("builtins:id",)), "must return an environment"),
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
    with pytest.raises(InputError, match=r"finite number.*gave nan"):
        world.step(1)


def recorded(path, keys, form="last"):
    meadow = Named(Meadow(form, start=5, tells=True, mask="info", strict=False), [*"udlr"])
    with Record(GridWorld(gymnasium.wrappers.TimeLimit(meadow, 6)), path) as env:
        first = env.reset(seed=0)[1]["grid_step"]
        return [first, *(env.step(5 + key)[4]["grid_step"] for key in keys)]


@given(st.lists(st.integers(0, 3), max_size=20), st.sampled_from(FORMS))
def test_a_recording_gives_back_its_steps(tmp_path_factory, keys, form):
    path = tmp_path_factory.mktemp("life") / "life.jsonl.gz"
    assert recorded(path, keys, form) == [*read_steps(path)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 2', '"version": 3', "line 1: its version is 3"),
        ('"action": 8', '"action": 3', "line 2: .*actions"),
        ('[5], "grids": [[[[0, 1], ', '[5], "grids": [[[', "line 2: a grid is not a rectangle"),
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
