"""The board, the status line and the world model's panel, which play and replay share."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy import ndimage

from ....agents.players.worldmodel import Sketch
from ....envs.arc3.actions import CLICK, SIDE
from ....envs.arc3.steps import Frame, GameState, Step
from ....envs.palette import ARC3_PALETTE
from ....worldmodel.perception.sprites import Sprite
from ...worldmodel.captions import painted
from ..canvas import Box, Canvas, Picture
from ..pace import Pace
from ..screen import Phrase
from ..theme import ACCENT, BACKGROUND, BAD, CARD, GOOD, MUTED, NOTICE, TEXT
from ..widgets import Scroll, card, draw_picture
from .learner import Learner, Lesson

GRID = SIDE, SIDE
ACTION_NAMES = {0: "restart", 1: "up", 2: "down", 3: "left", 4: "right", 5: "act", 7: "undo"}
FADED = ARC3_PALETTE.mean(axis=-1, keepdims=True) // 48 * 14 + BACKGROUND
"""(16, 3): dark greys for the colours."""
ANIMATION_SECONDS = 1 / 20
PANEL_COLUMNS = 36
"""The least width that is kept beside the board."""


@dataclass(frozen=True)
class Tally:
    """A step, and how many actions there have been: in all, and in the present level."""

    step: Step
    actions: int = 0
    in_level: int = 0

    def then(self, step: Step) -> "Tally":
        same_level = step.levels_completed == self.step.levels_completed
        return Tally(step, self.actions + 1, self.in_level + 1 if same_level else 0)

    def phrases(self) -> list[Phrase]:
        step = self.step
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
        number, x, y = self.step.action
        name = f"click {x}, {y}" if number == CLICK else ACTION_NAMES[number]
        return [(name, MUTED)] if self.actions else []


def frame_seconds(pace: Pace) -> float:
    """How long a frame of an animation stays. Fast play hurries it."""
    return min(ANIMATION_SECONDS, 0.5 / pace.speed) if pace.running else ANIMATION_SECONDS


def sketched(frame: Frame, sketch: Sketch | None) -> Picture:
    """The board, with an outline around what the goal names, the plan's way and its clicks."""
    picture = ARC3_PALETTE[frame]
    if sketch is not None:
        picture[ndimage.binary_dilation(sketch.named, np.ones((3, 3), bool)) > sketch.named] = GOOD
        for start, end in pairwise(sketch.way):
            xs, ys = np.linspace(start, end, 2 * SIDE).round().astype(int).clip(0, SIDE - 1).T
            picture[ys, xs] = ACCENT
        for x, y in sketch.clicks:
            picture[max(y - 1, 0) : y + 2, x] = picture[y, max(x - 1, 0) : x + 2] = ACCENT
    return picture


def draw_board(
    canvas: Canvas, box: Box, frame: Frame, step: Step, alone: bool, sketch: Sketch | None = None
) -> tuple[Box, Box]:
    """Draw the board with the last click on it. Return its place, and the room to its right."""
    if not alone:
        widest = max(box.width - PANEL_COLUMNS - 2, box.width // 2)
        width = np.ceil(canvas.fit(box._replace(width=widest), *GRID).width)
        box, rest = box.cut_left(int(width), 2)
    else:
        rest = box._replace(width=0)
    place = draw_picture(canvas, box, sketched(frame, sketch))
    if not canvas.resolves(place, SIDE):
        below = box.cut_top(place.top + place.height - box.top)[1]
        canvas.text(below, "Enlarge to see every pixel.", MUTED)
    elif box.height - place.height < 4:
        rest = rest._replace(top=place.top, height=place.height)
    if step.action[0] == CLICK:
        canvas.mark(place, GRID, step.action[1:], NOTICE)
    return place, rest


def error_picture(guess: Frame, truth: Frame) -> Picture:
    """The true frame, faded, with the wrongly predicted pixels in red."""
    return np.where((guess != truth)[..., None], BAD, FADED[truth]).astype(np.uint8)


@lru_cache(maxsize=1024)
def _thumbnail(sprite: Sprite) -> Picture:
    return painted(sprite, CARD)


class ModelPanel:
    """A model's last prediction, its errors, its learning curve and its laws."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self.scroll = Scroll()

    def draw(self, canvas: Canvas, box: Box, lesson: Lesson, behind: int = 0) -> None:
        gap = canvas.margin
        left, right = box.columns(2, gap=1 + gap)
        room = left._replace(height=max(box.height * 0.44, min(8, box.height - 7))).inset(1)
        rows = int(np.ceil(canvas.fit(room, *GRID).height)) + 1 + gap
        self._draw_prediction(canvas, left.cut_top(rows)[0], right.cut_top(rows)[0], lesson)
        _, box = box.cut_top(rows, gap)
        plot, box = box.cut_top(max(2, box.height // 4), gap)
        curve = self.learner.curve[: lesson.points]
        notes = [(f"{curve[-1]:.2f}", GOOD)] if curve else []
        notes += [] if lesson.change_f1 is None else [(f"F1 {lesson.change_f1:.2f}", MUTED)]
        notes += [(self.learner.name, MUTED)]
        notes += [(f"thinking, {behind} behind", NOTICE)] if behind > 1 else []
        canvas.curve(card(canvas, plot, "Exact changes", *notes), curve, GOOD)
        self._draw_laws(canvas, box, lesson)

    def _draw_prediction(self, canvas: Canvas, left: Box, right: Box, lesson: Lesson) -> None:
        inside = card(canvas, left, "Predicted")
        if lesson.guess is None or lesson.truth is None:
            canvas.text(inside, "from the next move", MUTED)
            card(canvas, right, "Wrong")
            return
        draw_picture(canvas, inside, ARC3_PALETTE[lesson.guess])
        wrong = int((lesson.guess != lesson.truth).sum())
        note = (f"{wrong} pixel{'s' * (wrong != 1)}", BAD) if wrong else ("nowhere", GOOD)
        errors = error_picture(lesson.guess, lesson.truth)
        draw_picture(canvas, card(canvas, right, "Wrong", note), errors)

    def _draw_laws(self, canvas: Canvas, box: Box, lesson: Lesson) -> None:
        notes: list[Phrase] = [(str(lesson.law_count), MUTED)] if lesson.law_count else []
        shown = lesson.laws or ()
        lines = [(text, MUTED if text.startswith(" ") else TEXT) for text, _ in shown]
        if self.learner.pointed:
            (x, y), laws = self.learner.pointed
            notes += [(f"about ({x}, {y})", ACCENT) if laws else (f"none about ({x}, {y})", MUTED)]
            lines = [(line, ACCENT) for line in laws] or lines
        if not lines:
            unstated = lesson.laws is None and self.learner.lessons
            lines = [("This model states no laws." if unstated else "None yet.", MUTED)]
        pictures = {text: [_thumbnail(sprite) for _, sprite in named] for text, named in shown}
        self.scroll.draw(canvas, card(canvas, box, "Laws", *notes), lines, pictures)
