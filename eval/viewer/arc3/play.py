"""Play an ARC-AGI-3 game, or watch an agent play it, while a world model learns beside it."""

from functools import partial

import numpy as np

from ....envs.arc3.actions import CLICK, Action, encode
from ....envs.arc3.perception import entities
from ....envs.arc3.steps import GameState, Step
from ....envs.gridworlds.spaces import Grid
from ..canvas import Box, Canvas
from ..pace import Pacer
from ..screen import Command, Phrase, Screen
from ..theme import ACCENT, MUTED, NOTICE, TEXT
from ..widgets import Scroll, card
from ..worker import Worker
from .learner import LiveLearner, Snapshot
from .looks import GridLook
from .match import Match, MatchTurn
from .panels import ACTION_NAMES, CountedStep, ModelPanel, draw_board, frame_seconds, size_of

KEYS = {
    1: ("up", "w"),
    2: ("down", "s"),
    3: ("left", "a"),
    4: ("right", "d"),
    5: ("space", "f"),
    7: ("ctrl+z",),
    0: ("r",),
}
CURSOR_KEYS = {"i": (0, -1), "k": (0, 1), "j": (-1, 0), "l": (1, 0)}
VICTORY_SECONDS = 0.4
"""How much longer the winning position stays, before the next level replaces it."""


class PlayScreen(Screen):
    look = GridLook()

    def __init__(self, match: Match, learner: LiveLearner | None, seed: int, speed: float) -> None:
        self.match, self.learner, self.seed = match, learner, seed
        self.pace = Pacer(speed, running=match.agent is not None)
        self.worker = Worker()
        self.panel = ModelPanel(learner) if learner else None
        self.pointer: tuple[int, int] | None = None
        self._pointing_by_key = False
        self._explanation = ""
        self._plan = Scroll()
        self._now = 0.0
        self._animation: list[tuple[float, Grid]] = []
        """The frames still to show, each with the time until which it stays."""
        self._begin(match.start(seed))
        self.title = self.counted.step.game_id

    @property
    def frame(self) -> Grid:
        """What the board shows just now."""
        frame = self._animation[0][1] if self._animation else self.counted.step.frame
        return frame[self.look.extent(frame)]

    def commands(self) -> list[Command]:
        commands = [*self._game_commands(), Command(("ctrl+n",), self._new_game, "new game")]
        commands += [Command((key,), partial(self._nudge, *by)) for key, by in CURSOR_KEYS.items()]
        if isinstance(self.counted.step, Step):
            commands.append(Command(("tab",), self._point_at_next_entity, "point"))
        if CLICK in self._offered:
            commands.append(Command(("enter",), self._click_at_pointer, "click"))
        if self.panel:
            commands += self.panel.scroll.commands()
        return commands + (self.pace.commands() if self._has_agent else [])

    def status(self) -> list[Phrase]:
        over = self.counted.state is GameState.GAME_OVER
        hint = [("R restarts the level", NOTICE)] if over else self.counted.last_action()
        return [*self.counted.phrases(), *hint]

    def failure(self) -> str | None:
        return self.match.failure or (self.learner.failure if self.learner else None)

    def tick(self, now: float) -> bool:
        self._now = now
        self.worker.deliver()
        self._animation = [(until, frame) for until, frame in self._animation if until > now]
        if self._animation:
            self.pace.hold(now)
        if self.learner:
            self.learner.worker.deliver()
            self.learner.point(self.pointer)
        in_play = self._has_agent and self.counted.state is not GameState.WIN
        if in_play and not self._busy and self.pace.due(now):
            self.worker.submit(self.match.let_agent_play, self._arrive)
        return self._busy

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        alone = self.panel is None and self.match.agent is None
        canvas.listen(canvas.box, move=lambda *_: self._point(None))
        side = self._draw_board(canvas, box, alone)
        if self.match.agent is not None:
            rows = max(3, side.height // 8) if hasattr(self.match.agent, "explain") else 1
            plan, side = side.cut_top(rows if self.panel else side.height, canvas.margin)
            self._draw_agent(canvas, plan)
        if self.panel:
            snapshots = self.panel.learner.snapshots
            behind = self.panel.learner.worker.backlog
            latest = snapshots[-1] if snapshots else Snapshot()
            self.panel.draw(canvas, side, latest, self.look, behind)

    def close(self) -> None:
        self.worker.close()
        if self.learner:
            self.learner.worker.close()
        self.match.env.close()

    @property
    def _has_agent(self) -> bool:
        return self.match.agent is not None and not self.match.failure

    @property
    def _busy(self) -> bool:
        learning = self.learner and self.learner.worker.backlog
        return bool(self.worker.backlog or self._animation or learning)

    @property
    def _offered(self) -> tuple[int, ...]:
        """The ARC action numbers that can be taken."""
        return self.counted.step.available_actions if isinstance(self.counted.step, Step) else ()

    def _game_commands(self) -> list[Command]:
        return [
            Command(keys, partial(self._act, (n, 0, 0)), "" if 1 <= n <= 4 else ACTION_NAMES[n])
            for n, keys in KEYS.items()
            if n in (*self._offered, 0)
        ]

    def _draw_board(self, canvas: Canvas, box: Box, alone: bool) -> Box:
        """Draw the board, and return the room beside it."""
        sketch, size = None if self._animation else self._sketch, size_of(self.frame)
        place, side = draw_board(
            canvas, box, self.frame, self.counted.step, self.look, alone, sketch
        )
        canvas.listen(place, size, click=self._click, move=lambda x, y: self._point((x, y)))
        if self.pointer and self._pointing_by_key:
            canvas.mark(place, size, self.pointer, ACCENT)
        if self.panel:
            self.panel.scroll.listen(canvas, place)
        return side

    def _draw_agent(self, canvas: Canvas, box: Box) -> None:
        hint = "move to take over" if self.pace.running else "P hands back"
        inside = card(canvas, box, self.match.name, self.pace.phrase(), (hint, MUTED))
        self._plan.draw(canvas, inside, [(line, TEXT) for line in self._explanation.splitlines()])

    def _act(self, action: Action) -> None:
        self._take(encode(action))

    def _take(self, action: int) -> None:
        self.pace.pause()
        self.worker.submit(partial(self.match.play, action), self._arrive)

    def _click(self, x: int, y: int) -> None:
        self._point((x, y))
        if CLICK in self._offered:
            self._act((CLICK, x, y))

    def _click_at_pointer(self) -> None:
        if self.pointer:
            self._act((CLICK, *self.pointer))

    def _point(self, pixel: tuple[int, int] | None, by_key: bool = False) -> None:
        self.pointer, self._pointing_by_key = pixel, by_key

    def _nudge(self, dx: int, dy: int) -> None:
        width, height = size_of(self.frame)
        x, y = self.pointer or (width // 2, height // 2)
        self._point(((x + dx) % width, (y + dy) % height), by_key=True)

    def _point_at_next_entity(self) -> None:
        """Go through the entities in reading order, and then point at nothing."""
        centres = sorted(
            (y, x)
            for x, y in entities(np.asarray(self.counted.step.frame, np.uint8)).centres.tolist()
        )
        here = self.pointer[::-1] if self.pointer else (-1, -1)
        self._point(next(((x, y) for y, x in centres if (y, x) > here), None), by_key=True)

    def _new_game(self) -> None:
        self.seed += 1
        self.worker.submit(partial(self.match.start, self.seed), self._begin)

    def _begin(self, turn: MatchTurn) -> None:
        self.counted, self._animation, self._explanation = CountedStep(turn.step), [], ""
        self._sketch, self._picture = turn.sketch, turn.picture
        if self.learner:
            self.learner.show(turn.step, turn.models)

    def _arrive(self, turn: MatchTurn) -> None:
        step, before = turn.step, self.counted.step
        self._explanation, self._sketch = turn.explanation, turn.sketch
        if step is before:
            return
        self.counted, self._picture = self.counted.then(step), turn.picture
        seconds = frame_seconds(self.pace)
        self._animation = [
            (self._now + seconds * count, frame) for count, frame in enumerate(step.frames[:-1], 1)
        ]
        if self._animation and not self.counted.in_level:
            until, frame = self._animation[-1]
            self._animation[-1] = until + VICTORY_SECONDS, frame
        if self.learner:
            self.learner.show(step, turn.models)
