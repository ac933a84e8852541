"""Build the screen that `rulegym play` shows, from its options."""

from pathlib import Path

from ....agents.players import load_player
from ....agents.players.worldmodel import WorldModelPlayer
from ....envs.arc3.environment import ArcAgi3Env
from ....envs.arc3.recorder import Record
from ....envs.gridworlds import World
from .learner import load_learner
from .match import Match
from .play import PlayScreen
from .world import WorldScreen, open_drawn


def open_game(
    game: str | World | None = None,
    *,
    games_dir: Path | None = None,
    level: int = 0,
    levels: Path | None = None,
    online: bool = False,
    agent: str | None = None,
    model: str = "symbolic",
    record: Path | None = None,
    seed: int = 0,
    speed: float = 4,
) -> PlayScreen:
    """A screen for a game or a grid world, with its agent and model given by name.

    An agent that has a world model shows its own, unless the model is `none`.
    """
    if isinstance(game, World):
        env, screen = open_drawn(game), WorldScreen
    else:
        env = ArcAgi3Env(game, games_dir, level, animation=True, online=online, levels=levels)
        screen = PlayScreen
    player = None if agent is None else load_player(agent, seed)
    match = Match(env if record is None else Record(env, record), player, agent or "")
    learner = load_learner(model, for_arc3=not isinstance(game, World))
    if learner and isinstance(player, WorldModelPlayer):
        learner.name = "its own"
    return screen(match, learner, seed, speed)
