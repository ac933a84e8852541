"""Curves, grids and figure files as `data:` addresses, so that a page needs no other file."""

import base64
import io
import warnings
from collections.abc import Generator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator
from PIL import Image

from ...envs.palette import CELL_PALETTE, GRID_PALETTE
from ...envs.storage import atomic_path

type Curve = Sequence[tuple[float, float]]

FIGURE_TYPES = {".png": "image/png", ".svg": "image/svg+xml"}
COLOURS = ("#2563eb", "#ea580c", "#16a34a", "#9333ea", "#db2777", "#0891b2", "#a16207", "#475569")
MOST_POINTS = 120
STYLE: Any = {
    "svg.hashsalt": "rulegym",
    "font.size": 9,
    "axes.edgecolor": "#cbd5e1",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#eef2f6",
    "xtick.color": "#64748b",
    "ytick.color": "#64748b",
}
PRINT_STYLE: Any = STYLE | {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # TrueType, since publishers refuse the default, Type 3.
    "savefig.dpi": 150,
    "axes.axisbelow": True,
    "legend.frameon": False,
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), "#1e293b"),
}


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


@contextmanager
def styled_figure(inches: tuple[float, float]) -> Generator[Figure]:
    """Yield a figure in RuleGym's style, to draw on and save inside the block."""
    with matplotlib.rc_context(PRINT_STYLE), warnings.catch_warnings():
        # The text of an SVG is drawn by its viewer, whose fonts cover more scripts than ours.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield Figure(inches, layout="constrained")


@contextmanager
def saved_figure(
    folder: Path, name: str, inches: tuple[float, float], for_page: str = ".svg"
) -> Generator[Figure]:
    """Yield a figure to draw on, and then save it in a run's `figures`, for the page and as PDF."""
    with styled_figure(inches) as figure:
        yield figure
        for suffix in (for_page, ".pdf"):
            with atomic_path(folder / "figures" / f"{name}{suffix}") as scratch:
                figure.savefig(scratch)


def draw_curves(groups: Mapping[int, Sequence[Curve]], faint: Sequence[Curve] = ()) -> str:
    """Draw each group's curves in the colour of its number, over the `faint` ones."""
    with matplotlib.rc_context(STYLE):
        figure = Figure((3.6, 2.1))
        axes = figure.add_axes((0.14, 0.2, 0.82, 0.75), xlabel="step")
        for curve in faint:
            axes.plot(*_thinned(curve), color="#94a3b8", alpha=0.4, linewidth=0.7)
        for number, curves in groups.items():
            for curve in curves:
                marker = "o" if len(curve) == 1 else ""
                axes.plot(*_thinned(curve), color=colour(number), linewidth=1.5, marker=marker)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        return svg_address(figure)


def svg_address(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return _address("image/svg+xml", image.getvalue())


def draw_grid(grid: Any, palette: str) -> str:
    """Draw a grid with one pixel for each cell, which the page enlarges."""
    colours = CELL_PALETTE if palette == "arc3" else GRID_PALETTE
    return draw_pixels(colours[np.asarray(grid, int)])


def draw_pixels(pixels: np.ndarray) -> str:
    """Turn (height, width, 3) colours into the address of a PNG picture."""
    image = io.BytesIO()
    Image.fromarray(pixels).save(image, "PNG")
    return _address("image/png", image.getvalue())


def embed_figure(path: Path) -> str:
    """Turn a figure's file into an address.

    An SVG that is shown through an `img` element can run no script and fetch nothing.
    """
    return _address(FIGURE_TYPES[path.suffix], path.read_bytes())


def _thinned(curve: Curve) -> np.ndarray:
    """Average neighbouring points of a curve, giving (2, n) with n at most `MOST_POINTS`."""
    parts = np.array_split(np.asarray(curve, float), min(len(curve), MOST_POINTS))
    return np.array([part.mean(axis=0) for part in parts]).T


def _address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
