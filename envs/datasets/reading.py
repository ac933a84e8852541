"""Read a Minari dataset as steps, whether RuleGym wrote it or not."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..arc3.actions import RESET, decode
from ..arc3.steps import GameState, Step, as_frame
from ..errors import InputError
from ..games import AnyStep
from ..gridworlds import GridStep, Names
from ..gridworlds.declarations import Declarations
from ..gridworlds.readers import Reader, reader_of_space
from ..gridworlds.readers.arrays import ArrayReader
from ..gridworlds.spaces import UnplayableError, actions_of, entries_of, is_plane
from ..outcomes import Judge
from .folders import open_dataset, unreadable
from .layout import ARC_INFOS, ARC_SPACES, METADATA_KEY, OUTCOMES, DatasetLayout

EARLY_EXPORT_KEYS = {
    *("dataset_id", "minari_version", "observation_space", "action_space", "data_format"),
    *("jpeg_encoding", "total_episodes", "total_steps", "dataset_size"),
}
"""All the metadata of a dataset that RuleGym wrote before it recorded the layout."""


def read_dataset(name: str | Path) -> Iterator[AnyStep]:
    """Stream the steps of a dataset of a grid world, or of `ArcAgi3-v0`."""
    dataset = open_dataset(name)
    _refuse_jpeg(dataset)
    is_arc = (dataset.observation_space, dataset.action_space) == ARC_SPACES
    try:
        yield from _arc_steps(dataset) if is_arc else _grid_steps(dataset)
    except InputError:
        raise
    except (OSError, LookupError, ValueError) as error:
        raise unreadable(name, error) from error


def _refuse_jpeg(dataset: Any) -> None:
    from minari.dataset.minari_storage import is_image_space

    parts = (space for _, space in entries_of(dataset.observation_space))
    if dataset.storage.jpeg_encoding and any(map(is_image_space, parts)):
        raise InputError(
            f"Minari keeps the observations of {dataset.id} as lossy JPEG, so their values are not "
            "the world's. Collect the dataset again with jpeg_encoding=False."
        )


def _layout(dataset: Any) -> DatasetLayout | None:
    metadata = dataset.storage.metadata
    if metadata.keys() == EARLY_EXPORT_KEYS and not metadata["jpeg_encoding"]:
        return DatasetLayout()
    given = metadata.get(METADATA_KEY)
    return None if given is None else DatasetLayout.model_validate(given)


def _reader(dataset: Any, layout: DatasetLayout | None, observation: Any) -> Reader:
    """Choose a dataset's reader.

    With a layout, an array is a grid whatever it looks like. Otherwise it is read as a world's is.
    """
    space = dataset.observation_space
    if layout and is_plane(space):
        return ArrayReader(space, layout.channels_first and len(space.shape) == 3)
    try:
        declared = Declarations(channels_first=layout.channels_first if layout else None)
        return reader_of_space(space, observation, declared)
    except UnplayableError as error:
        raise UnplayableError(
            f"{error} A dataset takes no wrapper. If its arrays are grids as they stand, add "
            f'"{METADATA_KEY}": {{"channels_first": false}}, or true, to its data/metadata.json.'
        ) from None


def _grid_steps(dataset: Any) -> Iterator[GridStep]:
    layout, reader, judge = _layout(dataset), None, Judge()
    actions = actions_of(dataset.action_space)
    for episode in dataset.iterate_episodes():
        reader = reader or _reader(dataset, layout, _at(episode.observations, 0))
        reader.begin()
        for n in range(len(episode) + 1):
            seen, info = _at(episode.observations, n), _info(episode, n)
            step = GridStep(dataset.id, actions, reader.bounds, (reader.grid(seen),))
            names = (layout.names if layout else Names()) | reader.names
            step = replace(step, forbidden=_forbidden(seen, info, len(actions)), names=names)
            if n:
                key = actions.index(int(episode.actions[n - 1]))
                step = replace(step, key=key, **_reply(episode, n - 1, info, layout, judge))
            yield step


def _reply(
    episode: Any, n: int, info: dict[str, Any], layout: DatasetLayout | None, judge: Judge
) -> dict[str, Any]:
    """What came of an episode's action number `n`, as fields of a `GridStep`."""
    reward = float(episode.rewards[n])
    terminated, truncated = bool(episode.terminations[n]), bool(episode.truncations[n])
    if layout and layout.has_outcomes:
        outcome = OUTCOMES[info["outcome"]]
        truncated &= outcome is not None  # Minari marks an unfinished episode as truncated too.
    else:
        success = bool(info["is_success"]) if "is_success" in info else None
        outcome = judge.outcome(reward, terminated, truncated, success)
    return {"reward": reward, "terminated": terminated, "truncated": truncated, "outcome": outcome}


def _at(column: Any, n: int) -> Any:
    """One observation of an episode, which Minari holds as a column for each part of the space."""
    if isinstance(column, Mapping):
        return {key: _at(part, n) for key, part in column.items()}
    return tuple(_at(part, n) for part in column) if isinstance(column, tuple) else column[n]


def _info(episode: Any, n: int) -> dict[str, Any]:
    """The `info` beside observation `n`. A column may begin at the reset, or at the first step."""
    info = {}
    for key, column in (episode.infos or {}).items():
        if isinstance(column, np.ndarray) and column.ndim and len(column) > len(episode) - n:
            info[key] = column[n - len(episode) - 1]
    return info


def _forbidden(observation: Any, info: Mapping[str, Any], actions: int) -> tuple[int, ...]:
    given = observation.get("action_mask") if isinstance(observation, Mapping) else None
    mask = np.asarray(info.get("action_mask", given))
    usable = mask.shape == (actions,) and mask.any()
    return tuple(np.flatnonzero(mask == 0).tolist()) if usable else ()


def _arc_steps(dataset: Any) -> Iterator[Step]:
    for episode in dataset.iterate_episodes():
        infos = episode.infos or {}
        if not set(ARC_INFOS) <= infos.keys():
            raise InputError(f"{dataset.id} lacks ARC-AGI-3's infos. Collect it with record_infos.")
        state = GameState.NOT_PLAYED
        for n, frame in enumerate(episode.observations):
            restarts = n == 0 or state is GameState.GAME_OVER
            action = RESET if restarts else decode(episode.actions[n - 1])
            state = GameState(int(infos["state"][n]))
            levels = int(infos["levels_completed"][n]), int(infos["win_levels"][n])
            yield Step(dataset.id, action, (as_frame(frame),), state, *levels, (), n == 0)
