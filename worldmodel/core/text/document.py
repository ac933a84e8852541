"""A whole theory as text, a line for each of its parts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ...grids import CLICK, LONGEST_SIDE, MOST_CHANNELS, Action, Ending
from ...text import parsing as p
from ...text.bars import a_gauge, an_amendment, write_gauge
from ...text.colours import palette_of
from ..language.contents import Contents, Lapse, Sprite
from ..language.laws import Law
from .clauses import WAY_NAMES
from .effects import AN_AMOUNT, write_amount
from .legend import ROW, a_naming, read_figure, write_figures, write_labels
from .nouns import Nouns
from .sentences import a_law, write_law

_CHANNELS = "Each cell has {} channel(s), which {}"
_READINGS = "describe one thing", "are layers"
_ARROW, _UNDO, _STRIDE = (
    "The action {} points {}",
    "The action {} undoes",
    "A step is {} pixel(s) long",
)
_SPRITE, _IN_CELLS, _GROUND = "{} is a sprite{}{}", " of one cell", ", and starts on {}"
_FACINGS, _UNKNOWN = (
    "One thing faces up as {}, left as {}, down as {} and right as {}",
    "nothing known",
)
_LAPSE = "On board {}, {} {}{}{}"
_CLICK, _DRAWS, _IDLE, _EARNS = (
    "a click at ({}, {})",
    "draws {0} at ({2}, {1})",
    "changes nothing",
    " and earns {}",
)
_ENDINGS = "", " and wins", " and loses"


def _write_lapse(nouns: Nouns, lapse: Lapse) -> str:
    board, (key, x, y), change, corner, ending, reward = lapse
    action = _CLICK.format(x, y) if key == CLICK else nouns.key(key)
    drawn = _DRAWS.format(nouns.picture(change), *corner) if change else _IDLE
    return _LAPSE.format(
        board, action, drawn, _ENDINGS[ending], _EARNS.format(write_amount(reward)) * bool(reward)
    )


def write_theory(theory: Contents) -> str:
    """A theory's lines, in sections."""
    nouns = Nouns(theory.labels, theory.channels, theory.is_layered)
    world = [p.filled(_CHANNELS, theory.channels, _READINGS[theory.is_layered])] * bool(
        theory.channels
    )
    world += (_ARROW.format(nouns.key(key), WAY_NAMES[way]) for key, way in theory.arrows)
    world += (_UNDO.format(nouns.key(key)) for key in theory.undo)
    world += [p.filled(_STRIDE, theory.stride)] * bool(theory.stride)
    for picture, in_cells, ground in theory.sprites:
        starts = "" if ground is None else _GROUND.format(nouns.cell(ground))
        world.append(
            p.capitalised(_SPRITE.format(nouns.picture(picture), _IN_CELLS * in_cells, starts))
        )
    for kinds in theory.facings:
        world.append(
            _FACINGS.format(*(nouns.picture(kind) if kind else _UNKNOWN for kind in kinds))
        )
    sections = {
        "The world": [*write_labels(theory.labels), *(f"{line}." for line in world)],
        "Laws": [write_law(nouns, law) for law in theory.laws],
        "Budget bars": [
            line for gauge in theory.gauges for line in write_gauge(palette_of(None), gauge)
        ],
        "Exceptions": [_write_lapse(nouns, lapse) + "." for lapse in theory.exceptions],
        "Figures": write_figures(nouns),
    }
    parts = ("\n".join([f"# {heading}", *lines]) for heading, lines in sections.items() if lines)
    return "\n\n".join(parts) or "# No laws yet."


def _a_lapse(nouns: Nouns) -> p.Parser[Lapse]:
    place = p.number(range(LONGEST_SIDE))
    action = p.either(
        p.phrase(_CLICK, lambda x, y: Action(CLICK, x, y), place, place),
        p.phrase("{}", Action, nouns.a_key),
    )
    drawn = p.phrase(
        _DRAWS, lambda picture, *corner: (picture, corner), nouns.a_picture, place, place
    )
    return p.phrase(
        _LAPSE,
        lambda board, action, change, ending, reward: Lapse(
            board, action, change[0], change[1], Ending(ending), reward
        ),
        p.number(range(2**62)),
        action,
        p.either(drawn, p.word(_IDLE, (None, (0, 0)))),
        p.choice(_ENDINGS),
        p.optional(p.phrase(_EARNS, p.same, AN_AMOUNT), 0),
    )


type Revision = Callable[[Contents], Contents]


def _adding(field: str, parser: p.Parser[Any]) -> p.Parser[Revision]:
    return p.phrase(
        "{}", lambda part: lambda old: replace(old, **{field: (*getattr(old, field), part)}), parser
    )


def _amending(amend: Any) -> Revision:
    def revise(old: Contents) -> Contents:
        if not old.gauges:
            raise ValueError("this line belongs below that of a bar")
        return replace(old, gauges=(*old.gauges[:-1], amend(old.gauges[-1])))

    return revise


def _without_blanks(law: Law) -> Law:
    if not all(condition.values for condition in law.conditions):
        raise ValueError("only a template may speak of 'a thing'")
    return law


def _a_line(nouns: Nouns) -> p.Parser[Revision]:
    kind = p.either(nouns.a_picture, p.word(_UNKNOWN, None))
    ground = p.optional(p.phrase(_GROUND, p.same, nouns.a_cell), None)
    sprite = p.phrase(
        _SPRITE, Sprite, nouns.a_picture, p.optional(p.word(_IN_CELLS, True), False), ground
    )
    return p.either(
        _adding("laws", p.phrase("{}", _without_blanks, a_law(nouns))),
        _adding("arrows", p.phrase(_ARROW, p.together, nouns.a_key, p.choice(WAY_NAMES))),
        _adding("undo", p.phrase(_UNDO, p.same, nouns.a_key)),
        _adding("sprites", sprite),
        _adding("facings", p.phrase(_FACINGS, p.together, *[kind] * 4)),
        _adding("exceptions", _a_lapse(nouns)),
        _adding("gauges", a_gauge(palette_of(None))),
        p.phrase("{}", _amending, an_amendment(palette_of(None))),
        p.phrase(
            _STRIDE, lambda n: lambda old: replace(old, stride=n), p.number(range(1, LONGEST_SIDE))
        ),
    )


@contextmanager
def on_line(number: int) -> Iterator[None]:
    """Say on which line any mistake is."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"line {number}: {error}") from None


def numbered_lines(text: str) -> dict[int, str]:
    """The lines that say something."""
    return {number: line for number, line in enumerate(text.split("\n"), 1) if p.tokens_of(line)}


def read_theory(text: str) -> Contents:
    """The inverse of `write_theory`. Names and figures may stand anywhere."""
    lines, theory = numbered_lines(text.removeprefix("\ufeff")), Contents()
    channels = p.phrase(
        _CHANNELS, p.together, p.number(range(1, MOST_CHANNELS + 1)), p.choice(_READINGS)
    )
    figures: dict[int, list[str]] = {}
    for number, line in [*lines.items()]:
        with on_line(number):
            match p.tokens_of(line):
                case ("each", "cell", *_):
                    count, is_layered = p.Line(lines.pop(number)).read(channels)
                    theory = replace(theory, channels=count, is_layered=bool(is_layered))
                case ("actions" | "channels", "from", *_) | ("in", "channel", *_):
                    names = p.Line(lines.pop(number)).read(a_naming())
                    theory = replace(theory, labels=theory.labels.extended(**names))
                case ("figure", _, "is", "drawn", *_):
                    figures[number] = [lines.pop(number)]
                case (first, *_) if first == ROW and figures:
                    figures[max(figures)].append(lines.pop(number))
    nouns = Nouns(theory.labels, theory.channels, theory.is_layered)
    for number, (heading, *rows) in figures.items():
        with on_line(number):
            nouns.figures.append(read_figure(nouns, heading, rows))
    a_line = _a_line(nouns)
    for number, line in lines.items():
        with on_line(number):
            theory = p.Line(line).read(a_line)(theory)
    return theory
