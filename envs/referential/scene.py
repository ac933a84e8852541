"""An episode as an onlooker sees it, and as coloured text."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from ..palette import GRID_PALETTE
from .episodes import Episode
from .grids import Grid
from .operations import Rule

COLUMNS = 100
GAP = "   "
_CELLS = [f"\x1b[48;2;{r};{g};{b}m  " for r, g, b in GRID_PALETTE.tolist()]
_CELLS[0] = "\x1b[38;2;90;90;90;48;2;0;0;0m· "

type Block = tuple[int, list[str]]
"""A width in columns, and lines of that width."""


@dataclass(frozen=True)
class EpisodeScene:
    """An episode as an onlooker sees it.

    The message and the answer are None until they are given.
    """

    rule: Rule
    episode: Episode
    message: Sequence[int] | None = None
    answer: Grid | None = None
    solved: bool = False

    @property
    def title(self) -> str:
        return "".join(filter(str.isprintable, ", ".join(self.rule)))

    @property
    def verdict(self) -> str:
        return "" if self.answer is None else "solved" if self.solved else "not solved"

    @property
    def outcome(self) -> dict[str, Grid | None]:
        return {"query": self.episode.query, "answer": self.answer, "target": self.episode.target}


def to_ansi(scene: EpisodeScene) -> str:
    """Draw the scene in 24-bit colour, with two characters to a cell."""
    pairs = [
        _beside([_block(f"in {n}", before), _block(f"out {n}", after)], " ")
        for n, (before, after) in enumerate(scene.episode.demonstrations, 1)
    ]
    said = "…" if scene.message is None else " ".join(map(str, scene.message))
    outcome = [_block(label, grid) for label, grid in scene.outcome.items()]
    parts = [f"Rule: {scene.title}", *_rows(pairs), f"Message: {said}", *_rows(outcome)]
    return "\n\n".join(filter(None, [*parts, scene.verdict.capitalize()]))


def _block(label: str, grid: Grid | None) -> Block:
    rows = [] if grid is None else grid.tolist()
    width = max([len(label), *(2 * len(row) for row in rows)])
    lines = (
        "".join(_CELLS[c] for c in row) + "\x1b[0m" + " " * (width - 2 * len(row)) for row in rows
    )
    return width, [label.ljust(width), *lines]


def _beside(blocks: Sequence[Block], gap: str) -> Block:
    widths = [width for width, _ in blocks]
    rows = itertools.zip_longest(*(lines for _, lines in blocks))
    lines = [gap.join(part or " " * w for part, w in zip(row, widths, strict=True)) for row in rows]
    return sum(widths) + len(gap) * (len(blocks) - 1), lines


def _rows(blocks: Sequence[Block]) -> list[str]:
    across = max(1, COLUMNS // (max(width for width, _ in blocks) + len(GAP)))
    return ["\n".join(_beside(row, GAP)[1]) for row in itertools.batched(blocks, across)]
