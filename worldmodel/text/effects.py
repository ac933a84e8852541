"""Effects in English, such as "moves forwards"."""

from decimal import Decimal
from typing import Any

from ..boards.board import PLACES as CLOCK_SCALE
from ..grids import MILLIONTHS
from ..language.laws import Effect
from ..language.pictures import Look, Picture
from ..language.words import BACKDROP_LAYER, LookSource, Site, Verb
from . import parsing as p
from .clauses import A_PLACE, PLACES
from .nouns import Nouns
from .things import TURNS

_PLAIN = {
    Verb.MOVE: "moves forwards",
    Verb.PASS: "passes whatever is in its way",
    Verb.WIN: "wins",
    Verb.LOSE: "loses",
}
_PAYS, _PAYS_BY_TIME = "earns {}", "earns {} plus {} for each {} steps"
_CHANGES = {
    (Verb.BECOME, LookSource.OWN): "jumps",
    (Verb.BECOME, LookSource.NOTHING): "vanishes",
    (Verb.BECOME, LookSource.GIVEN): "becomes {}",
    (Verb.BECOME, LookSource.SEEN): "takes the look of what is {}",
    (Verb.BECOME, LookSource.SET): "changes to {}",
    (Verb.BECOME, LookSource.TURNED): "turns {}",
    (Verb.BECOME, LookSource.FACING): "turns to face {}",
    (Verb.BECOME, LookSource.REDRAWN): "changes look by ({})",
    (Verb.PUT, LookSource.OWN): "is copied",
    (Verb.PUT, LookSource.GIVEN): "makes {}",
    (Verb.PUT, LookSource.SEEN): "makes a copy of what is {}",
    (Verb.PUT, LookSource.TINTED): "is painted {}",
    (Verb.PUT, LookSource.TINTED_LIKE): "is painted like what is {}",
    (Verb.PUT, LookSource.TINTED_FROM): "is painted by the places ({})",
    (Verb.PUT, LookSource.RECOLOURED): "is painted by the colours ({})",
    (Verb.PUT, LookSource.RIM): "has its rim painted {}",
    (Verb.PUT, LookSource.SET): "is changed to {}",
    (Verb.PUT, LookSource.REDRAWN): "is redrawn by ({})",
}
_SITES = {
    Site.CENTRE: "",
    Site.CORNER: " from its corner",
    Site.CLICK: " at the click",
    Site.HOME: " back where it began",
    Site.PLACE: " from the corner of the board",
}
_OFFSET, _STEPS, _LANDMARK = (
    " shifted by ({1}, {0})",
    " {} step(s) forwards and {} to the left",
    " onto the nearest {}",
)
_IN_FRONT, _BEHIND = " as a sprite", " in the backdrop"
_AN_OFFSET = p.number(range(-256, 257))
AN_AMOUNT = p.decimal(range(-(10**18), 10**18), MILLIONTHS)


def write_amount(millionths: int) -> str:
    return format(Decimal(millionths) / MILLIONTHS, "f")


def _write_argument(nouns: Nouns, source: LookSource, given: Any) -> str:
    match source:
        case LookSource.GIVEN:
            return nouns.picture(given.picture) + _BEHIND * (given.layer == BACKDROP_LAYER)
        case LookSource.SEEN | LookSource.TINTED_LIKE:
            return PLACES[given]
        case LookSource.TINTED | LookSource.RIM:
            return nouns.cell(given[1]) + _IN_FRONT * (given[0] != BACKDROP_LAYER)
        case LookSource.SET if nouns.channels:
            return nouns.reading(*given)
        case LookSource.SET:
            return f"{nouns.cell(given[1])} from {nouns.cell(given[0])}"
        case LookSource.TURNED | LookSource.FACING:
            return TURNS[given]
        case LookSource.REDRAWN:
            return ", ".join(f"{nouns.picture(old)} to {nouns.picture(new)}" for old, new in given)
        case LookSource.RECOLOURED:
            return ", ".join(f"{nouns.cell(old)} to {nouns.cell(new)}" for old, new in given)
        case LookSource.TINTED_FROM:
            return ", ".join(f"({x}, {y}) from ({u}, {v})" for (y, x), (v, u) in given)
    return ""


def write_effect(nouns: Nouns, effect: Effect) -> str:
    """What `an_effect` reads."""
    verb, _, source, given, site, offset, landmark = effect
    if verb == Verb.PAY:
        return (_PAYS_BY_TIME if given[1] else _PAYS).format(*map(write_amount, given), CLOCK_SCALE)
    if verb in _PLAIN:
        return _PLAIN[verb]
    text = _CHANGES[verb, source].format(_write_argument(nouns, source, given))
    if site == Site.FORWARDS:
        return text + p.filled(_STEPS, *offset)
    text += _LANDMARK.format(nouns.cell(landmark)) if site == Site.THING else _SITES[site]
    return text + _OFFSET.format(*offset) * any(offset)


def layer_of(nouns: Nouns, picture: Picture) -> int:
    """The layer of a picture that is no part of the backdrop."""
    if not nouns.is_layered:
        return 1
    cell: Any = picture.colours[0]
    if picture.size != (1, 1) or sum(map(bool, cell)) != 1:
        raise ValueError("in a world of layers, a thing is one cell of one layer")
    if not nouns.is_stacked:
        return 1 + [*map(bool, cell)].index(True)
    if cell[0] <= 0:
        raise ValueError("in a world of stacks, a thing is written as it looks on top")
    return cell[0]


def _arguments(nouns: Nouns) -> dict[LookSource, p.Parser[Any]]:
    place = p.phrase("({1}, {0})", p.together, *[p.number(range(128))] * 2)
    look = p.phrase("{}", lambda picture: Look(layer_of(nouns, picture), picture), nouns.a_picture)
    options = {
        LookSource.GIVEN: look,
        LookSource.SEEN: A_PLACE,
        LookSource.TURNED: p.choice(TURNS),
        LookSource.FACING: p.choice(TURNS),
    }
    if nouns.is_layered:
        return options
    drawn = p.phrase("{}" + _BEHIND, lambda picture: Look(BACKDROP_LAYER, picture), nouns.a_picture)
    tint = p.phrase("{1}{0}", p.together, p.optional(p.word(_IN_FRONT, 1), 0), nouns.a_cell)
    swap = p.phrase("{1} from {0}", p.together, nouns.a_cell, nouns.a_cell)
    return options | {
        LookSource.GIVEN: p.either(drawn, look),
        LookSource.TINTED: tint,
        LookSource.TINTED_LIKE: A_PLACE,
        LookSource.TINTED_FROM: p.separated(p.phrase("{} from {}", p.together, place, place)),
        LookSource.RECOLOURED: p.separated(
            p.phrase("{} to {}", p.together, nouns.a_cell, nouns.a_cell)
        ),
        LookSource.RIM: tint,
        LookSource.SET: nouns.a_reading(p.together) if nouns.channels else swap,
        LookSource.REDRAWN: p.separated(
            p.phrase("{} to {}", p.together, nouns.a_picture, nouns.a_picture)
        ),
    }


def an_effect(nouns: Nouns) -> p.Parser[Effect]:
    """Reads an effect, whose layer is 0 for now."""
    offset = p.optional(p.phrase(_OFFSET, p.together, _AN_OFFSET, _AN_OFFSET), (0, 0))
    site = p.either(
        p.phrase(_STEPS, lambda *steps: (Site.FORWARDS, steps), _AN_OFFSET, _AN_OFFSET),
        p.phrase(_LANDMARK + "{}", lambda cell, at: (Site.THING, at, cell), nouns.a_cell, offset),
        *(p.phrase(text + "{}", lambda at, s=s: (s, at), offset) for s, text in _SITES.items()),
    )
    options, arguments = (
        [p.word(text, Effect(verb, 0)) for verb, text in _PLAIN.items()],
        _arguments(nouns),
    )
    for (verb, source), text in _CHANGES.items():
        bare = Effect(verb, 0, source)
        if source in arguments:
            options.append(
                p.phrase(
                    text + "{}",
                    lambda given, at, e=bare: Effect(*e[:3], given, *at),
                    arguments[source],
                    site,
                )
            )
        elif "{}" not in text:
            options.append(p.phrase(text + "{}", lambda at, e=bare: Effect(*e[:4], *at), site))
    pays = lambda amount, rate=0: Effect(Verb.PAY, 0, argument=(amount, rate))  # noqa: E731
    options.append(
        p.phrase(_PAYS_BY_TIME.format("{}", "{}", CLOCK_SCALE), pays, AN_AMOUNT, AN_AMOUNT)
    )
    return p.called(
        "an effect such as 'moves forwards'", p.either(*options, p.phrase(_PAYS, pays, AN_AMOUNT))
    )
