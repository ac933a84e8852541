"""Lives: random play of a game, and which of a life's steps are scored."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, overload

import gymnasium
import numpy as np

from ...envs.arc3.actions import CLICK, RESET, SIDE, Action, encode
from ...envs.arc3.environment import ArcAgi3Env
from ...envs.arc3.perception import entities
from ...envs.arc3.steps import GameState, Step
from ...envs.games import AnyStep
from ...envs.gridworlds import GridStep, Names
from ...envs.gridworlds.spaces import Grid
from ...envs.outcomes import EpisodeOutcome, sought_as
from ...envs.rollout import Rollout

LIFE_ACTIONS = 200
ENDINGS = (GameState.GAME_OVER, GameState.WIN)
GOES_ON, WINS, LOSES = range(3)
"""What a step does to its level, as a model's `predict_ending` numbers it."""


@dataclass(frozen=True, slots=True, eq=False)
class _Event:
    names: Names = field(default=Names(), kw_only=True, compare=False)
    """A grid world's names for its actions, channels and values, as far as they are known."""


@dataclass(frozen=True, slots=True, eq=False)
class NewBoard(_Event):
    """The event of a new board: the start, a RESET or the next level. The model gets `reset`."""

    frame: Grid


@dataclass(frozen=True, slots=True, eq=False)
class Transition(_Event):
    """The event of an ordinary step, which the model first predicts and then learns."""

    before: Grid
    action: Action | int
    """The action, which is a triple in ARC-AGI-3, and a key's number in a grid world."""
    after: Grid
    reward: float | None = None
    """The step's reward. It is None in ARC-AGI-3, where only wins pay."""


@dataclass(frozen=True, slots=True)
class LevelEnd(_Event):
    """The event of an action that `WINS` or `LOSES` a level. Only a grid world shows its board."""

    action: Action | int
    ending: int
    after: Grid | None = field(default=None, compare=False)
    reward: float | None = None
    certain: bool = True
    """Whether it is known to be a win or a loss. If not, it is taught as the players take it."""


type Event = NewBoard | Transition | LevelEnd


@overload
def random_life(env: ArcAgi3Env, actions: int, seed: int) -> Iterator[Step]: ...
@overload
def random_life(env: gymnasium.Env[Any, Any], actions: int, seed: int) -> Iterator[AnyStep]: ...
def random_life(env: gymnasium.Env[Any, Any], actions: int, seed: int) -> Iterator[AnyStep]:
    """Play `actions` random actions, and yield the first board and each step.

    Only winning the game ends the life sooner.
    """
    # A stream of its own keeps the actions independent of levels made from the same seed.
    (generator,) = np.random.default_rng(seed).spawn(1)
    rollout = Rollout(env)

    def choose(*_: Any) -> int:
        if isinstance(step := rollout.game.last_step, GridStep):
            return step.actions[generator.choice(step.allowed)]
        return encode(random_action(step, generator))

    rollout.reset(seed)
    yield rollout.game.last_step
    for _ in rollout.run(choose, actions):
        yield (step := rollout.game.last_step)
        if isinstance(step, Step) and step.state is GameState.WIN:
            return


def random_action(step: Step, generator: np.random.Generator) -> Action:
    """Draw one of the available actions. A click goes to the centre of a random entity."""
    numbers = [number for number in step.available_actions if number]
    if step.state is GameState.GAME_OVER or not numbers:
        return RESET
    number = numbers[generator.integers(len(numbers))]
    if number != CLICK:
        return number, 0, 0
    centres = entities(step.frame).centres
    if len(centres):
        x, y = centres[generator.integers(len(centres))]
    else:
        x, y = generator.integers(SIDE, size=2)
    return CLICK, int(x), int(y)


def is_scored(before: Step, after: Step) -> bool:
    """Whether `after` is a transition: no RESET, no change of level and no end of the game."""
    return (
        after.action != RESET
        and after.levels_completed == before.levels_completed
        and before.state not in ENDINGS
        and after.state not in ENDINGS
    )


def ending_of(before: Step, after: Step) -> int:
    """Whether the action that led to `after` won or lost the level."""
    if after.action == RESET or before.state in ENDINGS:
        return GOES_ON
    if after.levels_completed > before.levels_completed or after.state is GameState.WIN:
        return WINS
    return LOSES if after.state is GameState.GAME_OVER else GOES_ON


def step_events(before: AnyStep | None, step: AnyStep) -> Iterator[Event]:
    """Turn one step into the events that a model sees."""
    if isinstance(step, GridStep):
        return (replace(event, names=step.names) for event in _grid_events(before, step))
    return _arc_events(before if isinstance(before, Step) else None, step)


def _grid_events(before: AnyStep | None, step: GridStep) -> Iterator[Event]:
    if before is None or step.key is None:
        yield NewBoard(step.frame)
        return
    if step.terminated:
        usual_reward = 0.0
        if isinstance(before, GridStep) and before.outcome is not EpisodeOutcome.LOST:
            usual_reward = before.reward
        won = sought_as(step.outcome, step.reward, usual_reward) is EpisodeOutcome.WON
        is_certain = step.outcome is not EpisodeOutcome.ENDED
        yield LevelEnd(step.key, WINS if won else LOSES, step.frames[0], step.reward, is_certain)
    else:
        yield Transition(before.frame, step.key, step.frames[0], step.reward)
    yield from map(NewBoard, step.frames[1:])


def _arc_events(before: Step | None, step: Step) -> Iterator[Event]:
    """Turn a step of ARC-AGI-3 into events. A model is not shown the board on which a game ends."""
    if before is not None and is_scored(before, step):
        yield Transition(before.frame, step.action, step.frame)
        return
    if before is not None and (ending := ending_of(before, step)):
        yield LevelEnd(step.action, ending)
    if step.state not in ENDINGS:
        yield NewBoard(step.frame)


def events(steps: Iterable[AnyStep]) -> Iterator[Event]:
    """Turn the steps of a life into the events that a model sees."""
    before = None
    for step in steps:
        yield from step_events(before, step)
        before = step
