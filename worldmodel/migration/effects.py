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
from .nouns import A_PLACE
from .repaints import A_TURNING, DrawingTranslator
from .translator import EffectTranslator, TranslatedEffect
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


def an_effect(translator: EffectTranslator) -> p.Parser[TranslatedEffect]:
    """Reads an effect."""
    words, drawings = translator.older.words, DrawingTranslator(translator)
    cell, picture, channel = words.a_cell, words.a_picture, words.a_channel
    spot = p.either(
        p.phrase(",? shifted {}", translator.shifted, AN_OFFSET),
        p.word(",? shifted to keep its centre", (Site.CENTRE, (0, 0))),
    )
    source = p.either(*(p.word(text, view) for text, view in _SOURCES.items()))
    pairs = p.listed(p.phrase("from {} to {}", p.together, cell, cell), "and")
    chase = p.choice(["the longer way first", "the longer way first,? or else down"])
    table: list[tuple[Any, ...]] = [
        ("moves {}", translator.moves, A_WAY),
        ("moves {}", translator.leaps, AN_OFFSET),
        ("moves along with the player", lambda: translator.follows(View.ANYWHERE, Aspect.GOING)),
        (
            "moves {} towards the player,? {}",
            lambda length, _: translator.follows(View.TOWARDS, Aspect.IS, length),
            A_LENGTH,
            chase,
        ),
        ("moves to the click", lambda: translator.jumps(Site.CLICK)),
        (
            "moves onto the clicked thing",
            lambda: translator.jumps(Site.CLICK)._replace(is_whole=False),
        ),
        ("moves back to where it started", lambda: translator.jumps(Site.HOME)),
        ("moves to the pixel {}", lambda place: translator.jumps(Site.PLACE, place), A_PLACE),
        (
            "moves onto the nearest {} thing",
            lambda c: translator.jumps(Site.THING, (0, 0), c),
            cell,
        ),
        ("vanishes", translator.vanishes),
        ("turns {}", translator.turns, cell),
        ("turns {}", translator.turns_like, source),
        ("changes colour {}", translator.recolours, pairs),
        (
            "changes {} from {} to {}",
            lambda k, old, new: translator.rechannels((k, old), (k, new)),
            channel,
            A_NUMBER,
            A_NUMBER,
        ),
        (
            "goes from {} to {} {}",
            translator.goes,
            words.a_trait,
            words.a_trait,
            p.optional(p.phrase("in {}", p.same, channel), None),
        ),
        ("turns to its {}", translator.rotates, p.choice(["left", "back", "right"])),
        ("turns to face the arrow,? looking like {} when it faces up", translator.faces, picture),
        ("is {} {}", translator.flips, p.choice(_SYMMETRIES), spot),
        ("changes look by {}", translator.swaps, words.tables),
        ("becomes {} {}", translator.becomes, picture, spot),
        ("draws {} {}", drawings.draws, picture, spot),
        ("draws {},? shifted to the click and then {}", drawings.marks, picture, AN_OFFSET),
        ("rewrites {} as {} {}, {}", drawings.rewrites, picture, picture, spot, A_TURNING),
        (
            "rewrites {} as {} wherever it shows, {}",
            drawings.rewrites_all,
            picture,
            picture,
            A_TURNING,
        ),
        ("gives way to what was first there", drawings.restores),
        ("spreads all round over {}", drawings.floods, cell),
        (
            "conveys a box of pixels {},? with corners at {} and at {}",
            drawings.conveys,
            AN_OFFSET,
            AN_OFFSET,
            AN_OFFSET,
        ),
        ("shrinks {},? leaving {}", drawings.shrinks, AN_OFFSET, cell),
        ("leaves a trail of {}", translator.trails, cell),
        ("passes the pictures round {}", translator.circles, words.circuits),
        ("earns {}", lambda amount: translator.ends(Verb.PAY, (amount, 0)), AN_AMOUNT),
        ("wins the level", lambda: translator.ends(Verb.WIN)),
        ("loses the level", lambda: translator.ends(Verb.LOSE)),
    ]
    return p.either(*(p.phrase(*row) for row in table))
