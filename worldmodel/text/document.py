"""A whole theory as text, a line for each of its parts."""

import re
from collections import defaultdict
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from ..cells import A_READING
from ..grids import CLICK, LONGEST_SIDE, MOST_CHANNELS, Action, Ending
from ..language.contents import Contents, Lapse, Sprite
from ..language.laws import Law
from ..language.pictures import Picture, kind_of
from . import parsing as p
from .bars import a_gauge, an_amendment, write_gauge
from .clauses import WAY_NAMES
from .effects import AN_AMOUNT, write_amount
from .goals import a_goal, write_goal
from .legend import ROW, read_figure, write_figures
from .names import A_NAMING, Revision, is_naming, write_names
from .nouns import Nouns
from .sentences import a_law, write_law
from .windows import a_window_line, check_window, write_window

HEADINGS = {
    "world": "The world",
    "laws": "Laws",
    "goals": "Goals",
    "gauges": "Budget bars",
    "exceptions": "Exceptions",
    "figures": "Figures",
    "kept": "Lines that predict nothing",
}
"""The sections, in order."""

type Lines = list[tuple[str, str]]
"""Each line's place, as a message names it, and its text."""

_CHANNELS = "Each cell has {} channel(s), which {}"
_READINGS = "describe one thing", "are layers", "describes one thing", "is a layer"
_STACKS, _ORDER = "list its things from the top down", ", in the order {}"
_ARROW, _UNDO, _STRIDE = "{} points {}", "{} undoes", "A step is {} pixel(s) long"
_STRIDE_CELLS = "A step is {} cell(s) long"
_SPRITE, _GROUND = "{} is a sprite{}{}", ", and starts on {}"
_ONE_CELL, _IN_CELLS = " of one cell", " that is drawn in cells"
_FACINGS, _UNKNOWN = (
    "{} faces up as {}, left as {}, down as {} and right as {}",
    "nothing known",
)
_UNNAMED = "one thing"
_LAPSE = "On board {}, {} {}{}{}{}"
_SCENE = " over {0} at ({2}, {1}) in level {3}"
_CLICK, _DRAWS, _IDLE, _EARNS = (
    "a click at ({}, {})",
    "draws {0} at ({2}, {1})",
    "changes nothing",
    " and earns {}",
)
_ENDINGS = "", " and wins", " and loses"
_KEPT = "Kept from an older version: "
_IS_KEPT = re.compile(r"\s*kept\s+from\s+an\s+older\s+version\s*:(.*)", re.IGNORECASE)


def _write_lapse(nouns: Nouns, lapse: Lapse) -> str:
    board, (key, x, y), change, corner, ending, reward, scene, scene_corner, level = lapse
    action = _CLICK.format(x, y) if key == CLICK else nouns.action(key)
    drawn = _DRAWS.format(nouns.picture(change), *corner) if change else _IDLE
    over = _SCENE.format(nouns.picture(scene), *scene_corner, level) if scene else ""
    earns = _EARNS.format(write_amount(reward)) * bool(reward)
    return _LAPSE.format(board, action, drawn, over, _ENDINGS[ending], earns)


def nouns_of(theory: Contents) -> Nouns:
    """The names by which a theory is written, with no figures yet."""
    is_stacked = theory.stack is not None
    nouns = Nouns(theory.labels, theory.channels, theory.is_layered, theory.names, is_stacked)
    nouns.portraits = {kind_of(picture): picture for picture, *_ in reversed(theory.sprites)}
    return nouns


def _write_world(nouns: Nouns, theory: Contents) -> list[str]:
    lines = write_names(theory)
    if theory.channels:
        reading = _READINGS[theory.is_layered + 2 * (theory.channels == 1)]
        if theory.stack is not None:
            order = _ORDER.format(p.joined(map(str, theory.stack), "and")) if theory.stack else ""
            reading = _STACKS + order
        lines.append(p.filled(_CHANNELS, theory.channels, reading))
    if theory.window:
        lines += write_window(nouns, theory.window)
    roles = [_ARROW.format(nouns.subject(key), WAY_NAMES[way]) for key, way in theory.arrows]
    roles += (_UNDO.format(nouns.subject(key)) for key in theory.undo)
    if roles:
        lines.append(p.joined(roles, "and"))
    if theory.stride:
        lines.append(p.filled(_STRIDE, theory.stride))
    if theory.stride_cells:
        lines.append(p.filled(_STRIDE_CELLS, theory.stride_cells))
    for picture, in_cells, ground in theory.sprites:
        unit = (_ONE_CELL if picture.size == (1, 1) else _IN_CELLS) * in_cells
        starts = "" if ground is None else _GROUND.format(nouns.cell(ground))
        lines.append(_SPRITE.format(nouns.picture(picture), unit, starts))
    for kinds in theory.facings:
        name = nouns.name_family(kinds) or _UNNAMED
        lines.append(_FACINGS.format(name, *(nouns.picture(k) if k else _UNKNOWN for k in kinds)))
    return [f"{p.capitalised(line)}." for line in lines]


def sections(theory: Contents) -> dict[str, list[str]]:
    """The lines under each of `HEADINGS`."""
    nouns = nouns_of(theory)
    return {
        "world": _write_world(nouns, theory),
        "laws": [write_law(nouns, law) for law in theory.laws],
        "goals": [write_goal(nouns, goal) for goal in theory.goals],
        "gauges": [line for g in theory.gauges for line in write_gauge(nouns, g)],
        "exceptions": [_write_lapse(nouns, lapse) + "." for lapse in theory.exceptions],
        "figures": write_figures(nouns),
        "kept": [_KEPT + line for line in theory.kept],
    }


def law_pictures(theory: Contents) -> list[dict[str, Picture]]:
    """For each law, the pictures that its line speaks of, by their names there."""
    nouns, found = nouns_of(theory), []
    _write_world(nouns, theory)
    for law in theory.laws:
        nouns.mentioned = {}
        write_law(nouns, law)
        found.append(nouns.mentioned)
    return found


def write_theory(theory: Contents) -> str:
    """A theory's text."""
    found = sections(theory)
    blocks = [[f"# {HEADINGS[name]}", *lines] for name, lines in found.items() if lines]
    if not (theory.laws or theory.gauges):
        blocks.append(["# No laws yet"])
    return "\n\n".join(map("\n".join, blocks))


def _a_lapse(nouns: Nouns) -> p.Parser[Lapse]:
    place = p.number(range(LONGEST_SIDE))
    action = p.either(
        p.phrase(_CLICK, lambda x, y: Action(CLICK, x, y), place, place),
        p.phrase("{}", Action, nouns.a_key),
    )
    drawn = p.phrase(
        _DRAWS, lambda picture, *corner: (picture, corner), nouns.a_picture, place, place
    )
    scene = p.phrase(
        _SCENE,
        lambda picture, y, x, level: (picture, (y, x), level),
        *(nouns.a_picture, place, place, p.number(range(2**31))),
    )
    return p.phrase(
        _LAPSE,
        lambda board, action, change, over, ending, reward: Lapse(
            board, action, change[0], change[1], Ending(ending), reward, *over
        ),
        p.number(range(2**62)),
        action,
        p.either(drawn, p.word(_IDLE, (None, (0, 0)))),
        p.optional(scene, ()),
        p.choice(_ENDINGS),
        p.optional(p.phrase(_EARNS, p.same, AN_AMOUNT), 0),
    )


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


def giving_roles(roles: Iterable[tuple[int, int | None]]) -> Revision:
    """Each role is a key and the way that it points, or None if it undoes."""

    def revise(theory: Contents) -> Contents:
        for key, way in roles:
            if key == CLICK:
                raise ValueError("a click can neither point nor undo")
            if key in (*dict(theory.arrows), *theory.undo):
                raise ValueError(f"key {key} is given a second role")
            if way is None:
                theory = replace(theory, undo=(*theory.undo, key))
            else:
                theory = replace(theory, arrows=(*theory.arrows, (key, way)))
        return theory

    return revise


def a_gauge_line(nouns: Nouns) -> p.Parser[Revision]:
    """Reads any line about a budget bar."""
    amendment = p.phrase("{}", _amending, an_amendment(nouns))
    return p.either(_adding("gauges", a_gauge(nouns)), amendment)


def _some_channels() -> p.Parser[Revision]:
    """Reads the line that says how many channels there are, and how they are read."""
    numbers = p.listed(p.number(range(1, A_READING.stop)), "and")
    order = p.optional(p.phrase(_ORDER, p.same, numbers), ())
    reading: p.Parser[dict[str, Any]] = p.either(
        p.phrase("{}", lambda place: {"is_layered": bool(place % 2)}, p.choice(_READINGS)),
        p.phrase(_STACKS + "{}", lambda stack: {"is_layered": True, "stack": stack}, order),
    )
    count = p.number(range(1, MOST_CHANNELS + 1))
    return p.phrase(_CHANNELS, lambda n, how: partial(replace, channels=n, **how), count, reading)


def _some_facings(nouns: Nouns) -> p.Parser[tuple[Picture | None, ...]]:
    name = p.either(p.word(_UNNAMED, ""), nouns.a_first_name)
    kind = p.either(nouns.a_picture, p.word(_UNKNOWN, None))
    return p.phrase(_FACINGS, lambda _, *kinds: kinds, name, *[kind] * 4)


def _a_line(nouns: Nouns) -> p.Parser[Revision]:
    """Reads any line that gives no name and draws no figure."""
    ground = p.optional(p.phrase(_GROUND, p.same, nouns.a_cell), None)
    unit = p.either(p.word(_ONE_CELL, True), p.word(_IN_CELLS, True))
    sprite = p.phrase(_SPRITE, Sprite, nouns.a_picture, p.optional(unit, False), ground)
    length = p.number(range(1, 2 * LONGEST_SIDE + 1))
    role = p.either(
        p.phrase(_ARROW, p.together, nouns.a_subject, p.choice(WAY_NAMES)),
        p.phrase(_UNDO, lambda key: (key, None), nouns.a_subject),
    )
    return p.either(
        _adding("exceptions", _a_lapse(nouns)),
        _adding("laws", p.phrase("{}", _without_blanks, a_law(nouns))),
        _adding("goals", a_goal(nouns)),
        p.phrase("{}", giving_roles, p.listed(role, "and")),
        _adding("sprites", sprite),
        a_gauge_line(nouns),
        a_window_line(nouns),
        p.phrase(_STRIDE_CELLS, lambda n: lambda old: replace(old, stride_cells=n), length),
        p.phrase(_STRIDE, lambda n: lambda old: replace(old, stride=n), length),
    )


@contextmanager
def blaming(place: str) -> Generator[None]:
    """Say where any mistake is."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def _is_row(line: str) -> bool:
    return line.lstrip().startswith(ROW)


def numbered_lines(text: str) -> Lines:
    """The lines that say something."""
    lines = enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1)
    return [(f"line {n}", line) for n, line in lines if _is_row(line) or p.tokens_of(line)]


def _sort_of(line: str) -> str:
    """The names of a world come first, as figures need them, and facings need those."""
    if _is_row(line):
        return "figures"
    if _IS_KEPT.match(line):
        return "kept"
    tokens = p.tokens_of(line)
    if tokens[:2] == ("each", "cell") or is_naming(tokens):
        return "names"
    if tokens[:1] + tokens[2:4] == ("figure", "is", "drawn"):
        return "figures"
    if ("faces", "up", "as") in zip(tokens, tokens[1:], tokens[2:], strict=False):
        return "facings"
    return "others" if tokens else "blank"


def _revised(theory: Contents, lines: Lines, parser: p.Parser[Revision]) -> Contents:
    for place, line in lines:
        with blaming(place):
            theory = p.Line(line).read(parser)(theory)
    return theory


def _read_figures(nouns: Nouns, lines: Lines) -> None:
    figures: list[tuple[str, list[str]]] = []
    for place, line in lines:
        if not _is_row(line):
            figures.append((place, []))
        elif not figures:
            raise ValueError(f"{place}: this row of a drawing follows no figure's heading")
        figures[-1][1].append(line)
    for place, (heading, *rows) in figures:
        with blaming(place):
            nouns.figures.append(read_figure(nouns, heading, rows))


def read_theory(lines: Lines) -> Contents:
    """The inverse of `sections`. Names, figures and facings may stand anywhere."""
    sorts = defaultdict[str, Lines](list)
    for place, line in lines:
        sorts[_sort_of(line)].append((place, line))
    kept = tuple(_IS_KEPT.findall(line)[0].strip() for _, line in sorts["kept"])
    theory = _revised(Contents(kept=kept), sorts["names"], p.either(_some_channels(), A_NAMING))
    nouns = nouns_of(theory)
    _read_figures(nouns, sorts["figures"])
    theory = _revised(theory, sorts["facings"], _adding("facings", _some_facings(nouns)))
    for kinds in theory.facings:
        nouns.name_family(kinds)
    theory = _revised(theory, sorts["others"], _a_line(nouns))
    check_window(theory)
    return theory
