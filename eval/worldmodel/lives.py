"""Lives: random play of a game, and which of a life's steps are scored."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, cast

import gymnasium
import numpy as np

from ...envs.arc3.actions import CLICK, RESET, SIDE, Action, encode
from ...envs.arc3.environment import ArcAgi3Env
from ...envs.arc3.perception import entities
from ...envs.arc3.steps import Frame, GameState, Step

LIFE_ACTIONS = 200
ENDINGS = (GameState.GAME_OVER, GameState.WIN)


@dataclass(frozen=True, slots=True, eq=False)
class NewBoard:
    """The start, a RESET or the next level, on which the model gets `reset`."""

    frame: Frame


@dataclass(frozen=True, slots=True, eq=False)
class Transition:
    """What the model predicts, and then learns."""

    before: Frame
    action: Action
    after: Frame


type Event = NewBoard | Transition


def random_life(env: gymnasium.Env[Any, Any], actions: int, seed: int) -> Iterator[Step]:
    """The first board and `actions` random actions. Only winning the game ends it sooner."""
    game = cast(ArcAgi3Env, env.unwrapped)
    # A stream of its own keeps the actions independent of levels made from the same seed.
    (generator,) = np.random.default_rng(seed).spawn(1)
    env.reset(seed=seed)
    yield game.last_step
    for _ in range(actions):
        if game.last_step.state is GameState.WIN:
            return
        env.step(encode(random_action(game.last_step, generator)))
        yield game.last_step


def random_action(step: Step, generator: np.random.Generator) -> Action:
    """Uniform over the available actions. A click goes to the centre of a random entity."""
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


def events(steps: Iterable[Step]) -> Iterator[Event]:
    """What a model sees of a life. It is not shown the board on which a game ends."""
    before = None
    for step in steps:
        if before is not None and is_scored(before, step):
            yield Transition(before.frame, step.action, step.frame)
        elif step.state not in ENDINGS:
            yield NewBoard(step.frame)
        before = step
