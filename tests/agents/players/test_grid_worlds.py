import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from meadow import Meadow
from minigrid.wrappers import FullyObsWrapper

from rulegym.agents.players import load_player
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.outcomes import EpisodeOutcome
from rulegym.eval.players import play

FLOOR, WALKER, GATE, COIN, MUD = range(5)
WAYS = (0, 1), (1, 0), (0, -1), (-1, 0)


class Field(gymnasium.Env):
    """An open field, scattered anew for each episode. A step may slip."""

    def __init__(self, things, side=7, slip=0.0, layout=None):
        self.things, self.side, self.slip, self.layout = things, side, slip, layout
        self.action_space = spaces.Discrete(4)
        self.observation_space = spaces.Box(0, MUD, (side, side), int)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        rng = self.np_random if self.layout is None else np.random.default_rng(self.layout)
        self.ground = np.zeros((self.side, self.side), int)
        start, *places = rng.permutation(self.side**2)[: len(self.things) + 1]
        self.ground.flat[places], self.at = self.things, divmod(start, self.side)
        return self._observe(), {}

    def _observe(self):
        grid = self.ground.copy()
        grid[self.at] = WALKER
        return grid

    def step(self, action):
        action = self.np_random.integers(4) if self.np_random.random() < self.slip else action
        self.at = tuple(np.clip(np.add(self.at, WAYS[action]), 0, self.side - 1))
        met = self.ground[self.at]
        self.ground[self.at] *= met != COIN
        return (
            self._observe(),
            {GATE: 1.0, COIN: 0.25, MUD: -1.0}.get(met, 0.0),
            met == GATE,
            False,
            {},
        )


def episodes(env, count, agent="worldmodel", limit=100):
    env = gymnasium.wrappers.TimeLimit(env, limit)
    player = load_player(agent, 0) if isinstance(agent, str) else agent
    return play(env, player, count * limit, 0, until=lambda t: len(t.episodes) == count).episodes


@pytest.mark.parametrize("task", ["DoorKey-6x6", "Unlock"])
def test_the_theory_wins_minigrid_in_few_steps_whatever_the_colours(task):
    def later(agent):
        env = FullyObsWrapper(gymnasium.make(f"MiniGrid-{task}-v0"))
        return [
            e.outcome is EpisodeOutcome.WON and e.actions < 25 for e in episodes(env, 9, agent)[3:]
        ]

    assert all(later("worldmodel"))
    assert not any(later("worldmodel(theory=False)"))


@pytest.mark.parametrize("seed", range(2))
def test_a_key_is_tried_on_a_new_thing_with_the_hands_that_it_has_needed(seed):
    env = FullyObsWrapper(gymnasium.make("MiniGrid-UnlockPickup-v0", max_steps=80))
    assert play(env, load_player("worldmodel", seed), 480, seed, until=lambda t: t.wins).wins


def test_a_door_is_opened_before_any_move_has_shown_which_look_faces_it():
    env = FullyObsWrapper(gymnasium.make("MiniGrid-DoorKey-5x5-v0"))
    assert play(env, load_player("worldmodel", 4), 250, 4).wins


@pytest.mark.parametrize("seed", range(2))
def test_turns_before_the_first_move_are_read_as_neither_paint_nor_undoing(seed):
    # On seed 0, the first move bares the only cell of floor.
    player, env = load_player("worldmodel", seed), gymnasium.make("MiniGrid-KeyCorridorS3R1-v0")
    assert play(FullyObsWrapper(env), player, 270, seed, until=lambda t: t.wins).wins
    turning = [line for line in str(player.theory).splitlines() if "action is right" in line]
    assert player.theory.undo == ()
    assert {line.startswith("The agent turns") for line in turning} == {True}


def test_both_turns_are_known_although_the_goal_can_be_reached_with_one():
    player, env = load_player("worldmodel", 0), gymnasium.make("MiniGrid-DoorKey-8x8-v0")
    play(FullyObsWrapper(env), player, 250, 0)
    model, frames = player.model, set()
    for turn in (0, 1):
        state = model.state
        for _ in range(4):
            frames.add((turn, (state := model.imagine(state, turn).state).frame.tobytes()))
        assert np.array_equal(state.frame, model.state.frame)
    assert len(frames) == 8


def test_coins_are_gathered_before_the_gate():
    rewards = [episode.reward for episode in episodes(Field([GATE, COIN, COIN, COIN]), 10)]
    assert rewards[-4:] == [1.75] * 4


def test_coins_are_sought_where_nothing_wins():
    assert [episode.reward for episode in episodes(Field([COIN] * 3), 6, limit=25)[3:]] == [
        0.75
    ] * 3


def test_what_is_penalised_is_gone_round():
    player = load_player("worldmodel", 0)
    assert play(Field([MUD] * 7), player, 40, 0).reward < 0
    rewards = [episode.reward for episode in episodes(Field([GATE, *[MUD] * 7]), 16, player)]
    assert rewards[6:] == [1] * 10


@pytest.mark.parametrize("seed", range(3))
def test_what_no_winning_way_touches_is_tried_in_the_end(seed):
    play(Meadow(), player := load_player("worldmodel", seed), 200)
    assert "loses if anything value 4 is here" in str(player.theory)


def test_a_level_that_comes_back_is_won_by_the_shortest_way():
    assert [episode[:2] for episode in episodes(Meadow(), 8)[4:]] == [(4, EpisodeOutcome.WON)] * 4


def test_slips_do_not_wear_out_the_goal_of_a_level_that_comes_back():
    env = gymnasium.wrappers.TimeLimit(Field([GATE], slip=0.2, layout=1), 30)
    play(env, player := load_player("worldmodel", 0), 400, 0)
    later = play(env, player.frozen(), 200, 1).episodes
    assert {episode.outcome for episode in later} == {EpisodeOutcome.WON}


def test_a_gate_at_the_very_edge_of_a_large_grid_is_no_display():
    class Corner(Field):
        def reset(self, **arguments):
            super().reset(**arguments)
            self.ground[-1, -1] = GATE
            return self._observe(), {}

    later = episodes(Corner([], side=34), 5, limit=200)[2:]
    assert all(episode.outcome is EpisodeOutcome.WON and episode.actions < 70 for episode in later)


def test_a_gate_is_found_among_hundreds_of_pillars():
    class Pillared(Field):
        def reset(self, **arguments):
            super().reset(**arguments)
            self.at, self.ground[1::2, 1::2] = (0, 0), MUD
            self.ground[*2 * self.np_random.integers(5, 20, 2)] = GATE
            return self._observe(), {}

    later = episodes(Pillared([], side=41), 4, limit=200)[1:]
    assert all(episode.outcome is EpisodeOutcome.WON for episode in later)


def test_sokoban_levels_with_bays_side_by_side_are_won(tmp_path):
    levels = [
        "#######|#@ $ .#|#     #|#######",
        "######|#    #|# $  #|#@ . #|#    #|######",
        "########|#      #|# $ $  #|#  #.. #|# $ . @#|#      #|########",
        "########|#..    #|#.. $$ #|#  # $ #|#  $  @#|#      #|########",
    ]
    (path := tmp_path / "levels.xsb").write_text("\n\n".join(levels))
    env = ArcAgi3Env("crates", levels=path, animation=True)
    assert len(play(env, load_player("worldmodel", 0), 250, 0).level_actions) == 4


@pytest.mark.parametrize("mask", ["info", "observation", "method"])
@pytest.mark.parametrize("agent", ["random", "explorer", "worldmodel"])
def test_a_mask_is_obeyed(agent, mask):
    assert play(Meadow("dict", wander=True, mask=mask), load_player(agent, 0), 150).wins > 0


def test_an_ending_that_stops_a_run_of_costs_is_sought():
    later = episodes(gymnasium.make("CliffWalking-v1", render_mode="ansi"), 8, limit=200)[-3:]
    assert later == [(13, EpisodeOutcome.ENDED, -13)] * 3


def test_an_ending_that_pays_nothing_is_avoided():
    class Pitted(Field):
        def step(self, action):
            observation, reward, won, *rest = super().step(action)
            return observation, max(reward, 0), won or reward < 0, *rest

    outcomes = [episode.outcome for episode in episodes(Pitted([GATE, *[MUD] * 7]), 30)]
    assert (EpisodeOutcome.ENDED in outcomes[:20], {*outcomes[20:]}) == (True, {EpisodeOutcome.WON})
