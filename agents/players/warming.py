"""Compile a player's hot loops before its first action, by letting a throwaway one play."""

import sys
import threading

from ...envs.arc3.environment import ArcAgi3Env
from ...envs.arc3.games import BUNDLED
from ...envs.rollout import Rollout
from . import SHIPPED_PLAYERS, load_player

LOADING_ACTIONS = 4
"""Per game, where compiled code has only to be read from numba's cache."""
COMPILING_ACTIONS = 120
"""Per game, once anything has been compiled, so that rarely used loops are reached too."""

_warm: set[str] = set()
_lock = threading.Lock()


def warm_up(name: str) -> None:
    """Warm up a shipped player, once per process. Other threads wait until it is done.

    A user's own player is left alone, since its moves may cost money or be recorded.
    """
    bare_name = name.partition("(")[0].strip()
    with _lock:
        if bare_name in SHIPPED_PLAYERS and name not in _warm:
            _play_bundled_games(name)
            _warm.add(name)


def _play_bundled_games(name: str) -> None:
    from numba.core import event

    print(f"Warming up the {name} player. A first run may compile for a minute.", file=sys.stderr)
    with event.install_recorder("numba:compile") as compilations:
        for number, game in enumerate(BUNDLED.values(), 1):
            rollout, player = Rollout(ArcAgi3Env(game, animation=True)), load_player(name, 0)
            player.reset(*rollout.reset(seed=0))
            for taken, _ in enumerate(rollout.run(player.act, COMPILING_ACTIONS), 1):
                if rollout.terminated or (taken >= LOADING_ACTIONS and not compilations.buffer):
                    break
            if compilations.buffer:
                print(f"Compiling: {number} of {len(BUNDLED)} games played.", file=sys.stderr)
