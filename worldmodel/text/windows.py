"""The lines that say how a world's observations are cut from a larger board."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..cells import Cell
from ..grids import CLICK, LONGEST_SIDE
from ..language.contents import Contents
from ..language.windows import Pan, Window
from ..language.words import NO_WAY
from . import parsing as p
from .clauses import WAY_NAMES
from .names import Revision
from .nouns import Nouns

_WINDOW = (
    "The view is a window of {}×{} cells{}, in which the viewer is at ({}, {}){} and shows as {}{}"
)
_PITCH, _FACES, _HAND = " of {} pixels", ", faces {}", " or as what is in hand"
_MAP = "On the map, the viewer is {}, it starts on {}, and an unknown cell is {}"
_PAN, _OPAQUE = "{} {}", "Nothing is seen behind {}"
_PANS = (
    *(f"shifts the window {name}" for name in WAY_NAMES),
    *(f"turns the window {name}" for name in ("left", "right")),
)
WIDEST = LONGEST_SIDE // 4
"""The most cells along a window's side."""


def write_window(nouns: Nouns, window: Window) -> list[str]:
    """The lines that `a_window_line` reads, with no full stops."""
    pitch = _PITCH.format(window.pitch) if window.pitch > 1 else ""
    faces = "" if window.faces == NO_WAY else _FACES.format(WAY_NAMES[window.faces])
    shown = nouns.cell(window.shown), _HAND if window.shows_hand else ""
    viewer = p.joined(map(nouns.cell, window.viewer), "or")
    lines = [
        _WINDOW.format(*window.shape[::-1], pitch, *window.pivot[::-1], faces, *shown),
        _MAP.format(viewer, nouns.cell(window.ground), nouns.cell(window.unseen)),
    ]
    if window.pans:
        pans = (_PAN.format(nouns.subject(key), _PANS[pan - 1]) for key, pan in window.pans)
        lines.append(p.joined(pans, "and"))
    if window.opaque:
        lines.append(_OPAQUE.format(p.joined(map(nouns.cell, sorted(window.opaque)), "or")))
    return lines


def _cutting(
    width: int, height: int, pitch: int, x: int, y: int, faces: int, shown: Cell, hand: bool
) -> Revision:
    window = Window((height, width), (y, x), shown, pitch, faces, hand)

    def revise(theory: Contents) -> Contents:
        if x >= width or y >= height:
            raise ValueError(f"({x}, {y}) is outside a window of {width}×{height} cells")
        if theory.window:
            raise ValueError("the view has been given a window already")
        if theory.is_layered:
            raise ValueError("the channels of a map describe one thing, and are no layers")
        return replace(theory, window=window)

    return revise


def _amending(amend: Callable[..., Window]) -> Callable[..., Revision]:
    def revise(theory: Contents, *said: Any) -> Contents:
        if theory.window is None:
            raise ValueError("this line belongs below the one that says that the view is a window")
        return replace(theory, window=amend(theory.window, *said))

    return lambda *said: lambda theory: revise(theory, *said)


def _mapped(window: Window, viewer: tuple[Cell, ...], ground: Cell, unseen: Cell) -> Window:
    if len(viewer) != (1 if window.faces == NO_WAY else 4):
        raise ValueError("a viewer has four cells if it faces some way, and otherwise one")
    if len({*viewer, ground, unseen}) < len(viewer) + 2:
        raise ValueError("the viewer, what it starts on and an unknown cell must all differ")
    return window._replace(viewer=viewer, ground=ground, unseen=unseen)


def _panned(window: Window, pans: tuple[tuple[int, Pan], ...]) -> Window:
    pans = tuple(sorted((*window.pans, *pans)))
    if len(dict(pans)) < len(pans) or CLICK in dict(pans):
        raise ValueError("only a key moves the window, and each in one way")
    if window.faces == NO_WAY and any(pan.turns for _, pan in pans):
        raise ValueError("a window turns only if its viewer faces some way")
    return window._replace(pans=pans)


def _screened(window: Window, opaque: tuple[Cell, ...]) -> Window:
    return window._replace(opaque=window.opaque.union(opaque))


def a_window_line(nouns: Nouns) -> p.Parser[Revision]:
    """Reads any line about the window."""
    side, place = p.number(range(1, WIDEST + 1)), p.number(range(WIDEST))
    pitch = p.optional(p.phrase(_PITCH, p.same, p.number(range(1, LONGEST_SIDE + 1))), 1)
    faces = p.optional(p.phrase(_FACES, p.same, p.choice(WAY_NAMES)), NO_WAY)
    shown = nouns.a_cell, p.optional(p.word(_HAND, True), False)
    pan = p.phrase(_PAN, lambda key, n: (key, Pan(n + 1)), nouns.a_subject, p.choice(_PANS))
    cells = p.listed(nouns.a_cell, "or")
    return p.either(
        p.phrase(_WINDOW, _cutting, side, side, pitch, place, place, faces, *shown),
        p.phrase(_MAP, _amending(_mapped), cells, nouns.a_cell, nouns.a_cell),
        p.phrase("{}", _amending(_panned), p.listed(pan, "and")),
        p.phrase(_OPAQUE, _amending(_screened), cells),
    )


def check_window(theory: Contents) -> None:
    """Raise a `ValueError` if a theory's lines have left its window unfinished."""
    if theory.window and not theory.window.viewer:
        raise ValueError(f"a window needs the line '{_MAP.format('…', '…', '…')}'")
