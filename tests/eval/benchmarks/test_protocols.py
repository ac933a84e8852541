"""The protocols, on worlds so small that the right figures are known."""

from typing import ClassVar

import gymnasium
import numpy as np
import pytest

from rulegym.envs.outcomes import EpisodeOutcome
from rulegym.eval.benchmarks.protocols import PROTOCOLS, courses, episodes, sokoban
from rulegym.eval.benchmarks.tasks import BenchmarkSettings, BenchmarkTask
from rulegym.eval.players.playing import EndedEpisode
from rulegym.eval.worldmodel.lives import NewBoard, Transition

ONWARDS = 1
ONE_PUSH, TWO_PUSHES = "######\n#@$. #\n######\n", "######\n#@$ .#\n######\n"


class Corridors(gymnasium.Env):
    """Each level is a corridor, which is won by walking to its end. Other actions do nothing."""

    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, lengths=(3,)):
        self.level_shapes = [(2, length) for length in lengths]
        self.observation_space = gymnasium.spaces.Box(0, 1, (2, max(lengths)), np.int64)
        self.starts = []

    def reset(self, *, seed=None, options=None):
        self.level, self.place = (options or {}).get("level", 0), 0
        self.starts.append((self.level, seed))
        return self._grid(), {}

    def step(self, action):
        self.place += action == ONWARDS
        won = bool(self.place == self.level_shapes[self.level][1] - 1)
        return self._grid(), float(won), won, False, {"is_success": won}

    def _grid(self):
        grid = np.zeros(self.observation_space.shape, np.int64)
        grid[0, self.place] = 1
        return grid


class CorridorCourses(courses.CourseProtocol):
    odds = (0.2, 0.8)

    def __init__(self, *lengths):
        self.env = Corridors(lengths)

    def locate(self, task, settings):
        return task

    def open(self, task):
        return self.env


class Always:
    def __init__(self, action):
        self.action, self.acted = action, 0

    def reset(self, observation, info):
        pass

    def act(self, observation, info):
        self.acted += 1
        return self.action


class Freezing(Always):
    """Stands still while it learns, and walks once it is frozen."""

    copies: ClassVar = []

    def frozen(self):
        self.copies.append(Always(ONWARDS))
        return self.copies[-1]


def test_a_course_leaves_a_level_when_it_is_won_or_its_actions_are_spent(monkeypatch):
    monkeypatch.setattr(courses, "load_player", lambda *_: Always(ONWARDS))
    protocol = CorridorCourses(3, 12, 11, 4, 2)
    row = protocol.play(BenchmarkTask(name="c", actions=10, levels=4), "walker", 0)
    assert (row["levels"], row["win_levels"], row["actions"]) == (3, 4, 2 + 10 + 10 + 3)
    assert [level for level, _ in protocol.env.starts[:4]] == [0, 1, 2, 3]


def test_a_models_life_goes_round_the_levels_without_their_padding_or_their_last_steps():
    protocol = CorridorCourses(3, 50)
    life = list(protocol.life(BenchmarkTask(name="c", actions=20, levels=3), seed=0))
    steps = [event for event in life if isinstance(event, Transition)]
    boards = [event.frame.shape for event in life if isinstance(event, NewBoard)]
    assert boards.count((2, 50)) == 1
    assert boards[0] == boards[-1] == (2, 3)
    assert sum(step.after.shape == (2, 50) for step in steps) == 20
    assert not any(step.after[0, -1] for step in steps)
    assert all(np.array_equal(s.before, s.after) == (s.action != ONWARDS) for s in steps)


def test_copying_predicts_every_still_board_and_no_changed_one():
    row = CorridorCourses(50).predict(BenchmarkTask(name="c", actions=40, levels=1), "copy", 0)
    assert (row["exact_changes"], row["exact_stills"]) == (0, 1)


def test_the_symbolic_model_is_told_no_keys_outside_arc3(monkeypatch):
    from rulegym.eval.benchmarks.protocols import base

    built, load = [], base.load_model
    monkeypatch.setattr(
        base, "load_model", lambda *given: built.append(load(*given)) or load("copy")
    )
    CorridorCourses(9).predict(
        BenchmarkTask(name="c", actions=3, levels=1), "symbolic(templates=False)", 0
    )
    PROTOCOLS["arc3"].predict(BenchmarkTask(name="gems", actions=3), "symbolic", 0)
    assert [bool(model.theory.controls.arrows) for model in built] == [False, True]


@pytest.fixture
def corridor(monkeypatch):
    """The task of a registered world, and that world."""
    env = Corridors()
    spec = gymnasium.envs.registration.EnvSpec("Corridor-v0", lambda: env)
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    return BenchmarkTask(name=spec.id, actions=30, episodes=4), env


def test_the_frozen_copy_plays_the_test_episodes_on_another_seed(corridor, monkeypatch):
    (task, env), player = corridor, Freezing(0)
    monkeypatch.setattr(episodes, "load_player", lambda *_: player)
    row = PROTOCOLS["episodes"].play(task, "freezing", 7)
    assert (row["return"], row["won"], row["frozen"]) == ([1] * 4, [True] * 4, True)
    assert (player.acted, player.copies[-1].acted) == (30, 8)
    assert [seed for _, seed in env.starts if seed is not None] == [7, 1_000_007]


def test_a_player_that_cannot_freeze_is_tested_as_it_is_and_its_episodes_are_cut(
    corridor, monkeypatch
):
    monkeypatch.setattr(episodes, "load_player", lambda *_: Always(0))
    row = PROTOCOLS["episodes"].play(corridor[0].model_copy(update={"episodes": 1}), "idle", 0)
    assert (row["won"], row["frozen"], row["actions"]) == ([False], False, 30 + 2500)


@pytest.mark.parametrize(
    ("outcomes", "steps"),
    [("W" * 19, None), ("LL" + "W" * 18, 200), ("LLL" + "W" * 18, 210), ("WWWWL" * 20, None)],
)
def test_a_world_is_learned_at_the_end_of_twenty_episodes_with_eighteen_wins(outcomes, steps):
    played = [
        EndedEpisode(10, EpisodeOutcome.WON if o == "W" else EpisodeOutcome.LOST, 0)
        for o in outcomes
    ]
    assert episodes.steps_to_learn(played) == steps


def test_the_first_levels_of_a_stretch_do_not_count(tmp_path, monkeypatch):
    (tmp_path / "walkers.py").write_text(
        "class Pusher:\n"
        "    '''Pushes once in each level, and gives it up if that did not win it.'''\n"
        "    def reset(self, observation, info): self.pushed = False\n"
        "    def act(self, observation, info):\n"
        "        self.pushed = bool(info['outcome']) or not self.pushed\n"
        "        return 4 if self.pushed else 0\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sokoban, "UNCOUNTED", 2)
    levels = [TWO_PUSHES, ONE_PUSH, TWO_PUSHES, ONE_PUSH, TWO_PUSHES, ONE_PUSH, ONE_PUSH]
    (tmp_path / "levels.txt").write_text("\n".join(levels))
    settings = BenchmarkSettings(suite="boxoban", levels=tmp_path / "levels.txt")
    task = PROTOCOLS["sokoban"].locate(
        BenchmarkTask(name="2-6", actions=100, episodes=99), settings
    )
    assert PROTOCOLS["sokoban"].play(task, "walkers:Pusher", 0)["won"] == [True, False, True]
