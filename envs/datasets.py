"""Episodes as Minari datasets, on this machine alone: nothing is ever downloaded."""

import secrets
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space, iterate

from .arc3.actions import ACTION_COUNT, RESET, SIDE, decode, encode
from .arc3.progress import Progress
from .arc3.steps import COLOURS, GameState, Step, as_frame
from .errors import InputError, require_extra
from .games import AnyStep, begins_play
from .gridworlds import GridStep
from .gridworlds.readers import reader_of_space
from .gridworlds.spaces import actions_of
from .outcomes import Judge

type Spaces = tuple[spaces.Space[Any], spaces.Space[Any]]
"""Of observations, and of actions."""

ARC_SPACES: Spaces = (
    spaces.Box(0, COLOURS - 1, (SIDE, SIDE), np.uint8),
    spaces.Discrete(ACTION_COUNT),
)


def write_dataset(steps: Iterable[AnyStep], dataset_id: str, overwrite: bool = False) -> Any:
    """Write steps where Minari keeps its datasets, all or nothing, and return the dataset.

    A grid world's observation is its grid alone, with any channels last.
    """
    require_extra("minari", "minari", "h5py")
    from minari.namespace import create_namespace, list_local_namespaces
    from minari.storage import get_dataset_path

    namespace, folder = _namespace(dataset_id), get_dataset_path(dataset_id)
    if folder.exists() and not (overwrite and _holds_dataset(folder)):
        raise InputError(f"{folder} exists already. Choose another id, or pass --overwrite.")
    scratch = get_dataset_path() / f".{secrets.token_hex(4)}"
    try:
        (scratch / "new").mkdir(parents=True)
        _store(steps, dataset_id, scratch / "new" / "data")
        if namespace and namespace not in list_local_namespaces():
            create_namespace(namespace)
        if folder.exists():
            folder.rename(scratch / "old")
        (scratch / "new").rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return open_dataset(folder)


def dataset_folder(dataset_id: str = "") -> Path:
    """Where Minari keeps a dataset, or with no id all of them. Minari needs the path absolute."""
    require_extra("minari", "minari")
    from minari.storage import get_dataset_path

    return get_dataset_path(dataset_id).absolute()


def open_dataset(name: str | Path) -> Any:
    """The dataset in a folder, or the local one with an id."""
    require_extra("minari", "minari")
    from minari import MinariDataset
    from minari.storage import get_dataset_path

    given = Path(name).expanduser()
    places = (given, given.parent if given.name == "data" else given, get_dataset_path(str(name)))
    if not (folder := next(filter(_holds_dataset, places), None)):
        raise InputError(
            f"There is no Minari dataset {name}, as a folder or in {get_dataset_path()}. "
            "RuleGym downloads none; `minari download` does."
        )
    try:
        return MinariDataset(folder / "data")
    except Exception as error:
        raise _unreadable(name, error) from error


def read_dataset(name: str | Path) -> Iterator[AnyStep]:
    """Stream the steps of a dataset of a grid world, or of `ArcAgi3-v0`."""
    dataset = open_dataset(name)
    is_arc = (dataset.observation_space, dataset.action_space) == ARC_SPACES
    try:
        yield from _arc_steps(dataset) if is_arc else _grid_steps(dataset)
    except InputError:
        raise
    except (OSError, KeyError, ValueError) as error:
        raise _unreadable(name, error) from error


def _unreadable(name: str | Path, error: Exception) -> InputError:
    return InputError(f"Cannot read the Minari dataset {name}: {type(error).__name__}: {error}")


def _holds_dataset(folder: Path) -> bool:
    return (folder / "data" / "metadata.json").is_file()


def _namespace(dataset_id: str) -> str | None:
    from minari.dataset.minari_dataset import parse_dataset_id

    try:
        return parse_dataset_id(dataset_id)[0]
    except (ValueError, TypeError):
        raise InputError(
            f"A Minari id has a name and a version, as in doorkey/random-v0, unlike {dataset_id!r}."
        ) from None


def _store(steps: Iterable[AnyStep], dataset_id: str, folder: Path) -> None:
    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_storage import MinariStorage

    episodes = (episode for episode in _episodes(steps) if len(episode) > 1)
    if (first := next(episodes, None)) is None:
        raise InputError("There is no action to write.")
    own = _spaces(first[0])
    # Minari would otherwise keep a grid that looks like a picture as a lossy JPEG.
    storage = MinariStorage.new(folder, *own, jpeg_encoding=False)
    storage.update_metadata({"dataset_id": dataset_id, "minari_version": minari.__version__})
    for episode in chain([first], episodes):
        if _spaces(episode[0]) != own:
            raise InputError(
                f"A dataset has one pair of spaces, and {first[0].game_id} has {own}, where "
                f"{episode[0].game_id} has {_spaces(episode[0])}."
            )
        storage.update_episodes([EpisodeBuffer(**_columns(episode))])


def _episodes(steps: Iterable[AnyStep]) -> Iterator[list[Any]]:
    """Each episode's first step holds only its first observation."""
    episode: list[AnyStep] = []
    for step in steps:
        if begins_play(step):
            yield episode
            episode = []
        episode.append(step)
        if isinstance(step, GridStep) and step.outcome:
            yield episode
            episode = [replace(step, frames=(step.frame,))]
    yield episode


def _spaces(step: AnyStep) -> Spaces:
    if isinstance(step, Step):
        return ARC_SPACES
    dtype: Any = step.frame.dtype
    grids = spaces.Box(*step.bounds, step.frame.shape, dtype)
    return grids, spaces.Discrete(len(step.actions), start=step.actions[0])


def _columns(episode: list[Any]) -> dict[str, Any]:
    """An episode that play has left unfinished is marked as truncated."""
    taken, last, infos = episode[1:], episode[-1], None
    if isinstance(last, GridStep):
        frames = [step.frames[0] for step in episode]
        actions, rewards = [s.actions[s.key] for s in taken], [step.reward for step in taken]
        terminated, truncated = last.terminated, last.truncated or not last.terminated
    else:
        frames, actions = [step.frame for step in episode], [encode(s.action) for s in taken]
        keys = ("state", "levels_completed", "win_levels")
        infos = {key: np.array([int(getattr(step, key)) for step in episode]) for key in keys}
        rewards = list(map(float, map(Progress(episode[0]).count, taken)))
        terminated, truncated = last.state is GameState.WIN, last.state is not GameState.WIN
    return {
        "observations": np.stack(frames),
        "actions": np.array(actions),
        "rewards": rewards,
        "terminations": [False] * (len(taken) - 1) + [terminated],
        "truncations": [False] * (len(taken) - 1) + [truncated],
        "infos": infos,
    }


def _grid_steps(dataset: Any) -> Iterator[GridStep]:
    actions, space = actions_of(dataset.action_space), dataset.observation_space
    reader, judge = None, Judge()
    for episode in dataset.iterate_episodes():
        seen = [*iterate(batch_space(space), episode.observations)]
        reader = reader or reader_of_space(space, seen[0])
        yield (first := GridStep(dataset.id, actions, reader.bounds, (reader.grid(seen[0]),)))
        for n, action in enumerate(episode.actions):
            reply = {
                "reward": float(episode.rewards[n]),
                "terminated": bool(episode.terminations[n]),
                "truncated": bool(episode.truncations[n]),
            }
            frames, key = (reader.grid(seen[n + 1]),), actions.index(int(action))
            yield replace(first, frames=frames, key=key, outcome=judge.outcome(**reply), **reply)


def _arc_steps(dataset: Any) -> Iterator[Step]:
    for episode in dataset.iterate_episodes():
        infos = episode.infos or {}
        if not {"state", "levels_completed", "win_levels"} <= infos.keys():
            raise InputError(f"{dataset.id} lacks ARC-AGI-3's infos. Collect it with record_infos.")
        state = GameState.NOT_PLAYED
        for n, frame in enumerate(episode.observations):
            restarts = n == 0 or state is GameState.GAME_OVER
            action = RESET if restarts else decode(episode.actions[n - 1])
            state = GameState(int(infos["state"][n]))
            levels = int(infos["levels_completed"][n]), int(infos["win_levels"][n])
            yield Step(dataset.id, action, (as_frame(frame),), state, *levels, (), n == 0)
