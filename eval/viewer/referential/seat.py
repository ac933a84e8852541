"""What the two seats' screens share: dealing episodes, an agent's pace, and the layout."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ....envs.referential import Episode, Grid
from ....envs.referential.grids import unpad
from ...referential.evaluation import SeatedPair
from ...referential.interactions import Interactions, interact
from ..canvas import Box, Canvas
from ..pace import Pacer
from ..screen import Command, Phrase, Screen
from ..theme import BAD, GOOD, MUTED, NOTICE, TEXT
from ..widgets import card
from ..worker import Worker, describe_failure
from .panels import draw_demonstrations, draw_grid, longest_side


class SeatScreen(Screen):
    """One seat. `match.pair` holds the partner, and whoever can stand in for the user.

    `played` is the present episode as it stands.
    """

    def __init__(
        self,
        match: SeatedPair,
        split: str,
        partner: str,
        agent: str | None,
        seed: int,
        speed: float,
    ) -> None:
        self.match, self.split, self.partner, self.agent = match, split, partner, agent
        self.pace = Pacer(speed, running=agent is not None)
        self.number = 0
        self._rng = np.random.default_rng(seed)
        self._failure: str | None = None
        first = self._deal()
        self.worker = Worker()
        self._receive(first)

    @abstractmethod
    def begin(self) -> None:
        """Get ready for the episode that has just been dealt."""

    @abstractmethod
    def draw_seat(self, canvas: Canvas, above: Box, message: Box, below: Box) -> None:
        """Fill the three bands of the screen."""

    @property
    def episode(self) -> Episode:
        return self.played.episodes[0]

    @property
    def rule(self) -> str:
        return ", ".join(self.match.source.rules[self.played.episodes.rules[0]])

    def next_episode(self) -> None:
        if not self._dealing:
            self._dealing = True
            self.consult(self._deal, self._receive)

    def consult[Result](self, job: Callable[[], Result], then: Callable[[Result], object]) -> None:
        """Let the agents work in the background."""

        def attempt() -> Result | Exception:
            try:
                return job()
            except Exception as error:
                return error

        self.worker.submit(attempt, partial(self._conclude, then))

    def advance(self) -> None:
        """One step of the agent's play."""
        self.next_episode()

    def commands(self) -> list[Command]:
        return self.pace.commands() if self.agent else []

    def status(self) -> list[Phrase]:
        phrases = [(f"with {self.partner}", TEXT), (f"episode {self.number}", TEXT)]
        if self.agent:
            phrases += [(self.agent, TEXT), self.pace.phrase()]
        if not self.played.held[0]:
            phrases.append(("these grids are too large for the agents", NOTICE))
        return [*phrases, (f"{self.split} of {self.match.source.name}", MUTED)]

    def failure(self) -> str | None:
        return self._failure

    def tick(self, now: float) -> bool:
        self.worker.deliver()
        if not self.worker.backlog and self.pace.due(now):
            self.advance()
        return bool(self.worker.backlog) or self.pace.running

    def close(self) -> None:
        self.worker.close()

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        roomy = box.height >= 30
        above, box = box.cut_top(box.height // 3, canvas.margin)
        message, below = box.cut_top(8 if roomy else 3, canvas.margin)
        self.draw_seat(canvas, above, message, below)

    def draw_examples(self, canvas: Canvas, box: Box) -> None:
        inside = card(canvas, box, "Demonstrations", (self.rule, MUTED))
        draw_demonstrations(canvas, inside, self.episode.demonstrations)

    def draw_grids(self, canvas: Canvas, box: Box, draft: Grid | None = None) -> tuple[Box, Box]:
        """The query, the answer and the target. A `draft` is not marked, and hides the target.

        Returns the answer's place, and the room in the third panel.
        """
        episode = self.episode
        answer = unpad(self.played.answers.grids[0]) if draft is None else draft
        grids = [episode.query, answer] + ([episode.target] if draft is None else [])
        left, middle, right = box.columns(3, gap=2)
        size = (f"{answer.shape[0]}×{answer.shape[1]}", MUTED)
        rooms = [
            card(canvas, left, "Query"),
            card(canvas, middle, "Answer", self._verdict() if draft is None else size),
            card(canvas, right, "Target" if draft is None else "Colour"),
        ]
        side = longest_side(*grids)
        places = [draw_grid(canvas, *shown, side) for shown in zip(rooms, grids, strict=False)]
        return places[1], rooms[2]

    def _verdict(self) -> Phrase:
        scores = self.played.scores
        if scores.exact_match[0]:
            return "exact", GOOD
        return f"{int(100 * scores.cell_accuracy[0])}% of cells", BAD

    def _deal(self) -> Interactions:
        pair, source, game = self.match
        episodes = source.pose(source.choose(self.split, self._rng, 1), self._rng)
        return interact(pair, episodes, game)

    def _receive(self, played: Interactions) -> None:
        self.played = self.dealt = played
        self._dealing = False
        self.number += 1
        self.begin()

    def _conclude(self, then: Callable[[Any], object], outcome: object) -> None:
        if isinstance(outcome, Exception):
            self._failure, self._dealing = describe_failure("An agent", outcome), False
            self.pace.pause()
        else:
            self._failure = None
            then(outcome)
