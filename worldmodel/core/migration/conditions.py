"""An older law's conditions, in today's views and facts."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...cells import Cell
from ...grids import NO_KEY
from ..language.contents import Sprite
from ..language.laws import EDGE_LAYER
from ..language.words import FACTS, MINE, MOST_LEFT, Aspect, Attribute, Fact, View
from ..reading.parsing import SPRITE_LAYER
from ..text import parsing as p
from ..text.nouns import A_NUMBER
from .formulas import TRUE, Formula, all_of, any_of, denied, fact, seen
from .glossary import A_PLACE, Trait
from .subjects import Cast, Length, Subject, kinds
from .ways import A_WAY, FACING, Aim, Way

EDGE = None
"""Stands among some cells for what lies beyond the board."""
_ALONE = View.SELF, View.CLICKED, View.PICKED, View.HELD
"""The views that hold one thing."""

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
_KEYS = {
    "the action": Fact.KEY,
    "the last action": Fact.LAST_KEY,
    "the last action that changed the board": Fact.LAST_KEY,
}
_VERBS = "is", "include", "lack"
_SIZES = "count of cells", "area", "width", "height"
"""A law is carried over without its conditions on these, which mostly told whole things from their
parts."""


class Sight(NamedTuple):
    """Some things that a condition looks at."""

    view: View
    aspect: Aspect = Aspect.IS


class Scope(NamedTuple):
    """All that the conditions of one law depend on."""

    cast: Cast
    subject: Subject
    aim: Aim
    """What makes a way forwards."""
    way: Way | None
    """What "so" stands for."""

    def _own(self, holds: Callable[[Sprite], bool]) -> Formula:
        return seen(View.SELF, Attribute.KIND, kinds(filter(holds, self.subject.sprites)))

    def _is_motley(self, sight: Sight) -> bool:
        looks = self.subject.sprites
        return sight.view == View.SELF and any(len(s.picture.colours) > 1 for s in looks)

    def has(self, sight: Sight, cells: Sequence[Cell | None]) -> Formula:
        """One of some cells is in a sight."""
        if self._is_motley(sight):
            return self._own(lambda sprite: bool({*cells} & {*sprite.picture.colours}))
        inside = [cell for cell in cells if cell is not None]
        edge = seen(sight.view, Attribute.LAYER, EDGE_LAYER) if EDGE in cells else []
        return any_of([self.cast.coloured(sight.view, inside, sight.aspect), edge])

    def within(self, sight: Sight, cells: Sequence[Cell | None]) -> Formula:
        """Nothing but some cells is in a sight."""
        if self._is_motley(sight):
            return self._own(lambda sprite: {*cells} >= {*sprite.picture.colours})
        if not cells:
            return denied(seen(sight.view, Attribute.ANY, 0, sight.aspect))
        is_one_cell = self.cast.floor is not None and sight.view not in (View.AROUND, View.ANYWHERE)
        if sight.view in _ALONE or (sight.view == View.HERE and len(cells) == 1):
            return self.has(sight, cells)
        others = [cell for cell in (*self.cast.words.universe, EDGE) if cell not in cells]
        if is_one_cell and len(cells) == 1:
            sprite = seen(sight.view, Attribute.LAYER, SPRITE_LAYER, sight.aspect)
            is_ground = not self.cast.is_sprite([c for c in cells if c is not None])
            return all_of([self.has(sight, cells), denied(sprite) if is_ground else TRUE])
        return denied(self.has(sight, others))

    def just(self, sight: Sight, cells: Sequence[Cell | None]) -> Formula:
        """Each of some cells is in a sight, and no other."""
        if sight.aspect == Aspect.CAME_ANY_WAY or (sight.view in _ALONE[1:] and cells):
            return self.has(sight, cells)
        return all_of([self.within(sight, cells), *(self.has(sight, [cell]) for cell in cells)])

    def having(self, sight: Sight, traits: Sequence[Trait]) -> Formula:
        """A cell in a sight has one of some numbers in a channel."""
        return any_of(seen(sight.view, Attribute.CHANNEL + k, n, sight.aspect) for k, n in traits)

    def along(self, way: Way, is_crossed: bool) -> Sight:
        """What a displacement would meet, or cross."""
        if way.aim.formula not in (self.aim.formula, self.aim.opposite):
            raise ValueError("it looks another way than the law does")
        views = (View.AHEAD, View.TWO_AHEAD)[: 2 - is_crossed]
        if (steps := way.steps(self.cast.stride)) > len(views):
            raise ValueError("it looks too far")
        return Sight(View(views[steps - 1] + (way.aim.formula != self.aim.formula)))

    def of_player[T](self, found: T) -> T:
        """What is said of the player, in a law whose subject that is."""
        if not self.subject.is_player:
            raise ValueError("it speaks of another thing's surroundings")
        return found

    def ahead(self) -> Sight:
        """The cell that the player faces."""
        if self.subject.noun.role == "cell ahead":
            return Sight(View.SELF)
        return self.of_player(self.along(Way(self.aim if not self.cast.faces else FACING), False))

    def around(self) -> Sight:
        """What lay just outside a thing, which is a step away only where a cell is a pixel."""
        if self.cast.floor is None:
            raise ValueError("it looks less far than a step")
        return Sight(View.AROUND)

    def underfoot(self) -> Sight:
        return self.of_player(Sight(View.HERE, Aspect.WAS))

    def so(self) -> Way:
        if self.way is None:
            raise ValueError("its effect names no displacement")
        return self.way

    def is_player(self) -> Formula:
        if self.subject.layer != SPRITE_LAYER:
            return []
        return TRUE if self.subject.is_player else self.cast.players(View.SELF)


def _affirmed(template: str, build: Callable[..., Formula], *parsers: Any) -> p.Parser[Formula]:
    """Reads a clause with "is" or with "is not", which the template has as `IS`."""
    return p.either(
        p.phrase(template.replace("IS", "is not"), lambda *said: denied(build(*said)), *parsers),
        p.phrase(template.replace("IS", "is"), build, *parsers),
    )


def _a_way(scope: Scope) -> p.Parser[Way]:
    def times(way: Way, factor: int) -> Way:
        units, in_cells = way.length or scope.cast.stride
        if not (units and factor) or (factor < 0 and not way.aim.opposite):
            raise ValueError("it is no whole number of steps along an axis")
        aim = way.aim if factor > 0 else Aim(way.aim.opposite or [], way.aim.formula)
        return Way(aim, Length(units * abs(factor), in_cells))

    way = p.either(p.phrase("so", scope.so), A_WAY)
    return p.either(p.phrase("{},? times {}", times, way, A_NUMBER), way)


def _on_colours(scope: Scope) -> p.Parser[Formula]:
    """Reads what is said of a set of colours."""
    way, cell = _a_way(scope), p.either(scope.cast.words.a_cell, p.word("the edge", EDGE))
    own = p.either(
        *(p.word(text, Sight(*sight)) for text, sight in _SIGHTS.items()),
        p.phrase("surrounding colours", scope.around),
        p.phrase("colours met in moving {}", lambda way: scope.along(way, False), way),
        p.phrase("colours crossed in moving {}", lambda way: scope.along(way, True), way),
    )
    sight = p.either(
        own,
        p.phrase("the player's {}", scope.of_player, own),
        *(p.word(f"{text}'s colours", Sight(view)) for text, view in _OWNERS.items()),
        *(p.word(text, Sight(View.ANYWHERE, aspect)) for text, aspect in _EVERYWHERE.items()),
    )
    every, some = (p.either(p.word("none", ()), p.listed(cell, word)) for word in ("and", "or"))
    return p.either(
        p.phrase("{} include {}", scope.has, sight, some),
        p.phrase("{} lack {}", lambda *said: denied(scope.has(*said)), sight, some),
        p.phrase("{} are all among {}", scope.within, sight, every),
        _affirmed("{} IS {}", scope.just, sight, every),
    )


def _on_a_cell(scope: Scope) -> p.Parser[Formula]:
    """Reads what is said of one cell, or of one of its channels."""
    words = scope.cast.words
    sight = p.either(
        p.word("it", Sight(View.SELF)),
        p.word("the held value", Sight(View.HELD)),
        *(p.phrase(f"the {noun} ahead", scope.ahead) for noun in ("cell", "value")),
        p.phrase("the value underfoot", scope.underfoot),
        p.word("the value that it has stepped on", Sight(View.HERE, Aspect.WAS)),
        p.phrase("the value met in moving {}", lambda w: scope.along(w, False), _a_way(scope)),
        *(p.word(text, Sight(view)) for text, view in _OWNERS.items()),
    )
    channel = p.either(
        p.phrase("{1} of {0}", p.together, sight, words.a_channel),
        p.phrase("{}", lambda k: (Sight(View.SELF), k), words.a_channel),
    )
    cell = p.phrase("{1}{0}", lambda c, _: c, words.a_cell, p.optional(p.choice(["a", "an"]), 0))

    def numbered(where: tuple[Sight, int], numbers: Sequence[int]) -> Formula:
        return scope.having(where[0], [(where[1], number) for number in numbers])

    def alike(channel: int) -> Formula:
        return seen(View.HELD, Attribute.CHANNEL + channel, MINE)

    return p.either(
        _affirmed("{} IS {}", lambda sight, cell: scope.has(sight, [cell]), sight, cell),
        _affirmed("{} IS {}", scope.having, sight, words.traits("or")),
        _affirmed("{} IS {}", numbered, channel, p.listed(A_NUMBER, "or")),
        p.phrase("{} is just {}", scope.having, sight, words.traits(None)),
        p.phrase(
            "{} is neither {}", lambda *s: denied(scope.having(*s)), sight, words.traits("nor")
        ),
        p.phrase(
            "{} is neither {}", lambda *s: denied(numbered(*s)), channel, p.listed(A_NUMBER, "nor")
        ),
        _affirmed("it IS like the held value in {}", alike, words.a_channel),
    )


def _on_things(scope: Scope) -> p.Parser[Formula]:
    """Reads what is said of a thing's looks, doings and neighbours."""
    players, picture = scope.cast.players, scope.cast.words.a_picture
    owner = p.either(
        *(p.word(f"{text}'s", view) for text, view in _OWNERS.items()), p.word("", View.SELF)
    )

    def placed(view: View, place: tuple[int, int]) -> Formula:
        return all_of([seen(view, Attribute.ROW, place[0]), seen(view, Attribute.COLUMN, place[1])])

    qualities: dict[str, Callable[[], Formula]] = {
        "clicked": lambda: seen(View.SELF, Attribute.ANY, 0, Aspect.CLICKED),
        "the clicked thing": lambda: seen(View.SELF, Attribute.ANY, 0, Aspect.CLICKED),
        "moving": lambda: seen(View.SELF, Attribute.ANY, 0, Aspect.CAME_ANY_WAY),
        "a mover": lambda: TRUE if scope.subject.layer == SPRITE_LAYER else [],
        "a part of a mover": list,
        "the player": scope.is_player,
        "passed over by the player": lambda: players(View.HERE, Aspect.CAME_ANY_WAY),
        "overlapping the player": lambda: players(View.HERE),
        "touching the player": lambda: any_of([players(View.HERE), players(View.AROUND)]),
    }
    return p.either(
        *(_affirmed(f"it IS {text}", build) for text, build in qualities.items()),
        _affirmed("the player IS moving", lambda: players(View.ANYWHERE, Aspect.CAME_ANY_WAY)),
        _affirmed(
            "{} look IS that of {}",
            lambda view, sprite: seen(view, Attribute.KIND, kinds([sprite])),
            owner,
            picture,
        ),
        _affirmed("{} place IS {}", placed, owner, A_PLACE),
        _affirmed("{} top edge IS {}", lambda v, n: seen(v, Attribute.ROW, n), owner, A_NUMBER),
        _affirmed("{} left edge IS {}", lambda v, n: seen(v, Attribute.COLUMN, n), owner, A_NUMBER),
    )


def _on_the_step(scope: Scope) -> p.Parser[Formula]:
    """Reads what is said of actions and of counts."""
    key = p.either(scope.cast.words.a_key, p.word("none", NO_KEY))
    action = p.either(*(p.word(text, name) for text, name in _KEYS.items()))
    periods, count = p.number(range(2, FACTS - Fact.PHASE + 2)), p.number(range(2**31))
    some, neither = (p.listed(key, word) for word in ("or", "nor"))

    def among(name: int, keys: Sequence[int]) -> Formula:
        if name == Fact.KEY and NO_KEY in keys:
            raise ValueError("every step has an action")
        return fact(name, *keys)

    return p.either(
        *(p.word(text, formula) for text, formula in _FIXED.items()),
        _affirmed("{} IS {}", among, action, some),
        p.phrase("{} is just {}", lambda name, key: among(name, [key]), action, key),
        p.phrase("{} is either {}", among, action, some),
        p.phrase(
            "{} is,? if any,? {}", lambda name, keys: among(name, [*keys, NO_KEY]), action, some
        ),
        p.phrase("{} is neither {}", lambda *said: denied(among(*said)), action, neither),
        _affirmed("the bar IS spent", lambda: fact(Fact.ACTIONS_LEFT, 0)),
        _affirmed("the level IS {}", lambda level: fact(Fact.LEVEL, level), count),
        _affirmed(
            "the count of actions left IS {}",
            lambda left: fact(Fact.ACTIONS_LEFT, left),
            p.number(range(MOST_LEFT)),
        ),
        _affirmed(
            "the count of actions modulo {} IS {}",
            lambda period, rest: fact(Fact.PHASE + period - 2, rest),
            periods,
            count,
        ),
    )


def a_condition(scope: Scope) -> p.Parser[Formula | None]:
    """Reads a clause, or as None one that is left out."""
    relation = p.choice(["is above", "is below", "is not", "is"])
    size = p.phrase("{} {} {}", lambda *_: None, p.choice(_SIZES), relation, A_NUMBER)
    known = p.either(_on_the_step(scope), _on_colours(scope), _on_a_cell(scope), _on_things(scope))
    return p.preferably(known, size)


def _any_clause(line: p.Line, at: int) -> list[tuple[None, int]]:
    """Skips a clause, which has one verb, and no conjunction before that."""
    ends, verbs = list[tuple[None, int]](), 0
    for end, token in enumerate(line.tokens[at:], at + 1):
        verbs += token in _VERBS
        if verbs > 1 or token in ("", ".", "[", "unless") or (token in ("and", "or") and not verbs):
            break
        ends += [(None, end)] * verbs
    return ends


def skipping(clause: p.Parser[Formula | None]) -> p.Parser[Formula | None]:
    """Reads what a parser reads, and leaves out any other clause."""
    return lambda line, at: [*clause(line, at)] or _any_clause(line, at)
