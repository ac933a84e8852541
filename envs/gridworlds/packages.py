"""Facts about popular packages of worlds, which they state only in their tables or manuals."""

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
    """Return False for MinAtar's own observations, whose three axes may be equally long."""
    untouched = env.observation_space is env.unwrapped.observation_space
    return False if untouched and _comes_from(env, "minatar") else None


def redundant_entries(env: gymnasium.Env[Any, Any]) -> tuple[str, ...]:
    """Name the entries that add nothing.

    MiniGrid's full view already shows the agent's direction, and its partial view is turned by it.
    """
    return ("direction",) if _comes_from(env, "minigrid") else ()


def _comes_from(env: gymnasium.Env[Any, Any], package: str) -> bool:
    """Whether a world comes from a package.

    Gymnasium's `Env` does not count, since every world derives from it.
    """
    bases = type(env.unwrapped).__mro__
    return any(b.__module__.startswith(f"{package}.") for b in bases if b is not gymnasium.Env)


def _has_bytes(env: gymnasium.Env[Any, Any]) -> bool:
    """Whether a world has MiniGrid's usual channels, unlike under `SymbolicObsWrapper`."""
    planes = (space for _, space in entries_of(env.observation_space) if is_plane(space))
    return all(bounds_of(space) == (0, 255) for space in planes)
