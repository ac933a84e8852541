"""Reads an older law's effect."""

from typing import Any

from ..language.words import (
    Aspect,
    Site,
    Verb,
    View,
)
from ..text import parsing as p
from ..text.effects import AN_AMOUNT
from ..text.nouns import A_NUMBER
from .deeds import Doer, TranslatedEffect
from .glossary import A_PLACE
from .repaints import A_TURNING, Painter
from .ways import A_LENGTH, A_WAY, AN_OFFSET

_SYMMETRIES = (
    *("unturned", "turned left", "turned by half", "turned right"),
    *("flipped across", "transposed", "flipped down", "transposed the other way"),
)
"""In the order of `SYMMETRIES`."""
_SOURCES = {
    "the held value": View.HELD,
    "the main colour of the clicked thing": View.CLICKED,
    "the main colour of the selection": View.PICKED,
}


def an_effect(doer: Doer) -> p.Parser[TranslatedEffect]:
    """Reads an effect."""
    words, painter = doer.cast.words, Painter(doer)
    cell, picture, channel = words.a_cell, words.a_picture, words.a_channel
    spot = p.either(
        p.phrase(",? shifted {}", doer.shifted, AN_OFFSET),
        p.word(",? shifted to keep its centre", (Site.CENTRE, (0, 0))),
    )
    source = p.either(*(p.word(text, view) for text, view in _SOURCES.items()))
    pairs = p.listed(p.phrase("from {} to {}", p.together, cell, cell), "and")
    chase = p.choice(["the longer way first", "the longer way first,? or else down"])
    table: list[tuple[Any, ...]] = [
        ("moves {}", doer.moves, A_WAY),
        ("moves {}", doer.leaps, AN_OFFSET),
        ("moves along with the player", lambda: doer.follows(View.ANYWHERE, Aspect.GOING)),
        (
            "moves {} towards the player,? {}",
            lambda length, _: doer.follows(View.TOWARDS, Aspect.IS, length),
            A_LENGTH,
            chase,
        ),
        ("moves to the click", lambda: doer.jumps(Site.CLICK)),
        ("moves onto the clicked thing", lambda: doer.jumps(Site.CLICK)._replace(is_whole=False)),
        ("moves back to where it started", lambda: doer.jumps(Site.HOME)),
        ("moves to the pixel {}", lambda place: doer.jumps(Site.PLACE, place), A_PLACE),
        ("moves onto the nearest {} thing", lambda c: doer.jumps(Site.THING, (0, 0), c), cell),
        ("vanishes", doer.vanishes),
        ("turns {}", doer.turns, cell),
        ("turns {}", doer.turns_like, source),
        ("changes colour {}", doer.recolours, pairs),
        (
            "changes {} from {} to {}",
            lambda k, old, new: doer.rechannels((k, old), (k, new)),
            channel,
            A_NUMBER,
            A_NUMBER,
        ),
        (
            "goes from {} to {} {}",
            doer.goes,
            words.a_trait,
            words.a_trait,
            p.optional(p.phrase("in {}", p.same, channel), None),
        ),
        ("turns to its {}", doer.rotates, p.choice(["left", "back", "right"])),
        ("turns to face the arrow,? looking like {} when it faces up", doer.faces, picture),
        ("is {} {}", doer.flips, p.choice(_SYMMETRIES), spot),
        ("changes look by {}", doer.swaps, words.tables),
        ("becomes {} {}", doer.becomes, picture, spot),
        ("draws {} {}", painter.draws, picture, spot),
        ("draws {},? shifted to the click and then {}", painter.marks, picture, AN_OFFSET),
        ("rewrites {} as {} {}, {}", painter.rewrites, picture, picture, spot, A_TURNING),
        (
            "rewrites {} as {} wherever it shows, {}",
            painter.rewrites_all,
            picture,
            picture,
            A_TURNING,
        ),
        ("gives way to what was first there", painter.restores),
        ("spreads all round over {}", painter.floods, cell),
        (
            "conveys a box of pixels {},? with corners at {} and at {}",
            painter.conveys,
            AN_OFFSET,
            AN_OFFSET,
            AN_OFFSET,
        ),
        ("shrinks {},? leaving {}", painter.shrinks, AN_OFFSET, cell),
        ("leaves a trail of {}", doer.trails, cell),
        ("passes the pictures round {}", doer.circles, words.circuits),
        ("earns {}", lambda amount: doer.ends(Verb.PAY, (amount, 0)), AN_AMOUNT),
        ("wins the level", lambda: doer.ends(Verb.WIN)),
        ("loses the level", lambda: doer.ends(Verb.LOSE)),
    ]
    return p.either(*(p.phrase(*row) for row in table))
