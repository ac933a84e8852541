"""`RuleGym/ArcAgi3-v0`: any ARC-AGI-3 game as a Gymnasium environment."""

from collections.abc import Callable
from functools import cache, partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, Protocol, SupportsIndex

import gymnasium
import numpy as np
from arcengine import ARCBaseGame
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from ..errors import InputError, check_render_mode
from ..options import known_options
from ..window import RenderWindow
from .actions import ACTION_COUNT, RESET, SIDE, Action, decode, mask_of
from .catalog import ArcGame, Folder, find_game
from .drawing import to_ansi, to_rgb
from .games import Crates
from .local import LocalSession
from .progress import Progress
from .steps import COLOURS, Frame, GameState, Step

if TYPE_CHECKING:
    from .online import Scorecard

SEEDS = 2**31


class Session(Protocol):
    """The interface of a game that runs, either on this machine or behind the online API."""

    @property
    def game_id(self) -> str: ...

    @property
    def scorecard(self) -> "Scorecard | None": ...

    def human_actions(self, levels: int) -> tuple[int, ...] | None: ...

    def start(self, seed: int, level: int) -> Step: ...

    def require_known_state(self) -> None: ...

    def act(self, action: Action) -> Step: ...

    def close(self) -> None: ...


class ArcAgi3Env(gymnasium.Env[Frame, SupportsIndex]):
    """One ARC-AGI-3 game as a Gymnasium environment.

    The observation is the last frame of each reply, and each level pays 1 when it is first won.

    Args:
        game: A name, a full id, an arcengine game class, or `module:Class`.
        games_dir: A folder of game files, which are Python and are executed.
        level: The level to start on, counted from 0. Those before it count as completed. A game
            that cannot start there is refused.
        animation: Put all of a reply's frames in `info["frames"]`.
        terminate_on_game_over: End the episode there. Otherwise the next action restarts the level.
        online: Play through the online API: `True` for a scorecard that lasts until `close()`,
            or an open `Scorecard`.
        levels: A file or a folder of Sokoban levels, for `crates` to play in place of its own.
        local_session: What runs a game on this machine, such as a session in another process.
    """

    progress: Progress
    """The levels won since `reset`, and the actions that they took."""

    metadata = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 30}  # noqa: RUF012

    def __init__(
        self,
        game: str | type[ARCBaseGame] | ArcGame | None = None,
        games_dir: Folder = None,
        level: int = 0,
        animation: bool = False,
        terminate_on_game_over: bool = False,
        online: "bool | Scorecard" = False,
        render_mode: str | None = None,
        local_session: Callable[[ArcGame], Session] = LocalSession,
        levels: Folder = None,
    ) -> None:
        check_render_mode(render_mode, self.metadata["render_modes"])
        self.observation_space = gymnasium.spaces.Box(0, COLOURS - 1, (SIDE, SIDE), np.uint8)
        self.action_space = gymnasium.spaces.Discrete(ACTION_COUNT)
        self.render_mode = render_mode
        self.level = _checked_level(level)
        self.animation = animation
        self.terminate_on_game_over = terminate_on_game_over
        if levels is not None:
            if online:
                raise InputError(
                    "Online games take their levels from the server. Leave out the file of levels."
                )
            found = game if isinstance(game, ArcGame) else find_game(game or Crates.name, games_dir)
            game = found.with_levels(levels)
        self._open_session = partial(_open_session, local_session, games_dir)
        self.session = self._own_session = self._open_session(game, online)
        self.game_seed = 0
        """The seed that the present game was built with."""
        self.render_filters: list[Callable[[Frame], Frame]] = []
        """What wrappers do to a frame, in order, so that it is rendered as they show it."""
        self._step: Step | None = None
        self._window = RenderWindow(self.game_id, self.metadata["render_fps"])

    @property
    def game_id(self) -> str:
        """The game's full id, with its version."""
        return self.session.game_id

    @property
    def last_step(self) -> Step:
        """The last action that reached the game, with its reply."""
        if self._step is None:
            raise ResetNeeded("Call reset() first.")
        return self._step

    @property
    def human_actions(self) -> tuple[int, ...] | None:
        """A person's actions on each level, where the game has such figures."""
        return self.session.human_actions(self.last_step.win_levels)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Frame, dict[str, Any]]:
        """Start a fresh game, built with `seed`. With none, the next seed is drawn.

        The options `game` and `level` replace those arguments for this episode.
        """
        chosen = known_options(options, "game", "level")
        level = _checked_level(chosen.get("level", self.level))
        session = self._own_session
        if "game" in chosen:
            session = self._open_session(chosen["game"], session.scorecard or False)
        super().reset(seed=seed)
        game_seed = int(self.np_random.integers(SEEDS)) if seed is None else seed
        self._step = session.start(game_seed, level)
        self.session, self.game_seed, self.progress = session, game_seed, Progress(self._step)
        return self._observe(self._step, animated=True)

    def step(self, action: SupportsIndex) -> tuple[Frame, float, bool, bool, dict[str, Any]]:
        """Take an action. One that the game does not offer, or any after a win, changes nothing."""
        after = before = self.last_step
        self.session.require_known_state()
        chosen = decode(action)
        if before.state is GameState.GAME_OVER:
            chosen = RESET
        offered = chosen == RESET or chosen[0] in before.available_actions
        if offered and before.state is not GameState.WIN:
            after = self._step = self.session.act(chosen)
        reward = float(self.progress.count(None if after is before else after))
        observation, info = self._observe(after, animated=after is not before)
        lost = self.terminate_on_game_over and after.state is GameState.GAME_OVER
        return observation, reward, lost or after.state is GameState.WIN, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return a mask, (4103,), of RESET and the actions that the game offers."""
        return _mask(self.last_step.available_actions).astype(bool)

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return to_rgb(self._filtered(self.last_step.frame))
        if self.render_mode == "ansi":
            return to_ansi(self._filtered(self.last_step.frame))
        if self.render_mode == "human":
            self._show((self.last_step.frame,))
        return None

    def close(self) -> None:
        self._window.close()
        self._own_session.close()

    def _observe(self, step: Step, animated: bool) -> tuple[Frame, dict[str, Any]]:
        frames = step.frames if animated else step.frames[-1:]
        info: dict[str, Any] = {
            "levels_completed": step.levels_completed,
            "levels_won": self.progress.levels,
            "win_levels": step.win_levels,
            "state": int(step.state),
            "action_mask": _mask(step.available_actions).copy(),
        }
        if self.animation:
            info["frames"] = tuple(frame.copy() for frame in frames)
        if self.render_mode == "human":
            self._show(frames)
        return frames[-1].copy(), info

    def _show(self, frames: tuple[Frame, ...]) -> None:
        for frame in frames:
            self._window.show(to_rgb(self._filtered(frame)))

    def _filtered(self, frame: Frame) -> Frame:
        for render_filter in self.render_filters:
            frame = render_filter(frame)
        return frame


def _checked_level(level: object) -> int:
    if not isinstance(level, Integral) or int(level) < 0:
        raise InputError(f"The level must be a whole number, counted from 0, not {level!r}.")
    return int(level)


@cache
def _mask(available: tuple[int, ...]) -> NDArray[np.int8]:
    return mask_of(available).astype(np.int8)


def _open_session(
    local_session: Callable[[ArcGame], Session],
    games_dir: Folder,
    game: str | type[ARCBaseGame] | ArcGame | None,
    online: "bool | Scorecard",
) -> Session:
    if not online:
        return local_session(game if isinstance(game, ArcGame) else find_game(game, games_dir))
    if not isinstance(game, str) or games_dir is not None:
        raise InputError(
            "Online games come from the server. Name a public game, and leave out the folder of "
            "games."
        )
    from .online import OnlineSession

    return OnlineSession(game, None if online is True else online)
