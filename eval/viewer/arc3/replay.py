"""Scrub through a recording, with or without a world model that learns from it."""

import warnings
from bisect import bisect_right
from collections.abc import Iterable
from functools import partial
from itertools import accumulate, islice
from pathlib import Path

from ....envs.arc3.recordings import CutShortWarning, find_recordings
from ....envs.errors import InputError
from ....envs.games import AnyStep, read_steps
from ....envs.gridworlds import GridStep
from ....envs.gridworlds.tileset import Tileset
from ...runs.tables import say
from ..canvas import Box, Canvas
from ..pace import Pacer
from ..screen import Command, Phrase, Screen
from ..theme import ACCENT, CARD, MUTED, NOTICE
from .learner import LiveLearner, Snapshot, load_learner
from .looks import look_of
from .panels import CountedStep, ModelPanel, draw_board, frame_seconds

MOST_FRAMES = 250_000
"""All of a recording's frames are held in memory, at 4 KB each."""


def count_steps(steps: Iterable[AnyStep]) -> list[CountedStep]:
    """Count the actions up to each step. The first step is the start, and counts as none."""
    counted_steps: list[CountedStep] = []
    frames = 0
    for step in steps:
        counted_steps.append(counted_steps[-1].then(step) if counted_steps else CountedStep(step))
        frames += len(step.frames)
        if frames > MOST_FRAMES:
            raise InputError(
                f"The viewer holds at most {MOST_FRAMES:,} frames, which this recording passes "
                f"at action {len(counted_steps) - 1:,}. Choose a part of it with --last."
            )
    return counted_steps


def _all_tiles(counted_steps: list[CountedStep]) -> Tileset:
    """Every tile of a recording. Its steps begin a new set each time that play begins."""
    tiles = before = Tileset()
    for step in (counted.step for counted in counted_steps):
        if isinstance(step, GridStep):
            new = step.tiles.stored_since(Tileset() if step.key is None else before)
            tiles, before = tiles.with_stored(new), step.tiles
    return tiles


class ReplayScreen(Screen):
    """The screen that steps through a recording.

    `position` counts frames, those of animations too, through the whole recording.
    """

    def __init__(
        self, counted_steps: list[CountedStep], learner: LiveLearner | None, speed: float
    ) -> None:
        self.title = counted_steps[0].step.game_id or "recording"
        self.counted_steps, self.learner = counted_steps, learner
        self.panel = ModelPanel(learner) if learner else None
        self.look = look_of(counted_steps[-1].step, _all_tiles(counted_steps).draw)
        self.pace = Pacer(speed)
        self.interactive = True
        self.ends = list(accumulate(len(counted.step.frames) for counted in counted_steps))
        """For each step, the position just after its last frame."""
        self.position = 0
        self._frame_time = 0.0
        self._taught = 0
        self._level_starts = [
            index for index, counted in enumerate(counted_steps) if not counted.in_level
        ]

    @property
    def index(self) -> int:
        """The step that is shown."""
        return bisect_right(self.ends, self.position)

    @property
    def animating(self) -> bool:
        return self.position + 1 < self.ends[self.index]

    def go_to(self, index: int) -> None:
        """Pause on the last frame of a step."""
        self.pace.pause()
        self.position = self.ends[min(max(index, 0), len(self.ends) - 1)] - 1

    def commands(self) -> list[Command]:
        commands = [
            Command(("space",), self._toggle, "pause" if self.pace.running else "play "),
            Command(("p",), self._toggle),
            Command(("left", "a"), partial(self._skip, -1), "back"),
            Command(("right", "d", "n"), partial(self._skip, 1), "step"),
            Command((",",), partial(self._skip_frames, -1), ""),
            Command((".",), partial(self._skip_frames, 1), "frame"),
            Command(("up", "w"), self._previous_level, ""),
            Command(("down", "s"), self._next_level, "level"),
            Command(("home",), partial(self.go_to, 0)),
            Command(("end",), partial(self.go_to, len(self.ends))),
            *self.pace.speed_commands(),
        ]
        return commands + (self.panel.scroll.commands() if self.panel else [])

    def status(self) -> list[Phrase]:
        counted = self.counted_steps[self.index]
        pace = [self.pace.phrase()] if self.interactive else []
        return [*pace, *counted.phrases(), *counted.last_action()]

    def failure(self) -> str | None:
        return self.learner.failure if self.learner else None

    def teach(self, wait: bool = False) -> None:
        """Let the model learn up to the step that is shown."""
        if self.learner:
            for counted in self.counted_steps[self._taught : self.index + 1]:
                self.learner.show(counted.step)
            self._taught = max(self._taught, self.index + 1)
            self.learner.worker.deliver(wait)

    def tick(self, now: float) -> bool:
        self.teach()
        learning = bool(self.learner and self.learner.worker.backlog)
        if self.position + 1 == self.ends[-1]:
            self.pace.pause()
        elif self.animating:
            if self.pace.running and now - self._frame_time >= frame_seconds(self.pace):
                self._advance(now)
        elif not learning and self.pace.due(now):
            self._advance(now)
        return learning or self.pace.running

    def draw_body(self, canvas: Canvas, box: Box) -> None:
        if self.interactive:
            box, slider = box.cut_top(box.height - 1 - canvas.margin, canvas.margin)
            self._draw_slider(canvas, slider)
        step = self.counted_steps[self.index].step
        frame = step.frames[self.position - self.ends[self.index]]
        frame = frame[self.look.extent(frame)]
        _, side = draw_board(canvas, box, frame, step, self.look, alone=self.panel is None)
        if self.panel:
            snapshots = self.panel.learner.snapshots
            # A step's snapshot would give away how its animation ends.
            wanted = max(0, self.index - self.animating)
            snapshot = snapshots[min(wanted, len(snapshots) - 1)] if snapshots else Snapshot()
            self.panel.draw(canvas, side, snapshot, self.look, behind=wanted + 1 - len(snapshots))

    def close(self) -> None:
        if self.learner:
            self.learner.worker.close()

    def _draw_slider(self, canvas: Canvas, box: Box) -> None:
        last = len(self.counted_steps) - 1
        track, count = box.cut_left(box.width - 2 * len(str(last)) - 2, 1)
        canvas.text(count, f"{self.index:>{len(str(last))}}/{last}", MUTED)
        canvas.fill(track, CARD)
        canvas.fill(track._replace(width=track.width * (self.index + 1) / (last + 1)), ACCENT)
        for index in self._level_starts[1:]:
            left = track.left + (track.width - 1) * index // last
            canvas.text(track._replace(left=left, width=1), "◆", NOTICE)
        stops = max(2, int(track.width))

        def scrub(stop: int, _: int) -> None:
            self.go_to(round(stop * last / (stops - 1)))

        canvas.listen(track, (stops, 1), click=scrub, drag=scrub)

    def _advance(self, now: float) -> None:
        self.position, self._frame_time = self.position + 1, now
        self.pace.hold(now)

    def _toggle(self) -> None:
        if self.position + 1 == self.ends[-1]:
            self.position = 0
        self.pace.toggle()

    def _skip(self, steps: int) -> None:
        self.go_to(self.index + steps - (steps > 0 and self.animating))

    def _skip_frames(self, frames: int) -> None:
        self.pace.pause()
        self.position = min(max(self.position + frames, 0), self.ends[-1] - 1)

    def _previous_level(self) -> None:
        self.go_to(max((start for start in self._level_starts if start < self.index), default=0))

    def _next_level(self) -> None:
        later = (start for start in self._level_starts if start > self.index)
        self.go_to(next(later, len(self.ends)))


def open_replay(path: Path, model: str, first: int, last: int | None, speed: float) -> ReplayScreen:
    """A screen for actions `first` to `last` of a recording. The model learns from action 0."""
    recording, *others = find_recordings([path])
    if others:
        raise InputError(f"{path} holds several recordings. Name one, such as {recording}.")
    if last is not None and last < first:
        raise InputError(f"The last action, {last}, comes before the first, {first}.")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", CutShortWarning)
        counted_steps = count_steps(
            islice(read_steps(recording), None if last is None else last + 1)
        )
    for warning in caught:
        say(str(warning.message), "yellow", stderr=True)
    if first >= len(counted_steps):
        raise InputError(
            f"{recording} has {len(counted_steps) - 1} actions, and no action {first}."
        )
    learner = load_learner(
        model, keep=True, for_arc3=not isinstance(counted_steps[0].step, GridStep)
    )
    screen = ReplayScreen(counted_steps, learner, speed)
    screen.position = screen.ends[first - 1] if first else 0
    return screen
