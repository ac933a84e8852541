from functools import partial

import numpy as np
import pytest
from player_driving import info_of, play_levels
from small_worlds import SmallWorld

from rulegym.agents.players import SHIPPED_PLAYERS, load_player
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.games import solve
from rulegym.envs.errors import InputError
from rulegym.eval.players.playing import Tally, play


class Timed(SmallWorld):
    """A bar along the top edge makes every frame new."""

    count = 0

    def step(self, action):
        self.count += 1
        return super().step(action)

    def frame(self):
        frame = super().frame()
        frame[0, : 64 - self.count] = self.colours["k"]
        return frame


def test_the_explorer_maps_a_room_whose_budget_bar_makes_every_frame_new():
    player, levels = load_player("explorer"), [partial(Timed, "plain", 0, 0)]
    assert play_levels(player, levels, lambda w: w.won, 400, lambda w: w.count >= 32)
    assert len(player.graph.states) <= 44


@pytest.mark.parametrize("game", ["gems", "crates"])
def test_the_planner_wins_a_bundled_game_in_few_more_actions_than_its_solver(game):
    tally, shortest = Tally(), [len(solution) for solution in solve(game, 3)]
    play(ArcAgi3Env(game, animation=True), load_player("worldmodel"), 300, 3, tally)
    assert len(tally.level_actions) == len(shortest)
    assert sum(tally.level_actions[1:]) <= 2.5 * sum(shortest[1:])


@pytest.mark.parametrize("name", SHIPPED_PLAYERS)
def test_a_seed_fixes_the_actions(name):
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

    assert actions(load_player(name, seed=9), "bridges") == actions(load_player(name), "bridges")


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
    player, info = load_player("worldmodel"), info_of((1, 2, 3, 4))
    world = SmallWorld("plain", 0, 0)
    player.reset(world.frame(), info)
    for key in (1, 2, 3, 4, 4, 3, 2, 1):
        player.follow(world.frame(), info, key)
        world.step((key, 0, 0))
    player.act(world.frame(), info)
    assert dict(player.theory.controls.arrows) == world.ways


def test_a_mistyped_name_or_a_class_that_cannot_act_is_refused():
    with pytest.raises(InputError, match="Did you mean explorer"):
        load_player("exploer")
    with pytest.raises(InputError, match="needs a method reset"):
        load_player("collections:Counter")


def test_a_player_reads_the_templates_that_it_is_given(tmp_path):
    (path := tmp_path / "mine.txt").write_text("A thing flies.")
    with pytest.raises(InputError, match=r"mine\.txt"):
        load_player(f"worldmodel(templates={str(path)!r})")
