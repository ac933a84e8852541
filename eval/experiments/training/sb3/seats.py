"""For each seat: the environment to train in, the network's shape, and the test afterwards."""

from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from .....agents.pairs import Game, Partners, load_executor
from .....agents.players import Player, load_player
from .....agents.sb3.blueprints import PlayerBlueprint, SpeakerBlueprint
from .....agents.sb3.saved import load_agent
from .....agents.sb3.vectors import GymnasiumVecEnv
from .....envs.arc3.actions import CLICK
from .....envs.arc3.catalog import find_game
from .....envs.arc3.environment import ArcAgi3Env
from .....envs.referential import load_source
from .....envs.referential.vector import SpeakerVectorEnv
from .....envs.wrappers.actions import ActionMenu, MenuActions
from ....scoring.players.playing import play
from ....scoring.referential.evaluation import score_pair, split_rng
from ....scoring.referential.interactions import interact
from .settings import Sb3Settings

PLAYERS, SPEAKERS = 16, 128
SCORED_SEEDS = 10
LONGEST_EPISODE = 1000
CONSTANTS_TRIED = 40


class PlayerSeat:
    """The policy gets the keys that the game offers and, if it takes clicks, one an entity."""

    learning_rate = 1e-3

    def __init__(self, settings: Sb3Settings) -> None:
        self.settings = settings
        self.game = find_game(settings.game, settings.games_dir)
        with closing(ArcAgi3Env(self.game)) as env:
            env.reset(seed=settings.seed)
            offered = env.last_step.available_actions
        keys = tuple(number for number in offered if number != CLICK)
        menu = ActionMenu(keys, settings.slots if CLICK in offered else 0)
        self.blueprint = PlayerBlueprint(
            algorithm=settings.algorithm, width=settings.width or 32, menu=menu
        )

    def environments(self) -> VecEnv:
        return DummyVecEnv([self._environment] * PLAYERS)

    def _environment(self) -> gymnasium.Env[Any, Any]:
        env = MenuActions(ArcAgi3Env(self.game, terminate_on_game_over=True), self.blueprint.menu)
        return gymnasium.wrappers.TimeLimit(env, LONGEST_EPISODE)

    def score(self, folder: Path) -> dict[str, Any]:
        """Levels on seeds that training never starts from, beside random play's."""
        players = {"levels": str(folder.resolve()), "random_levels": "random"}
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


class SpeakerSeat:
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

    def environments(self) -> VecEnv:
        options = self.settings.model_dump(
            include={"split", "partner", "reward", "message_length", "vocabulary"}
        )
        return GymnasiumVecEnv(SpeakerVectorEnv(SPEAKERS, library=self.source, **options))

    def score(self, folder: Path) -> dict[str, Any]:
        """Exact match on fresh episodes, beside the best constant message that can be found."""
        pair = Partners(load_agent(folder), load_executor(self.settings.partner))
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


SEATS = {"player": PlayerSeat, "speaker": SpeakerSeat}
