"""What a world declares about itself, and wrappers by which a user can declare it instead."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

import gymnasium
from gymnasium.utils import RecordConstructorArgs

from ..errors import InputError
from ..layers import layers_of
from .names import Names
from .packages import known_channels_first, known_names, redundant_entries
from .spaces import Grid, UnplayableError, actions_of, entries_of, is_plane

type Env = gymnasium.Env[Any, Any]


class _Declaring(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    def __init__(self, env: Env) -> None:
        RecordConstructorArgs.__init__(self)
        super().__init__(env)


class ChannelsFirst(_Declaring):
    """Declares that a world's grid is (channels, height, width)."""

    channels_first = True


class ChannelsLast(_Declaring):
    """Declares that a world's grid is (height, width, channels)."""

    channels_first = False


class Tiles(_Declaring):
    """Declares that a world's picture is made of tiles of so many pixels, from its top left."""

    def __init__(self, env: Env, height: int, width: int | None = None) -> None:
        RecordConstructorArgs.__init__(self, height=height, width=width)
        super().__init__(env)
        self.tile_shape = height, height if width is None else width
        if not all(isinstance(side, int) and side > 0 for side in self.tile_shape):
            raise InputError(
                f"A tile's sides must be whole numbers above 0, not {self.tile_shape}."
            )


class Named(_Declaring):
    """Gives names to a world's actions, channels and values, for its laws to be written in.

    Each is a list of strings, a dict from numbers to strings, or an `Enum`. For a grid with
    channels, `values` is a list with one of those for each channel.
    """

    def __init__(
        self, env: Env, actions: Any = None, channels: Any = None, values: Any = None
    ) -> None:
        RecordConstructorArgs.__init__(self, actions=actions, channels=channels, values=values)
        super().__init__(env)
        self.given_names = Names.of(actions, channels, values)
        named, count = len(self.given_names.actions), len(actions_of(env.action_space))
        if named not in (0, count):
            raise InputError(f"The world has {count} actions, and {named} are named.")


@dataclass(frozen=True)
class Declarations:
    """Everything that is known of a world before its first observation."""

    channels_first: bool | None = None
    tile_shape: tuple[int, int] | None = None
    tile_size: Any = None
    """The side of the world's tiles, under the name that many worlds use. It is only a hint."""
    given_names: Names = field(default_factory=Names)
    """The names that were given through `Named`, which must fit the world."""
    own_names: Names = field(default_factory=Names)
    """The world's own names, which a wrapper may have made out of date."""
    redundant: tuple[str, ...] = ()
    """The entries of a `Dict` observation that add no information."""

    def names_for(self, read: Names, actions: int, grid: Grid) -> Names:
        """Combine the reader's names with the declared ones. The user's overrule the others."""
        given, channels = self.given_names, sum(grid.shape[2:])
        if given.fitted(len(given.actions), channels) != given:
            raise UnplayableError(
                f"The world's grid has {channels or 'no'} channels. `Named` has names for "
                f"{len(given.channels)}, and names of values for {len(given.values)}."
            )
        own = self.own_names.fitted(actions, channels).actions
        names = given.fitted(actions, channels) | read | Names(own)
        if given.values and read.values:
            both = zip(read.values, given.values, strict=True)
            return replace(names, values=tuple({**theirs, **chosen} for theirs, chosen in both))
        return names


def declarations_of(env: Env) -> Declarations:
    """Collect what an environment and its wrappers declare. Outer wrappers overrule inner ones."""
    given = Names()
    for layer in layers_of(env):
        given |= getattr(layer, "given_names", Names())
    channels_first = declared(env, "channels_first")
    return Declarations(
        known_channels_first(env) if channels_first is None else channels_first,
        declared(env, "tile_shape"),
        declared(env, "tile_size"),
        given,
        _own_names(env) | known_names(env),
        redundant_entries(env),
    )


def declared(env: Env, name: str) -> Any:
    """An attribute that describes the observations, unless a wrapper has reshaped them since."""
    shapes = _shapes(env)
    unchanged = (layer for layer in layers_of(env) if shapes <= _shapes(layer))
    return next((getattr(layer, name) for layer in unchanged if hasattr(layer, name)), None)


def attribute(env: Env, name: str) -> Any:
    """An attribute of the outermost wrapper that has it, or None."""
    return env.get_wrapper_attr(name) if env.has_wrapper_attr(name) else None


def _shapes(env: Env) -> set[tuple[int, ...]]:
    return {space.shape for _, space in entries_of(env.observation_space) if is_plane(space)}


def _own_names(env: Env) -> Names:
    """Read the names in a world's attributes.

    A world may use them for something else, so what cannot be read is ignored.
    """
    meanings = attribute(env, "get_action_meanings")
    enums = (attribute(env, name) for name in ("Actions", "actions"))
    candidates = [
        {"actions": attribute(env, "action_names")},
        {"actions": meanings() if callable(meanings) else None},
        *({"actions": enum} for enum in enums if isinstance(enum, type) and issubclass(enum, Enum)),
        {"channels": attribute(env, "channel_names")},
        {"values": attribute(env, "value_names")},
    ]
    names = Names()
    for candidate in candidates:
        with suppress(InputError):
            names |= Names.of(**candidate)
    return names
