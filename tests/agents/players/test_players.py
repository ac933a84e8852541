from functools import partial

import numpy as np
import pytest
from player_driving import info_of, play_levels
from toy_worlds import Maze

from rulegym.agents.players import SHIPPED_PLAYERS, load_player
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.games import solve
from rulegym.envs.errors import InputError
from rulegym.eval.players.playing import Tally, play

SMALL = "###### #@...# #.##.# #...o# ######"
LARGE = "########### #@..#.....# #.#.#.###.# #.#...#...# #.#####.### #.....#..o# ###########"
RUGGED = "####### #@.,.o# #.###.# #.....# #######"


def mazes(*plans, **options):
    return [partial(Maze, plan, **options) for plan in plans]


def collected(world):
    return not world.coins


def test_the_explorer_maps_a_maze_whose_budget_bar_makes_every_frame_new():
    player = load_player("explorer")
    levels = mazes(LARGE, budget=30)
    assert play_levels(player, levels, collected, 400, lambda world: world.count >= 30)
    assert len(player.graph.views) <= LARGE.count(".") + 1


def test_after_one_win_the_planner_takes_the_shortest_way_through_a_new_maze():
    player = load_player("worldmodel")
    _, second, third = play_levels(player, mazes(SMALL, SMALL, LARGE), collected, 100)
    assert (len(second), len(third)) == (5, 20)
    assert "green" in player.explain()
    assert "induced from a win" in player.explain()
    assert "14" in player.beliefs[0].statement


def test_what_has_killed_once_is_avoided_on_the_next_level():
    deaths = []

    def lost(world):
        deaths.append(world.marks[world.hero] == ",")
        return deaths[-1]

    taken = play_levels(load_player("worldmodel"), mazes(RUGGED, RUGGED), collected, 80, lost)
    assert sum(deaths) == 1
    assert len(taken[1]) == 8


def test_a_large_level_that_leads_nowhere_is_begun_afresh(monkeypatch):
    monkeypatch.setattr("rulegym.agents.players.worldmodel.ATTEMPT", 20)
    monkeypatch.setattr("rulegym.agents.players.worldmodel.SPELL", 5)
    barren = partial(Maze, LARGE.replace("o", "."))
    player, world, info = load_player("worldmodel"), barren(), info_of((1, 2, 3, 4))
    player.reset(world.frame(), info)
    for _ in range(40):
        action = player.act(world.frame(), info)
        if "afresh" in player.explain():
            break
        if action:
            world.step((action, 0, 0))
        else:
            world = barren()
    assert (action, len(player.graph.views)) == (0, 1)


@pytest.mark.parametrize("game", ["gems", "crates"])
def test_the_planner_wins_a_bundled_game_in_few_more_actions_than_its_solver(game):
    tally, shortest = Tally(), [len(solution) for solution in solve(game, 3)]
    play(ArcAgi3Env(game, animation=True), load_player("worldmodel"), 300, 3, tally)
    assert len(tally.level_actions) == len(shortest)
    assert sum(tally.level_actions[1:]) <= 2.5 * sum(shortest[1:])


@pytest.mark.parametrize("name", SHIPPED_PLAYERS)
def test_a_seed_fixes_the_actions_and_a_new_game_starts_from_nothing(name):
    def actions(player, game):
        player.seed(5)
        env, taken = ArcAgi3Env(game), []
        observation, info = env.reset(seed=1)
        player.reset(observation, info)
        for _ in range(25):
            taken.append(player.act(observation, info))
            assert info["action_mask"][taken[-1]]
            observation, *_, info = env.step(taken[-1])
        return taken

    used = load_player(name)
    actions(used, "bridges")
    assert actions(used, "bridges") == actions(load_player(name), "bridges")


@pytest.mark.parametrize("name", SHIPPED_PLAYERS)
@pytest.mark.parametrize("available", [(), (7,), (1, 2, 3, 4, 5, 6, 7)])
def test_noise_and_blank_frames_still_get_legal_actions(name, available):
    player, info, rng = load_player(name), info_of(available), np.random.default_rng(0)
    frames = [rng.integers(high, size=(64, 64), dtype=np.uint8) for high in (16, 1, 1, 2, 16, 1)]
    player.reset(frames[0], info)
    for step, frame in enumerate(frames):
        info = info_of(available, step // 4, frames=(frames[step - 1], frame))
        assert info["action_mask"][player.act(frame, info)]


def test_a_player_learns_from_the_moves_that_a_person_makes_for_it():
    player, world, info = load_player("worldmodel"), Maze(SMALL), info_of((1, 2, 3, 4))
    player.reset(world.frame(), info)
    for key in (1, 4, 4, 4, 2):
        player.follow(world.frame(), info, key)
        world.step((key, 0, 0))
    assert player.act(world.frame(), info) == 2


def test_a_mistyped_name_or_a_class_that_cannot_act_is_refused():
    with pytest.raises(InputError, match="Did you mean explorer"):
        load_player("exploer")
    with pytest.raises(InputError, match="needs a method reset"):
        load_player("collections:Counter")
