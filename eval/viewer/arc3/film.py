"""Write a replay as a GIF or an MP4. No display is needed."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import pygame
from PIL import Image

from ....envs.errors import InputError, require_extra
from ....envs.palette import ARC3_PALETTE, CELL_PALETTE
from ....envs.storage import atomic_path
from ...runs.jobs import progress_bar
from .. import theme
from ..pixel_canvas import PixelCanvas
from .looks import SpriteLook
from .panels import FADED, frame_seconds
from .replay import ReplayScreen

type Shot = tuple[Image.Image, float]
"""A picture, and the seconds for which it stays."""

CELL = 8
BOARD_ALONE, WITH_MODEL = (544, 576), (1120, 576)
"""Sizes in pixels. Video codecs want multiples of 16."""
LAST_SECONDS = 2
NEAR = 10
SAMPLED_BOARDS = 50
"""The colours of a GIF of sprites are taken from so many of its boards."""
VIDEO_RATE = 20
MOST_GIF_PIXELS = 1_500_000_000
"""Pillow holds all of a GIF's pictures until it writes them, at a byte a pixel."""


def check_film(path: Path) -> None:
    """Refuse a file that cannot be made, before any work is done."""
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"A film's name ends in .gif or .mp4, unlike {path}.")
    if path.suffix.lower() == ".mp4":
        require_extra("video", "imageio_ffmpeg")


def write_film(screen: ReplayScreen, path: Path) -> None:
    """Film the screen from its present position to the end, in the format of the path's suffix."""
    check_film(path)
    size = _size(screen)
    frames, most = screen.ends[-1] - screen.position, MOST_GIF_PIXELS // (size[0] * size[1])
    if path.suffix.lower() == ".gif" and frames > most:
        raise InputError(
            f"A GIF of this size holds at most {most:,} frames, and this would have {frames:,}. "
            "Write an .mp4, or choose a part with --first and --last."
        )
    with atomic_path(path) as scratch, closing(_shots(screen, size)) as shots:
        WRITERS[path.suffix.lower()](shots, screen, scratch)


def _size(screen: ReplayScreen) -> tuple[int, int]:
    return WITH_MODEL if screen.learner else BOARD_ALONE


def _shots(screen: ReplayScreen, size: tuple[int, int]) -> Generator[Shot]:
    screen.interactive = False
    surface = pygame.Surface(size)
    positions = range(screen.position, screen.ends[-1])
    with progress_bar() as bar:
        for position in bar.track(positions, description="Filming"):
            screen.position = position
            screen.teach(wait=True)
            if failure := screen.failure():
                raise InputError(failure)
            screen.draw(PixelCanvas(surface, CELL), buttons=False)
            seconds = frame_seconds(screen.pace) if screen.animating else 1 / screen.pace.speed
            picture = Image.frombytes("RGB", size, pygame.image.tobytes(surface, "RGB"))
            yield picture, seconds + LAST_SECONDS * (position == positions[-1])


def _gif_palette(screen: ReplayScreen) -> Image.Image:
    """One palette for the whole film, so that each picture stores only what has changed."""
    inks = np.array([theme.TEXT, theme.MUTED, theme.ACCENT, theme.GOOD, theme.BAD, theme.NOTICE])
    # The edges of letters lie between an ink and the panel behind it.
    edges = np.linspace(theme.CARD, inks, 5)[1:].reshape(-1, 3)
    flat = [theme.BACKGROUND, theme.CARD, theme.RAISED, theme.SHADE]
    # Pillow matches colours coarsely, and would take one that is near ARC-AGI-3's for it.
    gaps = np.abs(CELL_PALETTE[:, None].astype(int) - ARC3_PALETTE).max(axis=2).min(axis=1)
    board = np.vstack([ARC3_PALETTE, CELL_PALETTE[gaps > NEAR]])
    if isinstance(screen.look, SpriteLook):
        sampled = screen.counted_steps[:: len(screen.counted_steps) // SAMPLED_BOARDS + 1]
        pictures = [
            screen.look.picture(counted.step.frame).reshape(-1, 1, 3) for counted in sampled
        ]
        reduced = Image.fromarray(np.vstack(pictures)).quantize(len(board))
        board = np.reshape(reduced.getpalette() or [], (-1, 3))
    colours = [board, flat, np.unique(FADED, axis=0), edges]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.vstack(colours).astype(np.uint8).tobytes())
    return palette


def _write_gif(shots: Iterable[Shot], screen: ReplayScreen, path: Path) -> None:
    palette = _gif_palette(screen)

    def pictures() -> Iterator[Image.Image]:
        for picture, seconds in shots:
            indexed = picture.quantize(palette=palette, dither=Image.Dither.NONE)
            # Browsers slow down a picture that asks for under 20 ms.
            indexed.info["duration"] = max(20, round(seconds * 1000, -1))
            yield indexed

    rest = pictures()
    next(rest).save(path, save_all=True, append_images=rest, loop=0)


def _write_mp4(shots: Iterable[Shot], screen: ReplayScreen, path: Path) -> None:
    from imageio_ffmpeg import write_frames

    options = ["-preset", "veryfast", "-movflags", "+faststart"]
    video = write_frames(
        str(path.absolute()), _size(screen), fps=VIDEO_RATE, quality=7, output_params=options
    )
    with closing(video):
        video.send(None)
        elapsed, written = 0.0, 0
        for picture, seconds in shots:
            elapsed += seconds
            while written < round(elapsed * VIDEO_RATE):
                video.send(picture.tobytes())
                written += 1


WRITERS: dict[str, Callable[[Iterable[Shot], ReplayScreen, Path], None]] = {
    ".gif": _write_gif,
    ".mp4": _write_mp4,
}
