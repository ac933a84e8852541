"""A canvas on a pygame surface, for windows and films. It needs no display."""

from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files

import numpy as np
import pygame

from .canvas import Box, Canvas, Picture
from .theme import BACKGROUND, RAISED, SHADE, Colour

GLYPH_WIDTH = 0.602
"""The advance of DejaVu Sans Mono, as a share of its size."""


@lru_cache(maxsize=8)
def _font(cell: int, bold: bool) -> pygame.font.Font:
    name = "DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf"
    pygame.font.init()
    path = files("matplotlib") / "mpl-data" / "fonts" / "ttf" / name
    return pygame.font.Font(str(path), int(cell / GLYPH_WIDTH))


@lru_cache(maxsize=512)
def _lettering(text: str, colour: Colour, bold: bool, cell: int) -> pygame.Surface:
    return _font(cell, bold).render(text, True, colour)


# Fonts die with pygame's font module, and using a dead one is an error.
pygame.register_quit(_font.cache_clear)


class PixelCanvas(Canvas):
    """A canvas that clears `surface`, and draws on it in cells that are `cell` pixels wide."""

    def __init__(self, surface: pygame.Surface, cell: int) -> None:
        super().__init__(surface.width // cell, surface.height // (2 * cell))
        self.surface, self.cell = surface, cell
        surface.fill(BACKGROUND)

    def _rect(self, box: Box) -> pygame.Rect:
        scales = (self.cell, 2 * self.cell) * 2
        return pygame.Rect([round(value * scale) for value, scale in zip(box, scales, strict=True)])

    def _write(self, box: Box, text: str, colour: Colour, bold: bool) -> None:
        lettering, line = _lettering(text, colour, bold, self.cell), self._rect(box.cut_top(1)[0])
        self.surface.blit(lettering, lettering.get_rect(midleft=line.midleft))

    def glyph(self, box: Box, character: str, colour: Colour) -> None:
        rect = self._rect(box)
        if character.isprintable() and rect.width > 1:
            lettering = _lettering(character, colour, True, rect.width // 2)
            self.surface.blit(lettering, lettering.get_rect(center=rect.center))

    def fill(self, box: Box, colour: Colour) -> None:
        if box.width and box.height:
            rect = self._rect(box).inflate(0, self.cell // 2)
            pygame.draw.rect(self.surface, colour, rect, border_radius=self.cell * 2 // 3)

    def fit(self, box: Box, columns: int, rows: int) -> Box:
        room = self._rect(box)
        scale = min(room.width / columns, room.height / rows)
        scale = int(scale) or scale
        rect = pygame.Rect(0, 0, columns * scale, rows * scale).move_to(center=room.center)
        across, down = self.cell, 2 * self.cell
        return Box(rect.x / across, rect.y / down, rect.width / across, rect.height / down)

    def padded(self, box: Box) -> Box:
        return Box(box.left + 0.5, box.top + 0.25, box.width - 1, box.height - 0.5)

    def picture(self, box: Box, picture: Picture, ruled: bool = False) -> None:
        rect = self._rect(box)
        if not rect:
            return
        rows, columns, _ = picture.shape
        small = pygame.image.frombytes(picture.tobytes(), (columns, rows), "RGB")
        self.surface.blit(pygame.transform.scale(small.convert(self.surface), rect.size), rect)
        if ruled and rect.width >= 4 * columns:
            for x in range(rect.left, rect.right, rect.width // columns):
                pygame.draw.line(self.surface, RAISED, (x, rect.top), (x, rect.bottom - 1))
            for y in range(rect.top, rect.bottom, rect.height // rows):
                pygame.draw.line(self.surface, RAISED, (rect.left, y), (rect.right - 1, y))
        pygame.draw.rect(self.surface, RAISED, rect.inflate(2, 2), width=1)

    def curve(self, box: Box, values: Sequence[float], colour: Colour) -> None:
        rect = self._rect(box).inflate(-self.cell, -self.cell)
        if rect.width < 2 or rect.height < 2:
            return
        for y in (rect.top, rect.centery, rect.bottom):
            pygame.draw.line(self.surface, RAISED, (rect.left, y), (rect.right, y))
        if not values:
            return
        places = np.linspace(0, len(values) - 1, min(max(len(values), 2), rect.width))
        heights = np.interp(places, range(len(values)), values)
        xs = np.linspace(rect.left, rect.right, len(places))
        points = np.column_stack([xs, rect.bottom - heights * rect.height]).tolist()
        pygame.draw.polygon(self.surface, SHADE, [*points, rect.bottomright, rect.bottomleft])
        pygame.draw.aalines(self.surface, colour, False, points)
        pygame.draw.aacircle(self.surface, colour, points[-1], self.cell // 3)

    def marker(self, x: float, y: float, colour: Colour) -> None:
        centre = x * self.cell, y * 2 * self.cell
        pygame.draw.aacircle(self.surface, BACKGROUND, centre, self.cell + 3, 5)
        pygame.draw.aacircle(self.surface, colour, centre, self.cell + 2, 3)
