"""Drive the viewer's window with pygame's own events, on a clock of the test's choosing."""

import numpy as np
import pygame

from rulegym.eval.viewer.text_canvas import TextCanvas
from rulegym.eval.viewer.window import PygameWindow


class Driver:
    def __init__(self, screen):
        self.screen = screen
        self.window = PygameWindow(screen)
        self.now = 0.0
        pygame.event.clear()

    def workers(self):
        owners = self.screen, getattr(self.screen, "learner", None)
        return [owner.worker for owner in owners if hasattr(owner, "worker")]

    def frame(self, seconds=0.0):
        """One frame, with no waiting for the work in the background."""
        self.now += seconds
        self.window.advance(self.now)
        self.window.draw()

    def settle(self, seconds=0.0):
        """Let time pass, and draw once the work that this starts is done."""
        self.frame(seconds)
        while any(worker.backlog for worker in self.workers()):
            for worker in self.workers():
                worker.deliver(wait=True)
            self.frame()

    def post(self, kind, **attributes):
        pygame.event.post(pygame.Event(kind, **attributes))

    def press(self, *keys):
        for key in keys:
            name = key.removeprefix("ctrl+")
            mod = pygame.KMOD_LCTRL if name != key else 0
            self.post(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=mod)
            self.settle()

    def click(self, position, button=pygame.BUTTON_LEFT):
        self.post(pygame.MOUSEBUTTONDOWN, pos=position, button=button)
        self.settle()

    def move(self, position, dragging=False):
        self.post(pygame.MOUSEMOTION, pos=position, buttons=(dragging, False, False))
        self.settle()

    def pixels(self):
        """(height, width, 3): what the window shows."""
        return pygame.surfarray.array3d(self.window.window.get_surface()).swapaxes(0, 1)

    def text(self):
        """The screen as a terminal with as many cells as the window would show it."""
        canvas = TextCanvas(*map(int, self.window.canvas.box[2:]))
        self.screen.draw(canvas)
        return str(canvas)

    def at(self, words):
        """The window's pixel on the last place where these words are written."""
        rows = self.text().splitlines()
        row = max(number for number, line in enumerate(rows) if words in line)
        cell = self.window.canvas.cell
        return int((rows[row].rindex(words) + 0.5) * cell), (2 * row + 1) * cell

    def on_grid(self, grid, column, row):
        """The window's pixel in the middle of a cell of the live picture with (columns, rows)."""
        canvas = self.window.canvas
        (box,) = {zone.box for zone in canvas.zones if zone.grid == grid}
        x = box.left + (column + 0.5) * box.width / grid[0]
        y = box.top + (row + 0.5) * box.height / grid[1]
        return int(x * canvas.cell), int(y * 2 * canvas.cell)

    def board(self):
        """(64, 64, 3): the board as the window shows it."""
        xs, ys = np.array([self.on_grid((64, 64), n, n) for n in range(64)]).T
        return self.pixels()[np.ix_(ys, xs)]

    def close(self):
        self.screen.close()
        self.window.window.destroy()
