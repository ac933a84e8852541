"""Check that your own player, world model, speaker or executor will work in every command.

Each check takes a class, or a name as the commands do. It tries the agent for a few steps, and
raises a `ConformanceError` that says what to fix.
"""

import inspect
import math
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from ..agents.models import load_model
from ..agents.pairs import Partners, load_executor, load_pair, load_speaker
from ..agents.players import load_player
from ..envs.arc3.actions import decode, describe
from ..envs.arc3.environment import ArcAgi3Env
from ..envs.errors import InputError
from ..envs.referential import Episodes, load_library, unpad
from ..envs.referential.grids import as_grid
from ..envs.referential.seats import Game, execute_all, speak_all
from ..envs.rollout import Rollout
from .players.playing import RefusedError
from .referential.interactions import game_of
from .worldmodel.lives import LOSES, WINS, LevelEnd, NewBoard, Transition, events, random_life
from .worldmodel.timed_model import ROUNDING, TimedModel

type Agent = str | Callable[[], Any]

GAMES = ("gems", "lamps", "pucks")
"""The games that agents are tried in: one of keys, one of clicks and one of both."""
ACTIONS = 24
EPISODES = 6


class ConformanceError(InputError):
    """An agent breaks the interface. The message says what to change."""


def check_player(player: Agent) -> None:
    """Check that a player picks actions that are on offer, and repeats them from a seed, if any.

    Its `reset` may refuse some of the games with an `InputError`, but not all.
    """
    calls, refusals = ("reset(observation, info)", "act(observation, info)"), []
    for game in GAMES:
        first, second = (_build(player, load_player, calls) for _ in range(2))
        try:
            actions = _play(first, game)
        except RefusedError as error:
            refusals.append(f"{game}: {error}")
            continue
        _require(
            not hasattr(second, "seed") or actions == _play(second, game),
            "Two players with one seed acted differently. Draw all randomness from a generator "
            "that seed(n) makes, and keep no state in the class or the module.",
        )
    _require(len(refusals) < len(GAMES), f"reset refused every game. {' '.join(refusals)}")


def check_world_model(model: Agent) -> None:
    """Check that a model predicts whole frames, and that only learning changes it.

    Its frozen copy, if it has one, must learn nothing, and its probabilities must not exceed 1.
    """
    calls = ("reset(frame)", "predict(action)", "learn(action, frame)")
    endings = ("predict_ending(action)", "learn_ending(action, ending)")
    built = _build(model, load_model, calls)
    if hasattr(built, "predict_ending") or hasattr(built, "learn_ending"):
        calls += endings
    if hasattr(built, "log_likelihood"):
        calls += ("log_likelihood(action, frame)",)
    for game in GAMES:
        with closing(ArcAgi3Env(game)) as env:
            life = list(events(random_life(env, ACTIONS // 2, seed=0)))
        # So short a life ends no level, so a win and a loss are made up.
        action = next(event.action for event in life if not isinstance(event, NewBoard))
        life += [life[0], LevelEnd(action, WINS), life[0], LevelEnd(action, LOSES), *life[:2]]
        once, twice = (TimedModel(_build(model, load_model, calls)) for _ in range(2))
        for event in life:
            if not isinstance(event, NewBoard):
                _call(twice, "predict", event.action)
                _require(
                    np.array_equal(*(_call(s, "predict", event.action) for s in (once, twice))),
                    "predict gave another frame when it was asked again. It must change nothing: "
                    "draw on a copy of the frame, and update the model only in learn.",
                )
                _call(twice, "predict_ending", event.action)
                _require(
                    len({_call(s, "predict_ending", event.action) for s in (once, twice)}) == 1,
                    "predict_ending gave another answer when it was asked again. It must change "
                    "nothing.",
                )
            if isinstance(event, Transition) and hasattr(built, "log_likelihood"):
                _check_likelihoods(once, twice, event)
            for timed in (once, twice):
                _show(timed, event)
        _check_frozen(_build(model, load_model, calls), life)


def check_speaker(speaker: Agent) -> None:
    """Check that a speaker sends legal messages, and that any `speak_batch` agrees with `speak`."""
    agent = _build(speaker, load_speaker, ["speak(demonstrations)"], "speaker")
    game, episodes = _seat(agent)

    def one_by_one() -> Any:
        said = [_call(agent, "speak", episodes[n].demonstrations) for n in range(len(episodes))]
        return np.array(said) if getattr(agent, "continuous", False) else _ask(game.checked, said)

    messages = one_by_one()
    if hasattr(agent, "speak_batch") and np.array_equal(messages, one_by_one()):
        _require(
            np.allclose(_ask(speak_all, agent, episodes, game), messages, atol=1e-3),
            "speak_batch and speak send different messages. The harness prefers speak_batch, "
            "whose grids are padded with 10.",
        )


def check_executor(executor: Agent) -> None:
    """Check that an executor answers any message with a grid, and the same in `execute_batch`."""
    agent = _build(executor, load_executor, ["execute(message, query)"], "executor")
    game, episodes = _seat(agent)
    messages = np.random.default_rng(0).integers(game.vocabulary, size=(len(episodes), game.length))

    def one_by_one() -> list[Any]:
        asked = zip(messages.tolist(), episodes.queries, strict=True)
        return [_answer(agent, message, unpad(query)) for message, query in asked]

    answers = one_by_one()
    if hasattr(agent, "execute_batch") and answers == one_by_one():
        batch = _ask(execute_all, agent, messages, episodes.queries)
        compared = zip(batch.grids, batch.spill, answers, strict=True)
        _require(
            all(spill or unpad(grid).tolist() == answer for grid, spill, answer in compared),
            "execute_batch and execute give different answers. The harness prefers execute_batch, "
            "whose grids are padded with 10.",
        )


def check_pair(pair: Agent) -> None:
    """Check both seats, and that what the speaker sees reaches the executor only as the message."""
    check_speaker(pair)
    check_executor(pair)
    built = load_pair(pair) if isinstance(pair, str) else None
    speaker = built.speaker if built else _build(pair, load_speaker, [], "speaker")
    executor = built.executor if built else _build(pair, load_executor, [], "executor")
    _, episodes = _seat(speaker)
    _seat(executor)
    message, query = list(speaker.speak(episodes[0].demonstrations)), episodes[0].query
    answer = _answer(executor, message, query)
    if answer == _answer(executor, message, query):
        for n in range(1, len(episodes)):
            speaker.speak(episodes[n].demonstrations)
            _require(
                answer == _answer(executor, message, query),
                "The executor's answer depends on what the speaker saw last. They share state, "
                "in a class or a module. Only the message may pass between them.",
            )


def _play(player: Any, game: str) -> list[Any]:
    if hasattr(player, "seed"):
        _call(player, "seed", 0)
    actions = []
    with ArcAgi3Env(game, animation=True) as env:
        rollout = Rollout(env)

        def checked_act(observation: Any, info: dict[str, Any]) -> Any:
            action = _call(player, "act", observation, info)
            chosen = describe(_ask(decode, action))
            _require(
                env.action_masks()[action],
                f"act chose {action}, {chosen}, which the game {game} does not offer. "
                'Choose an index at which info["action_mask"] is 1.',
            )
            _require(
                not hasattr(player, "explain") or isinstance(_call(player, "explain"), str),
                "explain() must return a string.",
            )
            actions.append(action)
            return action

        try:
            _call(player, "reset", *rollout.reset(seed=0))
        except ConformanceError as error:
            if isinstance(error.__cause__, InputError):
                raise RefusedError(str(error)) from error
            raise
        list(rollout.run(checked_act, ACTIONS))
    return actions


def _check_likelihoods(once: TimedModel, twice: TimedModel, step: Transition) -> None:
    """Check a model's probabilities for one step.

    Only `twice` is asked about other frames, so the two copies differ if asking changes a model.
    """
    guess = _call(twice, "predict", step.action)
    frames = {frame.tobytes(): frame for frame in (step.before, step.after, guess)}
    total = sum(math.exp(_call(twice, "log_likelihood", step.action, f)) for f in frames.values())
    _require(
        len({_call(each, "log_likelihood", step.action, step.after) for each in (once, twice)})
        == 1,
        "log_likelihood gave another answer when it was asked again. It must change nothing: "
        "update the model only in learn.",
    )
    _require(
        total <= 1 + len(frames) * ROUNDING,
        f"log_likelihood gave {len(frames)} different frames a total probability of {total:.3g}. "
        "The probabilities of all the frames that one action may leave must add up to 1.",
    )


def _check_frozen(model: Any, life: list[Any]) -> None:
    if not hasattr(model, "frozen"):
        return
    _show(original := TimedModel(model), life[0])
    frozen = TimedModel(_call(model, "frozen"))
    _require(frozen.model not in (None, model), "frozen() must return a copy of the model.")
    theories = [original.fingerprint(), frozen.fingerprint()]
    for event in life:
        _show(frozen, event)
    _require(
        theories == [original.fingerprint(), frozen.fingerprint()],
        "A frozen copy changed a theory as it learned. It may only follow the game's state.",
    )


def _show(timed: TimedModel, event: Any) -> None:
    if isinstance(event, NewBoard):
        _call(timed, "reset", event.frame)
    elif isinstance(event, LevelEnd):
        if hasattr(timed.model, "learn_ending"):
            _call(timed.model, "learn_ending", event.action, event.ending)
    else:
        _call(timed, "learn", event.action, event.after)


def _seat(agent: Any) -> tuple[Game, Episodes]:
    """Seat an agent, and draw episodes of the largest shipped library whose grids it can hold."""
    large = load_library("a")
    fits = (getattr(agent, "canvas", None) or large.canvas) >= large.canvas
    library = large if fits else load_library("small")
    channel = game_of(Partners(agent, agent))
    game = Game(library, channel.length, channel.vocabulary)
    game.seat(agent)
    return game, library.sample("singles", np.random.default_rng(0), EPISODES)


def _answer(executor: Any, message: list[Any], query: Any) -> list[list[int]]:
    answer = _call(executor, "execute", message.copy(), query.copy())
    if isinstance(answer, np.ndarray) and answer.size == 0:
        return []
    return _ask(as_grid, answer, "The answer of execute").tolist()


def _build(agent: Agent, by_name: Callable[[str], Any], calls: Any, seat: str = "") -> Any:
    if isinstance(agent, str):
        built = _ask(by_name, agent)
    else:
        _require(callable(agent), "Pass the class, not an instance: the commands build their own.")
        _require(
            _takes(agent, 0),
            "A class is built with no arguments. Give defaults, or check 'mine:Name(size=3)'.",
        )
        built = agent()
    built = getattr(built, seat, built)
    for call in calls:
        method = getattr(built, call.partition("(")[0], None)
        _require(
            callable(method) and _takes(method, call.count(",") + 1),
            f"{type(built).__name__} needs a method {call.replace('(', '(self, ')}.",
        )
    return built


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    return True


def _call(agent: Any, method: str, *arguments: Any) -> Any:
    try:
        return getattr(agent, method)(*arguments)
    except InputError as error:
        raise ConformanceError(str(error)) from error
    except Exception as error:
        raise ConformanceError(f"{method} raised {type(error).__name__}: {error}") from error


def _ask(check: Callable[..., Any], *arguments: Any) -> Any:
    """Call one of the harness's own checks, whose refusal already says what is wanted."""
    try:
        return check(*arguments)
    except InputError as error:
        raise ConformanceError(str(error)) from error


def _require(condition: Any, advice: str) -> None:
    if not condition:
        raise ConformanceError(advice)
