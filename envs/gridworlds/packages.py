"""What popular packages of worlds say only in their own tables, or in their manuals."""

from typing import Any

import gymnasium

from .names import Names
from .spaces import bounds_of, entries_of, is_plane

TOY_TEXT_ACTIONS = {
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
}
MINATAR_ACTIONS = ("wait", "left", "up", "right", "down", "fire")


def known_names(env: gymnasium.Env[Any, Any]) -> Names:
    """The names of a world of MiniGrid, MinAtar or Gymnasium's toy text, or else none."""
    world: Any = env.unwrapped
    if _comes_from(env, "minigrid") and _has_bytes(env):
        from minigrid.core.constants import IDX_TO_COLOR, IDX_TO_OBJECT, STATE_TO_IDX

        states = {number: name for name, number in STATE_TO_IDX.items()}
        return Names((), ("object", "colour", "state"), (IDX_TO_OBJECT, IDX_TO_COLOR, states))
    if _comes_from(env, "minatar"):
        channels = {number: name for name, number in world.game.env.channels.items()}
        return Names.of([MINATAR_ACTIONS[number] for number in world.action_set], channels)
    if _comes_from(env, "gymnasium"):
        return Names(TOY_TEXT_ACTIONS.get(type(world).__name__, ()))
    return Names()


def known_channels_first(env: gymnasium.Env[Any, Any]) -> bool | None:
    """False for MinAtar's own observations, whose three sides may all be of one length."""
    untouched = env.observation_space is env.unwrapped.observation_space
    return False if untouched and _comes_from(env, "minatar") else None


def redundant_entries(env: gymnasium.Env[Any, Any]) -> tuple[str, ...]:
    """MiniGrid's full view shows the agent's direction, and its partial view is turned by it."""
    return ("direction",) if _comes_from(env, "minigrid") else ()


def _comes_from(env: gymnasium.Env[Any, Any], package: str) -> bool:
    """Every world derives from Gymnasium's `Env`, which says nothing of where it comes from."""
    bases = type(env.unwrapped).__mro__
    return any(b.__module__.startswith(f"{package}.") for b in bases if b is not gymnasium.Env)


def _has_bytes(env: gymnasium.Env[Any, Any]) -> bool:
    """MiniGrid's `SymbolicObsWrapper` gives three other channels, with other bounds."""
    planes = (space for _, space in entries_of(env.observation_space) if is_plane(space))
    return all(bounds_of(space) == (0, 255) for space in planes)
