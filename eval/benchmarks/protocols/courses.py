"""PuzzleScript and VGDL games, whose first few levels are met one after another as a course."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from ....agents.players import load_player
from ....envs import vgdl
from ....envs.errors import require_extra
from ....envs.puzzlescript import PuzzleScriptEnv
from ....envs.puzzlescript.engine import find_engine
from ....envs.puzzlescript.files import find_game, read_game
from ....envs.rollout import Rollout
from ...players import play
from ...worldmodel.lives import Event, NewBoard, Transition
from ..tasks import BenchmarkSettings, BenchmarkTask, Row
from .base import GameProtocol, place_of

type LevelledEnv = PuzzleScriptEnv | vgdl.VGDLEnv

NEW_ACTION = 0.6
"""How often random play draws its action afresh. Otherwise it repeats one, so as to get about."""


class CourseWrapper(gymnasium.Wrapper[Any, Any, Any, Any]):
    """A wrapper that plays a game's first `levels` in order.

    Each is played until it is won, or has taken `actions` in all.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], levels: int, actions: int) -> None:
        super().__init__(env)
        self.count = min(levels, len(env.get_wrapper_attr("level_shapes")))
        self.passed = self.wins = self._spent = 0
        self._actions = actions

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        grid, _ = self.env.reset(seed=seed, options={"level": self.passed % self.count})
        return grid, {}

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        grid, reward, ended, _, info = self.env.step(action)
        self._spent += 1
        won, late = info["is_success"], self._spent >= self._actions
        if won or late:
            self.passed, self.wins, self._spent = self.passed + 1, self.wins + won, 0
        return grid, reward, ended, late and not ended, {"is_success": won}


class CourseProtocol(GameProtocol):
    """The protocol for games that are played as a course of levels.

    A player keeps what it learns from level to level, and so does a model.
    """

    options = ("games_dir",)
    odds: tuple[float, ...]
    """The probability of each action in random play."""

    @abstractmethod
    def open(self, task: BenchmarkTask) -> LevelledEnv:
        """Open the game, which stays on a level until `reset` is told another."""

    def play(self, task: BenchmarkTask, agent: str, seed: int) -> Row:
        player = load_player(agent, seed)
        with closing(CourseWrapper(self.open(task), task.levels or 1, task.actions)) as course:
            budget = course.count * task.actions
            tally = play(
                course, player, budget, seed, until=lambda _: course.passed >= course.count
            )
        return {
            "share_won": course.wins / course.count,
            "levels": course.wins,
            "win_levels": course.count,
            "actions": tally.actions,
            "ms_per_action": 1000 * tally.thinking / tally.actions,
        }

    def life(self, task: BenchmarkTask, seed: int) -> Iterator[Event]:
        """Yield random play on each level in turn. A game with too few levels repeats them."""
        rng = np.random.default_rng(seed)
        with closing(self.open(task)) as env:
            rollout = Rollout(env)
            for number in range(task.levels or 1):
                level = number % len(env.level_shapes)
                yield from self._wander(rollout, level, task.actions, seed, rng)

    def _wander(
        self, rollout: Rollout, level: int, actions: int, seed: int, rng: np.random.Generator
    ) -> Iterator[Event]:
        """Play a level at random, and yield its boards without their padding.

        A step that ends the level is not shown, and the level then starts again.
        """
        height, width = rollout.env.get_wrapper_attr("level_shapes")[level]
        action = 0

        def choose(*_: Any) -> int:
            nonlocal action
            if rng.random() < NEW_ACTION:
                action = int(rng.choice(len(self.odds), p=self.odds))
            return action

        while actions:
            grid, action = rollout.reset(seed, {"level": level})[0][:height, :width], 0
            yield NewBoard(grid)
            for _ in rollout.run(choose, actions):
                actions -= 1
                if rollout.info["outcome"] is not None:
                    break
                before, grid = grid, rollout.observation[:height, :width]
                yield Transition(before, action, grid)


class PuzzleScriptCourses(CourseProtocol):
    """The protocol for PuzzleScript. A task's path is its file, and random play never restarts."""

    odds = (0.225, 0.225, 0.225, 0.225, 0.1)

    def check(self, settings: BenchmarkSettings) -> None:
        require_extra("puzzlescript", "py_mini_racer")
        find_engine(None)

    def games_at_hand(self, settings: BenchmarkSettings) -> list[str]:
        if settings.games_dir is None:
            return []
        return sorted(path.stem for path in settings.games_dir.glob("*.txt"))

    def locate(self, task: BenchmarkTask, settings: BenchmarkSettings) -> BenchmarkTask:
        engine, game = find_engine(None), task.name
        if settings.games_dir is not None and game in self.games_at_hand(settings):
            game = settings.games_dir / f"{game}.txt"
        path = find_game(game, engine)
        return task.found(path, read_game(path).encode(), engine=engine)

    def open(self, task: BenchmarkTask) -> PuzzleScriptEnv:
        rules = {"advance": False, "levels": task.levels, "must_settle": False}
        return PuzzleScriptEnv(place_of(task), task.engine, **rules)


class VGDLCourses(CourseProtocol):
    """The protocol for VGDL. A task's path is the folder of its game's files."""

    odds = (0.05, 0.225, 0.225, 0.225, 0.225, 0.05)

    def check(self, settings: BenchmarkSettings) -> None:
        vgdl.find_checkout()

    def games_at_hand(self, settings: BenchmarkSettings) -> list[str]:
        return vgdl.games_in(self._folder(settings))

    def locate(self, task: BenchmarkTask, settings: BenchmarkSettings) -> BenchmarkTask:
        folder = self._folder(settings)
        levels = vgdl.read_levels(task.name, folder)
        text = "".join(level.rules + level.map for level in levels)
        return task.found(folder, text.encode(), engine=vgdl.find_checkout())

    def open(self, task: BenchmarkTask) -> vgdl.VGDLEnv:
        return vgdl.VGDLEnv(task.name, advance=False, checkout=task.engine, games_dir=task.path)

    def _folder(self, settings: BenchmarkSettings) -> Path:
        return settings.games_dir or vgdl.find_checkout() / vgdl.GAMES_FOLDER
