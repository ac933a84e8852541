"""Draws a scene with pygame, which needs no display for it."""

import math
from collections.abc import Sequence

import numpy as np
import pygame
from numpy.typing import NDArray

from ..palette import GRID_PALETTE
from .grids import Demonstration, Grid
from .scene import EpisodeScene

WIDTH, HEIGHT, MARGIN = 896, 576, 20
BACKGROUND, RULING, TILE = (28, 30, 36), (70, 73, 82), (52, 56, 68)
TEXT, MUTED, GOOD, BAD = (232, 234, 240), (150, 155, 168), (90, 210, 120), (245, 110, 100)
MOST_TILES = 24


def to_rgb(scene: EpisodeScene) -> NDArray[np.uint8]:
    """Draw the demonstrations, the message, the query, the answer and the target, (576, 896, 3)."""
    pygame.font.init()
    surface = pygame.Surface((WIDTH, HEIGHT))
    surface.fill(BACKGROUND)
    wide = WIDTH - 2 * MARGIN
    _write(surface, scene.title, 26, TEXT, midleft=(MARGIN, 26))
    _write(surface, scene.verdict, 26, GOOD if scene.solved else BAD, midright=(MARGIN + wide, 26))
    _draw_demonstrations(surface, pygame.Rect(MARGIN, 52, wide, 210), scene.episode.demonstrations)
    _draw_message(surface, pygame.Rect(MARGIN, 280, wide, 44), scene.message)
    side = max(max(grid.shape) for grid in scene.outcome.values() if grid is not None)
    boxes = _columns(pygame.Rect(MARGIN + 60, 366, wide - 120, 196), 3, 30)
    for box, (label, grid) in zip(boxes, scene.outcome.items(), strict=True):
        _write(surface, label, 22, MUTED, midbottom=(box.centerx, box.top - 6))
        _draw_grid(surface, box, grid, side)
    return np.ascontiguousarray(pygame.surfarray.array3d(surface).swapaxes(0, 1))


def _draw_demonstrations(
    surface: pygame.Surface, area: pygame.Rect, demonstrations: Sequence[Demonstration]
) -> None:
    rows = 1 if len(demonstrations) <= 4 else 2
    across, height = math.ceil(len(demonstrations) / rows), area.height // rows
    lines = (pygame.Rect(area.x, area.y + n * height, area.width, height - 8) for n in range(rows))
    boxes = [box for line in lines for box in _columns(line, across, 28)]
    side = max(max(grid.shape) for pair in demonstrations for grid in pair)
    for box, pair in zip(boxes, demonstrations, strict=False):
        box = box.inflate(min(0, 2 * box.height + 20 - box.width), 0)
        for half, grid in zip(_columns(box, 2, 20), pair, strict=True):
            _draw_grid(surface, half, grid, side)
        x, y = box.center
        pygame.draw.polygon(surface, MUTED, [(x - 4, y - 6), (x + 5, y), (x - 4, y + 6)])


def _draw_message(
    surface: pygame.Surface, area: pygame.Rect, message: Sequence[int] | None
) -> None:
    if message is None:
        _write(surface, "no message yet", 22, MUTED, center=area.center)
        return
    labels = [str(symbol) for symbol in message]
    if len(labels) > MOST_TILES:
        labels[MOST_TILES - 1 :] = ["..."]
    row = area.inflate(min(0, 54 * len(labels) - area.width), 0)
    for tile, label in zip(_columns(row, len(labels), 6), labels, strict=True):
        pygame.draw.rect(surface, TILE, tile, border_radius=6)
        _write(surface, label, min(28, 2 * tile.width // len(label)), TEXT, center=tile.center)


def _draw_grid(surface: pygame.Surface, box: pygame.Rect, grid: Grid | None, side: int) -> None:
    """Draw in the middle of the box, at the scale at which a grid of `side` would fill it."""
    if grid is None or grid.size == 0:
        _write(surface, "?" if grid is None else "empty", 32, MUTED, center=box.center)
        return
    cell = max(1, min(min(box.size) // side, 40))
    place = pygame.Rect(0, 0, grid.shape[1] * cell + 1, grid.shape[0] * cell + 1)
    place.center = box.center
    surface.fill(RULING, place)
    inner = cell - 1 if cell > 4 else cell
    for (y, x), colour in np.ndenumerate(grid):
        square = (place.x + 1 + x * cell, place.y + 1 + y * cell, inner, inner)
        surface.fill(GRID_PALETTE[colour].tolist(), square)


def _columns(area: pygame.Rect, count: int, gap: int) -> list[pygame.Rect]:
    width = (area.width - gap * (count - 1)) // count
    return [
        pygame.Rect(area.x + n * (width + gap), area.y, width, area.height) for n in range(count)
    ]


def _write(
    surface: pygame.Surface, text: str, size: int, colour: Sequence[int], **anchor: tuple[int, int]
) -> None:
    if text:
        image = pygame.font.Font(None, size).render(text, True, colour)
        surface.blit(image, image.get_rect(**anchor))
