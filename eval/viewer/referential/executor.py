"""The executor's seat: read the message, and paint the answer."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ....envs.palette import GRID_PALETTE
from ....envs.referential import pad
from ....envs.referential.seats import Answers
from ..canvas import Box, Canvas
from ..screen import ARROW_KEYS, Command, Phrase
from ..theme import ACCENT, BACKGROUND, MUTED, TEXT
from ..widgets import Scroll, card
from .editor import GridEditor
from .panels import draw_symbols
from .seat import SeatScreen

RESIZING = {"a": (-1, 0, ""), "d": (1, 0, "width"), "w": (0, -1, ""), "s": (0, 1, "height")}


class ExecutorScreen(SeatScreen):
    title = "executor"

    def __init__(self, *arguments: Any) -> None:
        self.notebook: list[tuple[list[int], str]] = []
        """Each earlier message with its rule, the latest first."""
        self.solved = 0
        self._scroll = Scroll()
        super().__init__(*arguments)

    def begin(self) -> None:
        self.revealed = False
        self.editor = GridEditor(
            np.zeros_like(self.episode.query), self.played.episodes.inputs.shape[-1]
        )

    def advance(self) -> None:
        if self.revealed:
            self.next_episode()
        else:
            self._reveal(self.dealt.answers)

    def commands(self) -> list[Command]:
        if self.revealed:
            return [Command(("enter",), self.next_episode, "next"), *super().commands()]
        editor, query = self.editor, self.episode.query
        edits = [
            *(Command((key,), partial(editor.move, *by)) for key, by in ARROW_KEYS.items()),
            *(Command((str(n),), partial(self._dip, n)) for n in range(len(GRID_PALETTE))),
            Command(("space",), editor.paint, "paint"),
            Command(("f",), editor.flood, "fill"),
            Command(("c",), partial(editor.replace, query), "copy query"),
            Command(("x",), partial(editor.replace, np.zeros_like(editor.grid)), "clear"),
            *(
                Command((key,), partial(editor.grow, columns, rows), label)
                for key, (columns, rows, label) in RESIZING.items()
            ),
            Command(("ctrl+z",), editor.undo, "undo"),
            Command(("enter",), self._submit, "answer"),
        ]
        taking_over = [edit._replace(run=partial(self._take_over, edit.run)) for edit in edits]
        return [*taking_over, *self._scroll.commands(), *super().commands()]

    def status(self) -> list[Phrase]:
        return [(f"solved {self.solved} of {len(self.notebook)}", TEXT), *super().status()]

    def draw_seat(self, canvas: Canvas, above: Box, message: Box, below: Box) -> None:
        inside = card(canvas, message, "Message")
        tiles = inside.inset(0, 2) if inside.height > 4 else inside.cut_top(1)[0]
        digits = len(str(self.match.game.vocabulary - 1))
        draw_symbols(canvas, tiles, self.dealt.messages[0].tolist(), digits + 6)
        if self.revealed:
            self.draw_examples(canvas, above)
            self.draw_grids(canvas, below)
            return
        self._draw_notebook(canvas, above, digits)
        place, room = self.draw_grids(canvas, below, self.editor.grid)
        rows, columns = self.editor.grid.shape
        paint, flood = partial(self._at, self.editor.paint), partial(self._at, self.editor.flood)
        canvas.listen(place, (columns, rows), click=paint, drag=paint, right_click=flood)
        canvas.mark(place, (columns, rows), self.editor.cursor, TEXT)
        self._draw_palette(canvas, room)

    def _draw_notebook(self, canvas: Canvas, box: Box, digits: int) -> None:
        """Draw what earlier messages turned out to mean, from which the user can learn the code."""
        now = self.dealt.messages[0].tolist()
        lines = [
            (
                " ".join(f"{n:>{digits}}" for n in said) + f"   {rule}",
                ACCENT if said == now else TEXT,
            )
            for said, rule in sorted(self.notebook, key=lambda entry: entry[0] != now)
        ]
        hint = "Only the speaker has seen the demonstrations. Answer, to learn what it meant."
        self._scroll.draw(canvas, card(canvas, box, "Earlier messages"), lines or [(hint, MUTED)])

    def _draw_palette(self, canvas: Canvas, box: Box) -> None:
        roomy = box.height >= 10
        box = box.inset(0, int(box.height - (7 if roomy else 2)) // 2)
        for first in (0, 5):
            line, box = box.cut_top(3 if roomy else 1, int(roomy))
            for colour, swatch in enumerate(line.columns(5, gap=1), first):
                red, green, blue = GRID_PALETTE[colour].tolist()
                canvas.fill(swatch, (red, green, blue))
                label = f"[{colour}]" if colour == self.editor.colour else str(colour)
                ink = BACKGROUND if red + 2 * green > 400 else TEXT
                canvas.label(swatch, label, ink)
                canvas.listen(swatch, click=lambda *_, colour=colour: self._dip(colour))

    def _take_over(self, edit: Callable[[], object]) -> None:
        self.pace.pause()
        edit()

    def _at(self, edit: Callable[[], object], column: int, row: int) -> None:
        self.editor.cursor = column, row
        self.editor.move(0, 0)
        self._take_over(edit)

    def _dip(self, colour: int) -> None:
        self.editor.colour = colour

    def _submit(self) -> None:
        self._reveal(Answers(pad([self.editor.grid], self.editor.largest), np.zeros(1, np.int64)))

    def _reveal(self, answers: Answers) -> None:
        self.played, self.revealed = replace(self.dealt, answers=answers), True
        self.solved += int(self.played.scores.exact_match[0])
        self.notebook.insert(0, (self.played.messages[0].tolist(), self.rule))
