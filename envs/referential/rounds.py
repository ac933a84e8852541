"""A batch of episodes in play. The Gymnasium, vector and PettingZoo environments all run on it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from inspect import signature
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from ..errors import InputError, unknown_name
from ..loading import load
from .accuracy import Accuracy, accuracy
from .episodes import MOST_DEMONSTRATIONS, Episodes, Source
from .experience import Mixture
from .grids import CLASSES, PAD, tidy, unpad
from .operations import Rule
from .scene import EpisodeScene
from .seats import Answers, Game, execute_held, holds, speak_held
from .sources import load_source
from .spaces import GameSpaces, Observation

DEFAULT_PARTNER = "search"
OPTIONS = ("rule", "split", "augment")
"""The options of `reset`, which `Rounds.deal` takes."""


class Rounds:
    """A batch of N episodes, which are dealt, described and answered together.

    `library`, `tasks` and `families` name the source, as in `load_source`. `split` is one split,
    or weights by split. `reward` is one of the scores of `Accuracy`.
    """

    def __init__(
        self,
        library: str | Path | Source | None = None,
        split: str | Mixture = "train",
        *,
        tasks: str | Path | None = None,
        families: int | None = None,
        message_length: int | None = None,
        vocabulary: int | None = None,
        demonstrations: int | None = None,
        augment: bool = False,
        reward: str = "cell_accuracy",
        agents: tuple[Any, ...] = (),
        **unknown: Any,
    ) -> None:
        for name in unknown:
            valid = signature(Rounds).parameters.keys() - {"agents", "unknown"}
            raise unknown_name("setting", name, valid)
        if reward not in Accuracy._fields:
            raise unknown_name("reward", str(reward), Accuracy._fields)
        if demonstrations not in (None, *range(1, MOST_DEMONSTRATIONS + 1)):
            raise InputError(
                f"An episode must have 1 to {MOST_DEMONSTRATIONS} demonstrations, not "
                f"{demonstrations!r}."
            )
        self.source = load_source(library, tasks, families)
        self.source.choose(split, np.random.default_rng(0), 1)  # A bad split fails now, not later.
        self.split, self.augment, self.reward = split, augment, reward
        self.game = Game.between(agents, self.source, message_length, vocabulary)
        self.game.seat(*agents)
        self.layout = GameSpaces(
            self.source.canvas,
            demonstrations or self.source.demonstrations,
            self.game.length,
            self.game.vocabulary,
        )
        self._episodes: Episodes | None = None
        self._rules = self.source.rules
        self.messages: NDArray[np.int64] | None = None
        self.answers: Answers | None = None

    @property
    def episodes(self) -> Episodes:
        if self._episodes is None:
            raise ResetNeeded("Call reset() first.")
        return self._episodes

    def rule(self, index: int) -> Rule:
        return self._rules[self.episodes.rules[index]]

    def deal(self, rng: np.random.Generator, count: int, **options: Any) -> None:
        """Start `count` episodes. Any of `OPTIONS` holds for these alone."""
        rule, split, augment = map(options.get, OPTIONS)
        if rule is None:
            source = self.source
            rules = source.choose(self.split if split is None else split, rng, count)
        elif split is not None:
            raise InputError("Give reset() a rule or a split, not both.")
        elif isinstance(rule, Sequence) and all(isinstance(name, str) for name in rule):
            source, index = self.source.locate(rule)
            rules = np.full(count, index)
        else:
            raise InputError(
                f"A rule must be a name, or a list of operations' names, not {rule!r}."
            )
        augment = self.augment if augment is None else augment
        self._episodes = source.pose(rules, rng, self.layout.demonstrations, augment)
        self._rules = source.rules
        self.messages = self.answers = None

    def speaker_view(self) -> Observation:
        return self.layout.speaker_view(self.episodes.inputs[:, :-1], self.episodes.outputs[:, :-1])

    def executor_view(self) -> Observation:
        """Return the message and the query, which are blank until the speaker has spoken."""
        if self.messages is not None:
            return self.layout.executor_view(self.messages, self.episodes.queries)
        silence = np.zeros((len(self.episodes), self.game.length))
        return self.layout.executor_view(silence, np.full_like(self.episodes.queries, PAD))

    def say(self, messages: Any) -> None:
        if len(messages) != len(self.episodes):
            raise InputError(f"{len(self.episodes)} episodes cannot take {len(messages)} messages.")
        self.messages = self.game.checked(messages)

    def paint(self, actions: Any) -> None:
        """Take the executor's answers, which are N canvases, flat or square."""
        cells, queries = np.asarray(actions), self.episodes.queries
        if cells.size != queries.size or not np.isin(cells, range(CLASSES)).all():
            raise InputError(
                f"An answer must be {queries[0].size} integers from 0 to {PAD}: the canvas row by "
                "row, "
                f"with the grid at the top left and {PAD} around it."
            )
        self.answers = Answers(tidy(cells.reshape(queries.shape)), np.zeros(len(queries), np.int64))

    def scores(self) -> dict[str, NDArray[np.float64]]:
        """Return each score for each episode, or nothing until the episodes are answered."""
        return {} if self.answers is None else accuracy(self.answers, self.episodes)._asdict()

    def scene(self, index: int) -> EpisodeScene:
        return EpisodeScene(
            self.rule(index),
            self.episodes[index],
            None if self.messages is None else self.messages[index].tolist(),
            None if self.answers is None else unpad(self.answers.grids[index]),
            self.answers is not None and bool(self.scores()["exact_match"][index]),
        )


class Seating(Rounds, ABC):
    """The base of the ways in which an outside agent takes one seat in some rounds, or both."""

    observations: spaces.Space[Any]
    actions: spaces.MultiDiscrete

    @abstractmethod
    def observe(self) -> Observation: ...

    @abstractmethod
    def act(self, actions: Any) -> None: ...


class _WithPartner(Seating):
    """A seating in which `partner` takes the other seat.

    It is an agent, a pair, or any name that `load_pair` takes.
    """

    partner_role: ClassVar[str]

    def __init__(self, *, partner: Any = DEFAULT_PARTNER, **settings: Any) -> None:
        self.partner = load(f"rulegym.agents.pairs:load_{self.partner_role}")(partner)
        if getattr(self.partner, "continuous", False):
            raise InputError(
                "This partner's messages are real numbers, but the environments carry only symbols."
            )
        super().__init__(agents=(self.partner,), **settings)


class SpeakerSeat(_WithPartner):
    partner_role = "executor"

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.observations, self.actions = self.layout.speaker_observations(), self.layout.messages()

    def observe(self) -> Observation:
        return self.speaker_view()

    def act(self, actions: Any) -> None:
        self.say(actions)
        held = holds(self.partner, self.episodes.inputs[:, -1:], self.episodes.outputs[:, -1:])
        self.answers = execute_held(
            self.partner, np.asarray(self.messages), self.episodes.queries, held
        )


class ExecutorSeat(_WithPartner):
    partner_role = "speaker"

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.observations, self.actions = self.layout.executor_observations(), self.layout.answers()

    def deal(self, rng: np.random.Generator, count: int, **options: Any) -> None:
        super().deal(rng, count, **options)
        held = holds(self.partner, self.episodes.inputs[:, :-1], self.episodes.outputs[:, :-1])
        self.say(speak_held(self.partner, self.episodes, self.game, held))

    def observe(self) -> Observation:
        return self.executor_view()

    def act(self, actions: Any) -> None:
        self.paint(actions)


class BothSeats(Seating):
    """A seating of one agent in both seats, in two turns.

    An action is a message and then a canvas, of which each turn reads its part.
    """

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        layout = self.layout
        parts = {**layout.speaker_observations().spaces, **layout.executor_observations().spaces}
        self.observations = spaces.Dict({**parts, "turn": spaces.Discrete(2)})
        self.actions = spaces.MultiDiscrete(
            np.append(layout.messages().nvec, layout.answers().nvec)
        )

    def observe(self) -> Observation:
        view, spoken = self.speaker_view() | self.executor_view(), self.messages is not None
        if spoken:
            view["demonstrations"].fill(PAD)
        return view | {"turn": np.full(len(self.episodes), spoken, np.int64)}

    def act(self, actions: Any) -> None:
        actions, length = np.asarray(actions), self.game.length
        if actions.shape[1:] != self.actions.shape:
            raise InputError(
                f"An action is {length} symbols and then {self.layout.canvas**2} cells, in one "
                f"flat array. This one has the shape {actions.shape[1:]}."
            )
        if self.messages is None:
            self.say(actions[:, :length])
        else:
            self.paint(actions[:, length:])
