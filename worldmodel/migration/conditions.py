"""Reads an older law's conditions, and translates them into today's views and facts."""

from collections.abc import Callable, Sequence

from ..grids import NO_KEY
from ..language.words import MINE, MOST_LEFT, Aspect, Attribute, Fact, View
from ..reading.parsing import SPRITE_LAYER
from ..text import parsing as p
from ..text.nouns import A_NUMBER
from .formulas import TRUE, Formula, affirmed, any_of, denied, fact, seen
from .nouns import A_PLACE
from .places import A_COMPARISON, in_box
from .registers import Registers, a_register
from .scopes import EDGE, SIZES, Clause, Omission, Scope, ThingsInView
from .subjects import Length
from .ways import A_WAY, Aim, Way

_FIXED: dict[str, Formula] = {
    "an arrow is pressed": fact(Fact.IS_ARROW, 1),
    "something is moving": seen(View.ANYWHERE, Attribute.ANY, 0, Aspect.CAME_ANY_WAY),
    "its count of cells is 1": TRUE,
    "the held value is none": denied(seen(View.HELD, Attribute.ANY)),
    "the held value is not none": seen(View.HELD, Attribute.ANY),
}
_OWNERS = {
    "the clicked thing": View.CLICKED,
    "the clicked figure": View.CLICKED,
    "the selection": View.PICKED,
}
_SIGHTS = {
    "colours": (View.SELF, Aspect.IS),
    "ground colours": (View.HERE, Aspect.IS),
    "colours stepped on": (View.HERE, Aspect.WAS),
}
_EVERYWHERE = {
    "the colours of all things": Aspect.IS,
    "the colours on show": Aspect.IS,
    "the moving colours": Aspect.CAME_ANY_WAY,
}
_VERBS = "is", "include", "lack"


def _a_way(scope: Scope) -> p.Parser[Way]:
    def times(way: Way, factor: int) -> Way:
        units, in_cells = way.length or scope.older.stride
        if not (units and factor) or (factor < 0 and not way.aim.opposite):
            raise ValueError("it is no whole number of steps along an axis")
        aim = way.aim if factor > 0 else Aim(way.aim.opposite or [], way.aim.formula)
        return Way(aim, Length(units * abs(factor), in_cells))

    way = p.either(p.phrase("so", scope.so), A_WAY)
    return p.either(p.phrase("{},? times {}", times, way, A_NUMBER), way)


def _on_colours(scope: Scope) -> p.Parser[Formula]:
    """Reads what is said of a set of colours."""
    way, cell = _a_way(scope), p.either(scope.older.words.a_cell, p.word("the edge", EDGE))
    own = p.either(
        *(p.word(text, ThingsInView(*in_view)) for text, in_view in _SIGHTS.items()),
        p.phrase("surrounding colours", scope.around),
        p.phrase("colours met in moving so", scope.landing),
        p.phrase("colours within {}", scope.reaching, A_WAY),
        p.phrase("colours met in moving {}", lambda way: scope.along(way, False), way),
        p.phrase("colours crossed in moving {}", lambda way: scope.along(way, True), way),
    )
    in_view = p.either(
        own,
        p.phrase("the player's {}", scope.of_player, own),
        *(p.word(f"{text}'s colours", ThingsInView(view)) for text, view in _OWNERS.items()),
        *(
            p.word(text, ThingsInView(View.ANYWHERE, aspect))
            for text, aspect in _EVERYWHERE.items()
        ),
    )
    every, some = (p.either(p.word("none", ()), p.listed(cell, word)) for word in ("and", "or"))
    verb, being = p.choice(["met", "crossed"]), p.choice(["are", "are all among", "include"])
    meeting = p.phrase("{1} in moving {0} {2}", lambda way, *_: way, A_WAY, verb, being)
    return p.either(
        p.phrase("colours crossed in moving so include {}", scope.flies_over, some),
        p.phrase("the player's colours {} {}", scope.player_meets, meeting, every),
        p.phrase("visible colours are {}", scope.shows, scope.older.words.a_cell),
        p.phrase("visible colours include {}", scope.shows, scope.older.words.a_cell),
        p.phrase("{} include {}", scope.has, in_view, some),
        p.phrase("{} lack {}", lambda *said: denied(scope.has(*said)), in_view, some),
        p.phrase("{} are all among {}", scope.within, in_view, every),
        affirmed("{} IS {}", scope.just, in_view, every),
    )


def _on_a_cell(scope: Scope) -> p.Parser[Formula]:
    """Reads what is said of one cell, or of one of its channels."""
    words = scope.older.words
    in_view = p.either(
        p.word("it", ThingsInView(View.SELF)),
        p.word("the held value", ThingsInView(View.HELD)),
        *(p.phrase(f"the {noun} ahead", scope.ahead) for noun in ("cell", "value")),
        p.phrase("the value underfoot", scope.underfoot),
        p.word("the value that it has stepped on", ThingsInView(View.HERE, Aspect.WAS)),
        p.phrase("the value met in moving {}", lambda w: scope.along(w, False), _a_way(scope)),
        *(p.word(text, ThingsInView(view)) for text, view in _OWNERS.items()),
    )
    channel = p.either(
        p.phrase("{1} of {0}", p.together, in_view, words.a_channel),
        p.phrase("{}", lambda k: (ThingsInView(View.SELF), k), words.a_channel),
    )
    cell = p.phrase("{1}{0}", lambda c, _: c, words.a_cell, p.optional(p.choice(["a", "an"]), 0))

    def numbered(where: tuple[ThingsInView, int], numbers: Sequence[int]) -> Formula:
        return scope.having(where[0], [(where[1], number) for number in numbers])

    def alike(channel: int) -> Formula:
        return seen(View.HELD, Attribute.CHANNEL + channel, MINE)

    return p.either(
        affirmed("the value that it has stepped on IS {}", scope.stepped_on, cell),
        affirmed("{} IS {}", lambda in_view, cell: scope.has(in_view, [cell]), in_view, cell),
        affirmed("{} IS {}", scope.having, in_view, words.traits("or")),
        affirmed("{} IS {}", numbered, channel, p.listed(A_NUMBER, "or")),
        p.phrase("{} is just {}", scope.having, in_view, words.traits(None)),
        p.phrase(
            "{} is neither {}", lambda *s: denied(scope.having(*s)), in_view, words.traits("nor")
        ),
        p.phrase(
            "{} is neither {}", lambda *s: denied(numbered(*s)), channel, p.listed(A_NUMBER, "nor")
        ),
        affirmed("it IS like the held value in {}", alike, words.a_channel),
    )


def _on_things(scope: Scope) -> p.Parser[Formula]:
    """Reads what is said of a thing's looks, doings and neighbours."""
    players, picture = scope.older.players, scope.older.words.a_picture
    owner = p.either(
        *(p.word(f"{text}'s", view) for text, view in _OWNERS.items()), p.word("", View.SELF)
    )

    def placed(view: View, place: tuple[int, int]) -> Formula:
        return in_box(view, place[:1], place[1:])

    sides = {
        "top edge": (Attribute.ROW, False),
        "left edge": (Attribute.COLUMN, False),
        "starting row": (Attribute.ROW, True),
        "starting column": (Attribute.COLUMN, True),
    }
    axis = p.either(p.word("down", Attribute.ROW), p.word("across", Attribute.COLUMN))
    other = p.either(*(p.word(*pair) for pair in _OWNERS.items()))
    side = p.either(*(p.word(*pair) for pair in sides.items()))

    qualities: dict[str, Callable[[], Formula]] = {
        "clicked": lambda: seen(View.SELF, Attribute.ANY, 0, Aspect.CLICKED),
        "the clicked thing": lambda: seen(View.SELF, Attribute.ANY, 0, Aspect.CLICKED),
        "moving": lambda: seen(View.SELF, Attribute.ANY, 0, Aspect.CAME_ANY_WAY),
        "a mover": lambda: TRUE if scope.subject.layer == SPRITE_LAYER else [],
        "a part of a mover": list,
        "the player": scope.is_player,
        "passed over by the player": lambda: players(View.HERE, Aspect.CAME_ANY_WAY),
        "overlapping the player": lambda: players(View.HERE),
        "touching the clicked thing": lambda: seen(View.AROUND, Attribute.ANY, 0, Aspect.CLICKED),
        "touching the player": lambda: any_of([players(View.HERE), players(View.AROUND)]),
    }
    return p.either(
        *(affirmed(f"it IS {text}", build) for text, build in qualities.items()),
        affirmed("the player IS moving", lambda: players(View.ANYWHERE, Aspect.CAME_ANY_WAY)),
        affirmed("{} look IS that of {}", scope.looks_like, owner, picture),
        affirmed("{} place IS {}", placed, owner, A_PLACE),
        p.phrase("{} {} {}", lambda v, at, test: test.of_place(v, *at), owner, side, A_COMPARISON),
        p.phrase("distance to the player in cells {}", scope.near_player, A_COMPARISON),
        p.phrase("gap to the clicked thing in cells {}", scope.near_click, A_COMPARISON),
        p.phrase("offset {} to {} in cells {}", scope.offset, axis, other, A_COMPARISON),
        p.phrase("distance to {} in cells {}", scope.distance, other, A_COMPARISON),
    )


def _on_the_step(scope: Scope) -> p.Parser[Formula]:
    """Reads what is said of actions and of counts."""
    key = p.either(scope.older.words.a_key, p.word("none", NO_KEY))
    count = p.number(range(2**31))
    some, neither = (p.listed(key, word) for word in ("or", "nor"))

    def now(keys: Sequence[int]) -> Formula:
        if NO_KEY in keys:
            raise ValueError("every step has an action")
        return fact(Fact.KEY, *keys)

    def last(keys: Sequence[int]) -> Formula:
        return fact(Fact.LAST_KEY, *keys)

    def among(test: Callable[[Sequence[int]], Formula], keys: Sequence[int]) -> Formula:
        return test(keys)

    action = p.either(
        p.word("the action", now),
        p.word("the last action", last),
        p.word("the last arrow", last),
        p.word("the last action that changed the board", Registers(scope.older).last_change),
    )
    return p.either(
        a_register(scope.older),
        *(p.word(text, formula) for text, formula in _FIXED.items()),
        affirmed("{} IS {}", among, action, some),
        p.phrase("{} is just {}", lambda test, key: test([key]), action, key),
        p.phrase("{} is either {}", among, action, some),
        p.phrase("{} is,? if any,? {}", lambda test, keys: test([*keys, NO_KEY]), action, some),
        p.phrase("{} is neither {}", lambda *said: denied(among(*said)), action, neither),
        affirmed("the bar IS spent", lambda: fact(Fact.ACTIONS_LEFT, 0)),
        affirmed("the level IS {}", lambda level: fact(Fact.LEVEL, level), count),
        affirmed(
            "the count of actions left IS {}",
            lambda left: fact(Fact.ACTIONS_LEFT, left),
            p.number(range(MOST_LEFT)),
        ),
    )


def a_condition(scope: Scope) -> p.Parser[Clause]:
    """Reads any clause. One that has no counterpart is read as an omission."""
    size = p.phrase(
        "{} {}", scope.sized, p.either(*(p.word(name, name) for name in SIZES)), A_COMPARISON
    )
    known = p.either(_on_the_step(scope), _on_colours(scope), _on_a_cell(scope), _on_things(scope))
    clause: p.Parser[Clause] = p.preferably(known, size)
    return lambda line, at: [*clause(line, at)] or _any_clause(line, at)


def _any_clause(line: p.Line, at: int) -> list[tuple[Clause, int]]:
    """Skip a clause that cannot be translated. It has one verb, with no conjunction before it."""
    ends, verbs = list[tuple[Clause, int]](), 0
    for end, token in enumerate(line.tokens[at:], at + 1):
        verbs += token in _VERBS
        if verbs > 1 or token in ("", ".", "[", "unless") or (token in ("and", "or") and not verbs):
            break
        ends += [(Omission.UNKNOWN, end)] * verbs
    return ends
