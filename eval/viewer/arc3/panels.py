"""The board, the status line and the world model's panel, which play and replay share."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy import ndimage

from ....agents.players.worldmodel import Sketch
from ....envs.arc3.actions import CLICK, SIDE
from ....envs.arc3.steps import GameState, Step
from ....envs.games import AnyStep
from ....envs.gridworlds import GridStep
from ....envs.gridworlds.spaces import Grid, differing
from ....envs.outcomes import EpisodeOutcome
from ....envs.palette import CELL_PALETTE, shades
from ...worldmodel.captions import Figure
from ..canvas import Box, Canvas, Picture
from ..pace import Pacer
from ..screen import Phrase
from ..theme import ACCENT, BACKGROUND, BAD, GOOD, MUTED, NOTICE, TEXT
from ..widgets import Scroll, card, draw_picture
from .learner import LiveLearner, Snapshot
from .looks import GridLook

ACTION_NAMES = {0: "restart", 1: "up", 2: "down", 3: "left", 4: "right", 5: "act", 7: "undo"}
FADED = CELL_PALETTE.mean(axis=-1, keepdims=True) // 48 * 14 + BACKGROUND
"""Dark greys for the colours."""
OUTCOME_COLOURS = {EpisodeOutcome.WON: GOOD, EpisodeOutcome.LOST: BAD}
ANIMATION_SECONDS = 1 / 20
PANEL_COLUMNS = 36
"""The least width that is kept beside the board."""
WIDE_BOARD_SHARE = 0.56
"""Of the screen's width, for a board that could fill it. The laws need room too."""


@dataclass(frozen=True)
class CountedStep:
    """A step, and how many actions there have been: in all, and in the present level."""

    step: AnyStep
    actions: int = 0
    in_level: int = 0
    outcomes: tuple[EpisodeOutcome, ...] = ()
    """How each episode of a grid world has ended."""

    def then(self, step: AnyStep) -> "CountedStep":
        if isinstance(step, GridStep):
            ended, outcomes = step.outcome, self.outcomes + tuple(filter(None, [step.outcome]))
        else:
            before = self.step.levels_completed if isinstance(self.step, Step) else 0
            ended, outcomes = step.levels_completed != before, ()
        return CountedStep(step, self.actions + 1, 0 if ended else self.in_level + 1, outcomes)

    @property
    def state(self) -> GameState:
        """The state of an ARC-AGI-3 game. A grid world always counts as being in play."""
        return self.step.state if isinstance(self.step, Step) else GameState.NOT_FINISHED

    def phrases(self) -> list[Phrase]:
        if isinstance(step := self.step, GridStep):
            counts = (
                f"episode {len(self.outcomes) + 1}",
                f"won {self.outcomes.count(EpisodeOutcome.WON)}",
            )
            return [(text, TEXT) for text in (*counts, f"actions {self.actions}")]
        level = f"level {step.levels_completed + 1}"
        if step.win_levels:
            level = f"level {min(step.levels_completed + 1, step.win_levels)}/{step.win_levels}"
        actions = f"actions {self.actions}"
        if self.in_level != self.actions and step.state is not GameState.WIN:
            actions += f" ({self.in_level} in level)"
        phrases = [(level, TEXT), (actions, TEXT)]
        if step.state is GameState.WIN:
            return [*phrases, ("won!", GOOD)]
        if step.state is GameState.GAME_OVER:
            return [*phrases, ("game over", BAD)]
        return phrases

    def last_action(self) -> list[Phrase]:
        if isinstance(step := self.step, GridStep):
            if step.key is None:
                return []
            names = step.names.actions
            said = [(names[step.key] if step.key < len(names) else f"key {step.key}", MUTED)]
            said += [(f"reward {step.reward:.3g}", NOTICE)] if step.reward else []
            if step.outcome:
                said.append((step.outcome.value, OUTCOME_COLOURS.get(step.outcome, NOTICE)))
            return said
        number, x, y = step.action
        name = f"click {x}, {y}" if number == CLICK else ACTION_NAMES[number]
        return [(name, MUTED)] if self.actions else []


def frame_seconds(pace: Pacer) -> float:
    """How long a frame of an animation stays. Fast play hurries it."""
    return min(ANIMATION_SECONDS, 0.5 / pace.speed) if pace.running else ANIMATION_SECONDS


def size_of(grid: Grid) -> tuple[int, int]:
    """A grid's columns and rows."""
    return grid.shape[1], grid.shape[0]


def sketched(frame: Grid, sketch: Sketch | None) -> Picture:
    """The board, with an outline around what the goal names, the plan's way and its clicks."""
    picture = GridLook().colours(frame)
    if sketch is not None:
        picture[ndimage.binary_dilation(sketch.named, np.ones((3, 3), bool)) > sketch.named] = GOOD
        for start, end in pairwise(sketch.way):
            xs, ys = np.linspace(start, end, 2 * SIDE).round().astype(int).clip(0, SIDE - 1).T
            picture[ys, xs] = ACCENT
        for x, y in sketch.clicks:
            picture[max(y - 1, 0) : y + 2, x] = picture[y, max(x - 1, 0) : x + 2] = ACCENT
    return picture


def split_for_panel(
    canvas: Canvas, box: Box, size: tuple[int, int], alone: bool
) -> tuple[Box, Box]:
    """The room for a board of so many columns and rows, and the room to its right."""
    if alone:
        return box, box._replace(width=0)
    widest = max(box.width - PANEL_COLUMNS - 2, box.width // 2)
    if size[0] > size[1]:
        widest = min(widest, max(SIDE, WIDE_BOARD_SHARE * box.width))
    return box.cut_left(int(np.ceil(canvas.fit(box._replace(width=widest), *size).width)), 2)


def draw_board(
    canvas: Canvas,
    box: Box,
    frame: Grid,
    step: AnyStep,
    look: GridLook,
    alone: bool,
    sketch: Sketch | None = None,
) -> tuple[Box, Box]:
    """Draw the board with the last click on it. Return its place, and the room to its right."""
    size = size_of(frame)
    box, rest = split_for_panel(canvas, box, size, alone)
    if isinstance(step, GridStep):
        place = look.draw(canvas, box, frame)
        if sketch:
            for cell in sketch.way[1:]:
                canvas.mark(place, size, cell, ACCENT)
    else:
        place = draw_picture(canvas, box, sketched(frame, sketch))
        if step.action[0] == CLICK:
            canvas.mark(place, size, step.action[1:], NOTICE)
    if not canvas.resolves(place, size[0]):
        below = box.cut_top(place.top + place.height - box.top)[1]
        canvas.text(below, "Enlarge to see every pixel.", MUTED)
    elif box.height - place.height < 4:
        rest = rest._replace(top=place.top, height=place.height)
    return place, rest


def error_picture(guess: Grid, truth: Grid) -> Picture:
    """The true frame, faded, with the wrongly predicted pixels in red."""
    return np.where(differing(guess, truth)[..., None], BAD, FADED[shades(truth)]).astype(np.uint8)


@lru_cache(maxsize=1024)
def _thumbnails(look: GridLook, named: tuple[tuple[str, Figure], ...]) -> list[Picture]:
    pictures = (look.thumbnail(figure) for _, figure in named)
    return [picture for picture in pictures if picture is not None]


class ModelPanel:
    """A model's last prediction, its errors, its learning curve and its laws."""

    def __init__(self, learner: LiveLearner) -> None:
        self.learner = learner
        self.scroll = Scroll()

    def draw(
        self, canvas: Canvas, box: Box, snapshot: Snapshot, look: GridLook, behind: int = 0
    ) -> None:
        gap = canvas.margin
        left, right = box.columns(2, gap=1 + gap)
        room = left._replace(height=max(box.height * 0.44, min(8, box.height - 7))).inset(1)
        rows = int(np.ceil(canvas.fit(room, SIDE, SIDE).height)) + 1 + gap
        self._draw_prediction(canvas, left.cut_top(rows)[0], right.cut_top(rows)[0], snapshot, look)
        _, box = box.cut_top(rows, gap)
        plot, box = box.cut_top(max(2, box.height // 4), gap)
        curve = self.learner.curve[: snapshot.points]
        notes = [(f"{curve[-1]:.2f}", GOOD)] if curve else []
        notes += [] if snapshot.change_f1 is None else [(f"F1 {snapshot.change_f1:.2f}", MUTED)]
        notes += [(self.learner.name, MUTED)]
        notes += [(f"thinking, {behind} behind", NOTICE)] if behind > 1 else []
        canvas.curve(card(canvas, plot, "Exact changes", *notes), curve, GOOD)
        self._draw_laws(canvas, box, snapshot, look)

    def _draw_prediction(
        self, canvas: Canvas, left: Box, right: Box, snapshot: Snapshot, look: GridLook
    ) -> None:
        inside = card(canvas, left, "Predicted")
        if snapshot.guess is None or snapshot.truth is None:
            canvas.text(inside, "from the next move", MUTED)
            card(canvas, right, "Wrong")
            return
        shown = look.extent(snapshot.truth)
        look.draw(canvas, inside, snapshot.guess[shown])
        wrong = int(differing(snapshot.guess, snapshot.truth).sum())
        note = (f"{wrong} {look.unit}{'s' * (wrong != 1)}", BAD) if wrong else ("nowhere", GOOD)
        errors = error_picture(snapshot.guess, snapshot.truth)[shown]
        draw_picture(canvas, card(canvas, right, "Wrong", note), errors)

    def _draw_laws(self, canvas: Canvas, box: Box, snapshot: Snapshot, look: GridLook) -> None:
        notes: list[Phrase] = [(str(snapshot.law_count), MUTED)] if snapshot.law_count else []
        shown = snapshot.laws or ()
        lines = [(text, MUTED if text.startswith(" ") else TEXT) for text, _ in shown]
        if self.learner.pointed:
            (x, y), laws = self.learner.pointed
            notes += [(f"about ({x}, {y})", ACCENT) if laws else (f"none about ({x}, {y})", MUTED)]
            lines = [(line, ACCENT) for line in laws] or lines
        if not lines:
            unstated = snapshot.laws is None and self.learner.snapshots
            lines = [("This model states no laws." if unstated else "None yet.", MUTED)]
        named, drawn, pictures = dict(shown), set[tuple[str, Figure]](), {}
        for text, _ in lines:  # A thing is drawn only beside the first line that names it.
            new = tuple(each for each in named.get(text, ()) if each not in drawn)
            pictures.setdefault(text, _thumbnails(look, new))
            drawn.update(new)
        self.scroll.draw(canvas, card(canvas, box, "Laws", *notes), lines, pictures)
