"""Write steps as a Minari dataset."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from ..arc3.actions import encode
from ..arc3.progress import Progress
from ..arc3.steps import GameState, Step
from ..errors import InputError, require_extra
from ..games import AnyStep, begins_play
from ..gridworlds import GridStep
from ..outcomes import EpisodeOutcome
from ..storage import atomic_path
from .folders import dataset_folder, holds_dataset, open_dataset
from .layout import ARC_INFOS, ARC_SPACES, METADATA_KEY, OUTCOMES, DatasetLayout, Spaces


def write_dataset(
    steps: Iterable[AnyStep],
    dataset_id: str,
    overwrite: bool = False,
    env_spec: EnvSpec | None = None,
) -> Any:
    """Write steps where Minari keeps its datasets, all or nothing, and return the dataset.

    A grid world's observation is its grid alone, with any channels last. `env_spec` tells Minari
    how to build the world again.
    """
    require_extra("minari", "minari", "h5py")
    from minari.namespace import create_namespace, list_local_namespaces

    namespace, folder = _namespace(dataset_id), dataset_folder(dataset_id)
    if folder.exists() and not (overwrite and holds_dataset(folder)):
        raise InputError(f"{folder} exists already. Choose another id, or pass --overwrite.")
    with atomic_path(folder, scratch_folder=dataset_folder()) as scratch:
        scratch.mkdir()
        _store(steps, dataset_id, scratch / "data", env_spec)
        if namespace and namespace not in list_local_namespaces():
            create_namespace(namespace)
    return open_dataset(folder)


def _namespace(dataset_id: str) -> str | None:
    from minari.dataset.minari_dataset import parse_dataset_id

    try:
        return parse_dataset_id(dataset_id)[0]
    except (ValueError, TypeError):
        raise InputError(
            "A Minari id must have a name and a version, as in doorkey/random-v0, unlike "
            f"{dataset_id!r}."
            " The part before a slash needs two characters or more."
        ) from None


def _store(steps: Iterable[AnyStep], dataset_id: str, folder: Path, spec: EnvSpec | None) -> None:
    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_storage import MinariStorage

    episodes = (episode for episode in _episodes(steps) if len(episode) > 1)
    if (first := next(episodes, None)) is None:
        raise InputError("The recordings hold no action, so there is nothing to write.")
    own, last = _spaces(first[0]), first[-1]
    # Minari would otherwise keep a grid that looks like a picture as a lossy JPEG.
    storage = MinariStorage.new(folder, *own, env_spec=spec, jpeg_encoding=False)
    storage.update_metadata({"dataset_id": dataset_id, "minari_version": minari.__version__})
    for episode in chain([first], episodes):
        if _spaces(last := episode[-1]) != own:
            raise InputError(
                f"All the episodes of a dataset must have the same spaces, but {first[0].game_id} "
                f"has {own}, where "
                f"{last.game_id} has {_spaces(last)}."
            )
        columns = _grid_columns(episode) if isinstance(last, GridStep) else _arc_columns(episode)
        storage.update_episodes([EpisodeBuffer(**columns)])
    if isinstance(last, GridStep):
        layout = DatasetLayout(names=last.names, has_outcomes=True)
        storage.update_metadata({METADATA_KEY: layout.model_dump(mode="json")})


def _episodes(steps: Iterable[AnyStep]) -> Iterator[list[Any]]:
    """Group steps into episodes. An episode's first step holds only its first observation."""
    episode: list[AnyStep] = []
    for step in steps:
        if begins_play(step):
            yield episode
            episode = []
        if isinstance(step, GridStep) and step.outcome:
            # The step's last grid and its mask are those of the next episode.
            yield [*episode, replace(step, frames=step.frames[:1], forbidden=())]
            episode = [replace(step, frames=(step.frame,), outcome=None)]
        else:
            episode.append(step)
    yield episode


def _spaces(step: AnyStep) -> Spaces:
    if isinstance(step, Step):
        return ARC_SPACES
    dtype: Any = step.frame.dtype
    grids = spaces.Box(*step.bounds, step.frame.shape, dtype)
    return grids, spaces.Discrete(len(step.actions), start=step.actions[0])


def _grid_columns(episode: list[GridStep]) -> dict[str, Any]:
    taken, last = episode[1:], episode[-1]
    keys = range(len(last.actions))
    return _columns(episode, last.terminated, last.truncated) | {
        "actions": np.array([step.actions[step.key or 0] for step in taken]),
        "rewards": [step.reward for step in taken],
        "infos": {
            "outcome": np.array([OUTCOMES.index(step.outcome) for step in episode], np.int8),
            "is_success": np.array([step.outcome is EpisodeOutcome.WON for step in episode]),
            "action_mask": np.array([np.isin(keys, step.allowed) for step in episode], np.int8),
        },
    }


def _arc_columns(episode: list[Step]) -> dict[str, Any]:
    taken, progress = episode[1:], Progress(episode[0])
    return _columns(episode, episode[-1].state is GameState.WIN, truncated=False) | {
        "actions": np.array([encode(step.action) for step in taken]),
        "rewards": [float(progress.count(step)) for step in taken],
        "infos": {key: np.array([int(getattr(s, key)) for s in episode]) for key in ARC_INFOS},
    }


def _columns(episode: list[Any], terminated: bool, truncated: bool) -> dict[str, Any]:
    """Turn an episode into Minari's columns. One that is unfinished is marked as truncated."""
    going_on = [False] * (len(episode) - 2)
    return {
        "observations": np.stack([step.frame for step in episode]),
        "terminations": [*going_on, terminated],
        "truncations": [*going_on, truncated or not terminated],
    }
