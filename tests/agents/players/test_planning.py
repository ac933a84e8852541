from dataclasses import replace
from functools import partial

import pytest
from player_driving import info_of, play_levels
from small_worlds import SmallWorld
from toy_worlds import Collecting

from rulegym.agents.players import load_player
from rulegym.agents.players.arc import Reply
from rulegym.agents.players.worldmodel import WorldModelPlayer
from rulegym.envs.arc3.actions import decode
from rulegym.worldmodel import Ending, Theory
from rulegym.worldmodel.grids import COLOUR_NAMES

KEYS = 1, 2, 3, 4


def play(player, mechanic, levels=5, guise=0, limit=250):
    """The actions that each level took, and those of its shortest solution."""
    worlds = [partial(SmallWorld, mechanic, guise, level) for level in range(levels)]
    taken = play_levels(player, worlds, lambda w: w.won, limit, lambda w: w.lost)
    return [*map(len, taken)], [world().shortest for world in worlds]


def is_near_shortest(taken, shortest, slack=1.5):
    return len(taken) == len(shortest) and sum(taken[2:]) <= slack * sum(shortest[2:])


@pytest.mark.parametrize(
    "mechanic", ["plain", "doors", "belts", "portals", "barrels", "patrols", "lava"]
)
def test_the_theory_gives_nearly_shortest_ways_from_the_third_level_on(mechanic):
    # A door that opens takes a second law of walking, which needs more than one example.
    slack = 1.75 if mechanic == "doors" else 1.5
    assert is_near_shortest(*play(WorldModelPlayer(), mechanic), slack)
    assert not is_near_shortest(*play(WorldModelPlayer(theory=False), mechanic, limit=100), slack)


def test_with_no_theory_it_is_the_explorer():
    ablated, explorer = load_player("worldmodel(theory=False)", 3), load_player("explorer", 3)
    assert play(ablated, "plain", 2, limit=400) == play(explorer, "plain", 2, limit=400)
    assert not len(ablated.theory)


def test_it_explains_its_goal_its_plan_and_the_laws_and_sketches_them():
    player, world = WorldModelPlayer(), SmallWorld("plain", 0, 2)
    play(player, "plain", 2)
    player.act(world.frame(), info_of(KEYS, levels=2))
    goal, plan, *laws = player.explain().splitlines()
    exit_ = COLOUR_NAMES[world.colours["X"]]
    assert goal == f"Goal: an arrow meets anything {exit_} (induced from a win)"
    assert plan.split()[1].rstrip(",") in ("up", "down", "left", "right")
    assert laws
    assert all(law.removeprefix("Law: ") in str(player.theory) for law in laws)
    way, clicks, named = player.sketch()
    assert (len(way), clicks) == (world.shortest + 1, [])
    assert (named == (world.frame() == world.colours["X"])).all()
    assert named[way[-1][::-1]]


def test_a_saved_theory_takes_it_to_the_exit_of_a_first_level_with_no_experiment():
    teacher, world = WorldModelPlayer(), SmallWorld("belts", 3, 0)
    (untaught, *_), _ = play(teacher, "belts", guise=3)
    assert len(teacher.theory.goals) == 1
    pupil = WorldModelPlayer(Theory.parse(str(teacher.theory)))
    assert play(pupil, "belts", 1, guise=3)[0][0] == world.shortest < untaught


def test_what_has_killed_is_not_walked_into_on_later_levels():
    deaths = []
    worlds = [partial(SmallWorld, "lava", 0, level) for level in range(6)]

    def lost(world):
        deaths.append(world.lost)
        return world.lost

    first, *later = play_levels(WorldModelPlayer(), worlds, lambda w: w.won, 200, lost)
    assert len(later) == 5
    assert sum(deaths[: len(first)]) == sum(deaths) > 0


def test_a_wall_that_does_not_show_is_gone_round():
    class Haunted(SmallWorld):
        def frame(self):
            frame = super().frame()
            inside = frame[11:53, 11:53]
            inside[inside == self.colours["#"]] = self.colours["."]
            return frame

    worlds = [partial(Haunted, "plain", 0, level) for level in range(4)]
    assert len(play_levels(WorldModelPlayer(), worlds, lambda w: w.won, 150)) == 4


def test_it_plays_a_small_grid_with_other_keys_and_no_restart():
    world, player, wins = Collecting(0, range(100, 116), range(20, 28)), WorldModelPlayer(), 0
    keys = tuple(world.keys.values())
    player.begin(Reply(world.frame(), keys))
    for _ in range(120):
        action = player.choose()
        ending, last = world.step(action.key), world.frame()
        wins += ending == Ending.WIN
        player.observe(action, Reply(world.start() if ending else last, keys, ending, (last,)))
    assert wins >= 6


@pytest.mark.parametrize("guise", range(3))
def test_a_goal_that_is_typed_into_a_theory_is_pursued_until_it_fails(guise):
    teacher, world = WorldModelPlayer(), SmallWorld("barrels", guise, 3)
    play(teacher, "barrels", 3, guise)
    laws = str(replace(teacher.theory, goals=()))
    barrel, place = (COLOUR_NAMES[world.colours[mark]] for mark in "$_")

    def pupil_of(goal):
        pupil = WorldModelPlayer(Theory.parse(f"{laws}\nThe level is won when {goal}."))
        world, aims = SmallWorld("barrels", guise, 3), []
        pupil.reset(world.frame(), info_of(KEYS))
        for _ in range(3):  # It may have to move first, to find out which thing it steers.
            world.step(decode(pupil.act(world.frame(), info_of(KEYS))))
            aims.append(pupil.explain().splitlines()[0])
        assert f"Goal: {goal} (given)" in aims
        return pupil

    right = pupil_of(f"everything {place} has anything {barrel} here")
    wrong = pupil_of(f"an arrow meets anything {place}")
    given = right.theory.goals, wrong.theory.goals
    assert [len(play(pupil, "barrels", 2, guise)[0]) for pupil in (right, wrong)] == [2, 2]
    assert right.theory.goals == given[0]
    assert wrong.theory.goals not in ((), given[1])
