"""Players that play again, are copied, are frozen, and are saved and loaded."""

import json
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays, integer_dtypes
from meadow import Meadow

from rulegym.agents.players import experience, load_player
from rulegym.agents.players.arc import Reply
from rulegym.agents.players.experience import Experience, PackedGrid, SeenStep
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.errors import InputError
from rulegym.eval.players import play
from rulegym.eval.players.keeping import Keeper
from rulegym.eval.players.playing import Tally
from rulegym.worldmodel import Ending, Theory
from rulegym.worldmodel.grids import Action
from rulegym.worldmodel.language.goals import Clause, Finish, Quantifier


def meadow(form="plain"):
    return gymnasium.wrappers.TimeLimit(Meadow(form, wander=True), 20)


def lengths(player, actions=40, env=None):
    """How long each episode takes, all of which must be won."""
    episodes = play(env or meadow(), player, actions, seed=1).episodes
    assert {episode.outcome for episode in episodes} == {"won"}
    return [episode.actions for episode in episodes]


@pytest.fixture(scope="module")
def trained():
    player = load_player("worldmodel", seed=0)
    play(meadow(), player, 300)
    return player


def test_a_second_play_goes_on_from_the_first(trained):
    player = deepcopy(trained)
    again, anew = (play(meadow(), p, 40, seed=1) for p in (player, load_player("worldmodel", 0)))
    assert (again.mean_return, again.reward > anew.reward) == (1.5, True)
    assert len(player.theory) >= len(trained.theory) > 0


def test_another_kind_of_world_is_refused_and_nothing_is_lost(trained):
    player = deepcopy(trained)
    for other in (meadow("last"), ArcAgi3Env("gems")):
        with pytest.raises(InputError, match="learned another world"):
            play(other, player, 1)
    assert lengths(player) == lengths(deepcopy(trained))


@pytest.mark.parametrize("agent", ["random", "explorer", "worldmodel"])
def test_a_copy_plays_exactly_as_the_original(agent):
    player = load_player(agent, seed=0)
    play(Meadow(), player, 45)
    twin = deepcopy(player)
    assert play(Meadow(), twin, 80).episodes == play(Meadow(), player, 80).episodes != []


def test_a_loaded_player_plays_as_well_and_learns_on(trained, tmp_path):
    trained.save(tmp_path / "kept")
    again = load_player(tmp_path / "kept", seed=1)
    assert (again.theory, again.beliefs[0]) == (trained.theory, trained.beliefs[0])
    assert lengths(again.frozen()) == lengths(trained.frozen())
    again.model.learn(0, 0 * again.model.state.grid)
    assert again.theory != trained.theory


def test_a_loaded_player_of_an_arc_game_wins_it_sooner(tmp_path):
    def actions(player):
        game = ArcAgi3Env("crates", animation=True)
        return play(game, player, 200, until=lambda tally: tally.wins == 2).level_actions[0]

    first = actions(player := load_player("worldmodel", seed=0))
    player.save(tmp_path)
    assert actions(load_player(tmp_path).frozen()) < first


def test_a_frozen_player_learns_nothing_and_leaves_the_original_alone():
    player = load_player("worldmodel", seed=0)
    play(meadow(), player, 2)
    text, frozen = str(player.theory), player.frozen()
    aims = []
    tally = play(meadow(), frozen, 60, until=lambda _: aims.append(frozen.explain()) or False)
    assert len(tally.episodes) >= 3
    assert (frozen.theory.laws, frozen.beliefs) == (player.theory.laws, [])
    assert (str(player.theory), any("find out" in aim for aim in aims)) == (text, False)


def test_a_frozen_explorer_repeats_its_win_and_is_loaded_frozen(tmp_path):
    player = load_player("explorer", seed=0)
    play(Meadow(), player, 400)
    player.frozen().save(tmp_path)
    assert lengths(load_player(tmp_path), env=Meadow()) == [4] * 10


def test_a_player_of_version_1_opens():
    player = load_player(Path(__file__).with_name("player_version_1"), seed=0)
    assert len(lengths(player.frozen(), env=meadow())) >= 6


def test_saving_replaces_only_a_player(tmp_path):
    player = load_player("random")
    for _ in range(2):
        player.save(tmp_path / "kept")
    for place, cause in [(tmp_path, "not a player's"), (tmp_path / "kept/player.json", "a file")]:
        with pytest.raises(InputError, match=cause):
            player.save(place)
    for place, cause in [(tmp_path, "holds no player"), (f"{tmp_path}/lost", "no folder")]:
        with pytest.raises(InputError, match=cause):
            load_player(place)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda saved: saved.update(agent="os:system"), "no shipped player"),
        (lambda saved: saved.update(version=3), "version 3"),
        (lambda saved: saved["experience"][1].pop("keys"), r"experience\.1\.keys"),
        (lambda saved: saved["experience"][1]["frame"].update(data="AAAA"), "Cannot restore"),
    ],
)
def test_a_damaged_player_is_refused_with_the_cause(trained, tmp_path, damage, cause):
    trained.save(tmp_path)
    damage(saved := json.loads((path := tmp_path / "player.json").read_text()))
    path.write_text(json.dumps(saved))
    with pytest.raises(InputError, match=cause):
        load_player(tmp_path)


@given(arrays(integer_dtypes(), array_shapes(min_dims=2, max_dims=3)))
def test_a_packed_grid_comes_back_whole(grid):
    packed = PackedGrid.model_validate_json(PackedGrid.of(grid).model_dump_json())
    np.testing.assert_equal(packed.grid(), grid)


@given(st.lists(st.integers(1, 30), min_size=20, max_size=40))
def test_experience_is_bounded_and_keeps_a_rare_win(lengths):
    def step(action, number, **told):
        return SeenStep.of(action, Reply(np.array([[number]]), (0,), **told))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(experience, "MOST_STEPS", 100)
        (kept := Experience()).add(step(None, 0))
        kept.add(step(Action(0), 1, ending=Ending.WIN))
        for length in lengths:
            for number in range(length):
                kept.add(step(Action(0), number, moved_on=number == length - 1))
    steps = [*kept]
    assert (len(steps) <= 101, steps[1].ending, steps[0].action) == (True, Ending.WIN, None)


def test_a_player_that_has_not_played_has_no_beliefs_and_no_plan():
    player = load_player("worldmodel")
    assert player.beliefs == player.frozen().beliefs == []
    assert player.explain().endswith("Plan: none yet")


def test_a_run_keeps_a_frozen_player_and_can_go_on_with_it(trained, tmp_path):
    keeper = Keeper(tmp_path, "meadow", in_world=True)
    keeper.keep(trained.frozen(), Tally(actions=1))
    assert keeper.restore(again := load_player(tmp_path, seed=0))
    assert str(again.theory) == str(trained.theory)


def test_a_first_save_that_is_cut_short_does_not_block_the_run(trained, tmp_path, monkeypatch):
    keeper = Keeper(tmp_path, "meadow", in_world=True)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Theory, "save", Mock(side_effect=KeyboardInterrupt))
        keeper.keep(trained, Tally(actions=1))
    assert not keeper.restore(load_player("worldmodel"))
    keeper.keep(trained, Tally(actions=1))
    assert str(load_player(tmp_path).theory) == str(trained.theory)


@pytest.mark.parametrize("world", ["plain", "last", "jars", "crates", "DoorKey-5x5", "generated"])
def test_a_goal_on_any_kind_of_thing_survives_saving(world):
    if world in ("plain", "last"):
        env = meadow(world)
    elif world == "generated":
        env = gymnasium.make("rulegym.envs:RuleGym/Generated-v0")
    else:
        is_arc = world.islower()
        env = ArcAgi3Env(world) if is_arc else gymnasium.make(f"minigrid:MiniGrid-{world}-v0")
    play(env, player := load_player("worldmodel", 0), 30, 0)
    kinds = player.planner.searcher.kinds.tests
    goals = [
        (Clause(Quantifier.NO, kind), Clause(Quantifier.EVERY, kind, other), Finish(None, other))
        for kind, other in zip(kinds, kinds[::-1], strict=True)
    ]
    theory = replace(player.theory, goals=(*goals,))
    assert len(goals) > 2
    assert Theory.parse(str(theory)).goals == theory.goals
