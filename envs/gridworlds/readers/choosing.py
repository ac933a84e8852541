"""Chooses the reader for a world, or says why there is none."""

import json
import warnings
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..declarations import Declarations, declarations_of
from ..spaces import (
    LONGEST_SIDE,
    OUR_WRAPPERS,
    WRAPPERS,
    Entry,
    UnplayableError,
    bounds_of,
    entries_of,
    entry_in,
    has_plane,
    is_integer,
    is_numeric,
    is_plane,
    unplayable,
)
from .arrays import ArrayReader
from .attributes import MOST_ATTRIBUTES, MOST_VALUES, Attributes, is_small, size_of, title_of
from .channel_axis import MOST_CHANNELS, has_channels_first
from .entries import EntriesReader
from .reader import Reader
from .text import TextReader
from .tiles import ADVICE, TileReader
from .tiling import FEWEST_CELLS, Tiling, colours_of, find_tiling

MASK = "action_mask"
BANDS = (1, 3, 4)
"""The numbers of bands that a picture may have: grey, RGB, or RGB with opacity."""
BRIGHT = 64
"""A value that a picture's brightest pixel exceeds. Symbols are usually numbered from 0."""
MOST_PLAIN_COLOURS = 32
"""The most colours that a picture of plain squares may have."""
LONGEST_PICTURE = 4096


class UnreadEntryWarning(UserWarning):
    """Some numbers in a world's observations are no part of the grid that agents see."""


def check_observations(env: gymnasium.Env[Any, Any]) -> None:
    """Refuse a world whose space shows that no reader will take it."""
    if not (has_plane(env.observation_space) or env.render_mode == "ansi"):
        raise _no_grid(env.observation_space, "ansi" in env.metadata.get("render_modes", ()))


def reader_for(env: gymnasium.Env[Any, Any], observation: Any) -> Reader:
    """The reader for an environment that has just given its first observation."""
    check_observations(env)
    if not has_plane(env.observation_space):
        return TextReader(env.render)
    return reader_of_space(env.observation_space, observation, declarations_of(env))


def reader_of_space(
    space: spaces.Space[Any], observation: Any, declared: Declarations | None = None
) -> Reader:
    """The reader for observations like this one."""
    if not has_plane(space):
        raise _no_grid(space, renders_text=False)
    declared = declared or Declarations()
    if is_plane(space):
        return _plane_reader(space, np.asarray(observation), declared)
    return _entries_reader(space, observation, declared)


def _plane_reader(space: spaces.Space[Any], seen: NDArray[Any], declared: Declarations) -> Reader:
    if seen.ndim in (2, 3) and (tiles := _tile_reader(space, seen, declared)):
        return tiles
    first = declared.channels_first
    if seen.ndim == 3 and first is None:
        names = declared.given_names | declared.own_names
        first = has_channels_first(space, seen, len(names.channels))
    reader = ArrayReader(space, bool(first) and seen.ndim == 3)
    height, width, depth = np.atleast_3d(reader.grid(seen)).shape
    if max(height, width) > LONGEST_SIDE or depth > MOST_CHANNELS:
        limits = (
            f"A grid may have at most {LONGEST_SIDE} cells a side, and {MOST_CHANNELS} channels."
        )
        raise unplayable("observation", space, f"{limits} {ADVICE}")
    reader.names = declared.own_names.fitted(0, depth if seen.ndim == 3 else 0)
    return reader


def _tile_reader(
    space: spaces.Space[Any], seen: NDArray[Any], declared: Declarations
) -> TileReader | None:
    """Return a reader of tiles, or None for no picture, or for one whose pixels are its cells."""
    first = declared.channels_first
    if first is None:
        first = seen.shape[-1] not in BANDS
    first = first and seen.ndim == 3
    picture = np.moveaxis(seen, 0, -1) if first else seen
    sides = picture.shape[:2]
    if declared.tile_shape:
        tiling = Tiling(*declared.tile_shape)
        if not all(0 < n <= LONGEST_SIDE for n in tiling.cut(picture).shape[:2]):
            problem = f"Tiles of {declared.tile_shape} pixels give no grid of 1 to {LONGEST_SIDE}"
            raise unplayable("observation", space, f"{problem} cells a side.")
        return TileReader(space, tiling, first)
    undeclared = declared.channels_first is None
    in_colour = undeclared and picture.shape[2:] == (3,) and picture.max() > BRIGHT
    bands = np.atleast_3d(picture).shape[2]
    if bounds_of(space) != (0, 255) or bands not in BANDS or max(sides) > LONGEST_PICTURE:
        return None
    if not (in_colour or max(sides) > LONGEST_SIDE):
        return None
    tiling = find_tiling(picture, declared.tile_size)
    tiles = tiling.cut(colours_of(picture))
    plain = (tiles == tiles[:, :, :1, :1]).all()
    if max(tiles.shape[:2]) > LONGEST_SIDE or (
        plain and len(np.unique(tiles)) > MOST_PLAIN_COLOURS
    ):
        raise unplayable(
            "observation",
            space,
            f"It is a picture, and no repeating tiles were found in it. {ADVICE} If it does have "
            f"tiles, give their size in pixels: --wrapper '{OUR_WRAPPERS}:Tiles(height=8)'. If "
            f"its numbers are symbols, add --wrapper {OUR_WRAPPERS}:ChannelsLast or ChannelsFirst.",
        )
    return None if tiling == (1, 1, 0, 0) else TileReader(space, tiling, first)


def _entries_reader(space: spaces.Space[Any], observation: Any, declared: Declarations) -> Reader:
    """Choose the reader of a `Dict` or a `Tuple`.

    The board is its largest grid, with the others of that size. Symbols come before pictures.
    """
    skipped = {(key,) for key in (MASK, *declared.redundant)}
    entries = {e: inner for e, inner in entries_of(space) if is_numeric(inner) and e not in skipped}
    readers = _plane_readers(space, entries, observation, declared)
    shapes = {e: reader.grid(entry_in(observation, e)).shape for e, reader in readers.items()}
    board = max((shape[:2] for shape in shapes.values()), key=lambda sides: sides[0] * sides[1])
    readers = {entry: reader for entry, reader in readers.items() if shapes[entry][:2] == board}
    if any(isinstance(reader, ArrayReader) for reader in readers.values()):
        readers = {e: reader for e, reader in readers.items() if isinstance(reader, ArrayReader)}
    small: dict[Entry, spaces.Space[Any]] = {}
    for entry in sorted(
        entries.keys() - readers.keys(), key=lambda e: (size_of(entries[e]), str(e))
    ):
        room = MOST_ATTRIBUTES - sum(map(size_of, small.values()))
        if is_small(entries[entry]) and size_of(entries[entry]) <= room:
            small[entry] = entries[entry]
    if unread := [entry for entry in entries if entry not in readers and entry not in small]:
        _warn_of(unread, [*readers], entries)
    highest = max(reader.bounds[1] for reader in readers.values())
    depths = {entry: sum(shapes[entry][2:]) for entry in readers}
    return EntriesReader(readers, depths, Attributes(small, highest) if small else None)


def _plane_readers(
    whole: spaces.Space[Any], entries: dict[Entry, Any], observation: Any, declared: Declarations
) -> dict[Entry, Reader]:
    """A reader for each entry that has one. Floats count only if no integers could be a board."""
    planes = {entry: space for entry, space in entries.items() if is_plane(space)}
    integers = {entry: space for entry, space in planes.items() if is_integer(space)}
    largest = max(map(size_of, integers.values()), default=0)
    if largest >= min(FEWEST_CELLS, max(map(size_of, planes.values()), default=0)):
        planes = integers
    flat = {space.shape for space in planes.values() if len(space.shape) == 2}
    readers, refusals = {}, []
    for entry, space in planes.items():
        own, first, last = declared, space.shape[1:] in flat, space.shape[:2] in flat
        if declared.channels_first is None and first != last:
            own = replace(declared, channels_first=first)
        try:
            readers[entry] = _plane_reader(space, np.asarray(entry_in(observation, entry)), own)
        except UnplayableError as error:
            refusals.append((size_of(space), error))
    # What is left may be only a small table beside the board that was refused.
    if refusals and all(size_of(planes[entry]) <= MOST_ATTRIBUTES for entry in readers):
        raise max(refusals, key=lambda refusal: refusal[0])[1]
    if not readers:
        raise _no_grid(whole, renders_text=False)
    return readers


def _warn_of(unread: list[Entry], board: list[Entry], entries: dict[Entry, Any]) -> None:
    message = (
        f"The board is read from {', '.join(map(title_of, board))}, and agents do not see "
        f"{', '.join(map(title_of, unread))}. Beside the board there is room for "
        f"{MOST_ATTRIBUTES} integers, each with at most {MOST_VALUES:,} values."
    )
    apart = (entry for entry in unread if all(entry[0] != read[0] for read in board))
    if other := next((entry for entry in apart if is_plane(entries[entry])), None):
        keep = f"{WRAPPERS}:FilterObservation(filter_keys={json.dumps([other[0]])})"
        message += f" To play on {title_of(other)} instead, add --wrapper '{keep}'."
    warnings.warn(message, UnreadEntryWarning, stacklevel=2)


def _no_grid(space: spaces.Space[Any], renders_text: bool) -> UnplayableError:
    if renders_text:
        hint = 'To play it through its text, make it with render_mode="ansi".'
    elif isinstance(space, spaces.Box) and is_integer(space):
        reshape = f"{WRAPPERS}:ReshapeObservation(shape=(HEIGHT, WIDTH))"
        hint = f"If it is a grid in another shape, add --wrapper '{reshape}'."
    else:
        hint = (
            "Write a gymnasium.ObservationWrapper that draws the board as a grid, and name it with "
            '--wrapper module:Class. The manual\'s page "Any grid world" has an example.'
        )
    needed = "It must hold a grid of whole numbers or a picture made of tiles, alone or in a Dict."
    return unplayable("observation", space, f"{needed} {hint}")
