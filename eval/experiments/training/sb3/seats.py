"""What is particular to training each seat: its environment, its network and its test."""

from contextlib import closing
from statistics import fmean
from typing import Any, cast

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from .....agents.pairs import Game, Partners, load_executor
from .....agents.players import Player, load_player
from .....agents.sb3.blueprints import Blueprint, PlayerBlueprint, SpeakerBlueprint, WorldBlueprint
from .....agents.sb3.boards import CanvasEnv, PolicyCanvas
from .....agents.sb3.player import load_player as load_policy_player
from .....agents.sb3.saved import load_agent
from .....agents.sb3.vectors import GymnasiumVecEnv
from .....envs.arc3.actions import CLICK
from .....envs.arc3.catalog import find_game
from .....envs.arc3.environment import ArcAgi3Env
from .....envs.gridworlds import GridWorld, World
from .....envs.referential import load_source
from .....envs.referential.vector import SpeakerVectorEnv
from .....envs.wrappers.actions import ActionMenu, MenuActions
from ....players.playing import play
from ....referential.evaluation import score_pair, split_rng
from ....referential.interactions import interact
from ....runs import Run
from ....worlds.settings import open_with_time_limit
from .episodes import EpisodeLog, row_of
from .settings import Sb3Settings

PLAYERS, WORLDS, SPEAKERS = 16, 8, 128
SCORED_SEEDS = 10
LONGEST_EPISODE = 1000
CONSTANTS_TRIED = 40
NO_EPISODE = (
    "No episode ended in the training or in the test, so a return is missing. If the world has no "
    """time limit, give it one with --env-kwargs '{"max_episode_steps": 200}'."""
)


class SeatTraining:
    """The base of the training of one seat, such as a player or a speaker."""

    learning_rate = 1e-3
    blueprint: Blueprint

    def environments(self, run: Run) -> VecEnv:
        """The environments for a training that goes on from the run's log."""
        raise NotImplementedError

    def news(self) -> dict[str, Any]:
        """Return the entries that this seat adds to the next line of the log."""
        return {}

    def score(self, run: Run) -> dict[str, Any]:
        """The results of a run whose training has ended."""
        raise NotImplementedError


class PlayerTraining(SeatTraining):
    """The training of an ARC-AGI-3 player.

    The policy gets the keys that the game offers and, if it takes clicks, one for each entity.
    """

    def __init__(self, settings: Sb3Settings) -> None:
        self.settings = settings
        self.game = find_game(settings.game, settings.games_dir)
        with closing(ArcAgi3Env(self.game)) as env:
            env.reset(seed=settings.seed)
            offered = env.last_step.available_actions
        keys = tuple(number for number in offered if number != CLICK)
        self.menu = ActionMenu(keys, settings.slots if CLICK in offered else 0)
        self.blueprint = PlayerBlueprint(
            algorithm=settings.algorithm, width=settings.width or 32, menu=self.menu
        )

    def environments(self, run: Run) -> VecEnv:
        return DummyVecEnv([self._environment] * PLAYERS)

    def _environment(self) -> gymnasium.Env[Any, Any]:
        env = MenuActions(ArcAgi3Env(self.game, terminate_on_game_over=True), self.menu)
        return gymnasium.wrappers.TimeLimit(env, LONGEST_EPISODE)

    def score(self, run: Run) -> dict[str, Any]:
        """Count the levels won on seeds that training never starts from, beside random play's."""
        players = {"levels": str(run.folder.resolve()), "random_levels": "random"}
        games = {
            f"{self.game.id} seed {seed}": {
                key: self._levels(load_player(name, seed), seed) for key, name in players.items()
            }
            for seed in range(SCORED_SEEDS)
        }
        summary = {key: fmean(row[key] for row in games.values()) for key in players}
        return {"summary": summary, "games": games}

    def _levels(self, player: Player, seed: int) -> int:
        with closing(ArcAgi3Env(self.game)) as env:
            return play(env, player, self.settings.actions, seed).wins


class WorldTraining(SeatTraining):
    """The training of a player in any grid world, as `eval agent --env` plays it.

    The policy's canvas starts as the size of the first board.
    """

    def __init__(self, settings: Sb3Settings, env: str) -> None:
        self.settings, self.world = settings, World(env, settings.env_kwargs, settings.wrapper)
        self.log = EpisodeLog([])
        with closing(self._open()) as world:
            world.reset(seed=settings.seed)
            canvas = PolicyCanvas.around(world.last_step)
        self.blueprint = WorldBlueprint(
            algorithm=settings.algorithm, width=settings.width or 16, canvas=canvas
        )

    def environments(self, run: Run) -> VecEnv:
        self.log = EpisodeLog(run.metrics())
        return DummyVecEnv([self._environment] * WORLDS)

    def _environment(self) -> CanvasEnv:
        canvas = cast(WorldBlueprint, self.blueprint).canvas
        return CanvasEnv(self._open(), canvas, self.log.watcher())

    def news(self) -> dict[str, Any]:
        return self.log.drain()

    def score(self, run: Run) -> dict[str, Any]:
        """The episodes of the training, and the frozen policy's mean return in a test after it."""
        row, player = row_of(run.metrics()), load_policy_player(run.folder).frozen()
        with closing(self._open()) as world:
            frozen = play(world, player, self.settings.actions, self.settings.seed).mean_return
        totals = {key: value for key, value in row.items() if not isinstance(value, list)}
        notes = [] if row["episodes"] and frozen is not None else [NO_EPISODE]
        summary = totals | {"frozen_return": frozen}
        return {"summary": summary, "games": {self.world.id: row}, "notes": notes}

    def _open(self) -> GridWorld:
        return cast(GridWorld, open_with_time_limit(self.world, self.settings.step_seconds))


class SpeakerTraining(SeatTraining):
    learning_rate = 3e-3

    def __init__(self, settings: Sb3Settings) -> None:
        self.settings = settings
        self.source = load_source(settings.library)
        Game(None, settings.message_length, settings.vocabulary)  # Refuses impossible channels.
        self.blueprint = SpeakerBlueprint(
            algorithm=settings.algorithm,
            width=settings.width or 128,
            demonstrations=self.source.demonstrations,
            canvas=self.source.canvas,
            length=settings.message_length,
            vocabulary=settings.vocabulary,
        )

    def environments(self, run: Run) -> VecEnv:
        options = self.settings.model_dump(
            include={"split", "partner", "reward", "message_length", "vocabulary"}
        )
        return GymnasiumVecEnv(SpeakerVectorEnv(SPEAKERS, library=self.source, **options))

    def score(self, run: Run) -> dict[str, Any]:
        """Measure exact match on fresh episodes, beside that of the best constant message found."""
        pair = Partners(load_agent(run.folder), load_executor(self.settings.partner))
        split = self.settings.split
        results = score_pair(pair, self.source, [split])
        played = interact(pair, self.source.exam(split, split_rng(0, split)))
        said, counts = np.unique(played.messages, axis=0, return_counts=True)
        constants = [np.zeros_like(said[0]), *said[np.argsort(-counts)[:CONSTANTS_TRIED]]]
        best = max(
            played.answered_again(
                pair.executor, np.tile(message, (len(played), 1))
            ).scores.exact_match.mean()
            for message in constants
        )
        return results | {"summary": results["summary"] | {"best_constant_exact_match": best}}


def seat_for(settings: Sb3Settings) -> SeatTraining:
    if settings.env is not None:
        return WorldTraining(settings, settings.env)
    return PlayerTraining(settings) if settings.seat == "player" else SpeakerTraining(settings)
