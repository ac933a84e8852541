"""Random laws and gauges, built from whatever primitives there are."""

import numpy as np

from rulegym.worldmodel import Law
from rulegym.worldmodel.grids import WAYS, set_of
from rulegym.worldmodel.language import relations, terms
from rulegym.worldmodel.language.conditions import IS, Condition
from rulegym.worldmodel.language.expressions import COMPARABLE, PRIMITIVES, STAGES, Type, type_of
from rulegym.worldmodel.language.gauges import Gauge, Pace
from rulegym.worldmodel.language.values import ColourMap, Colours, Currents, LookMap, Rings
from rulegym.worldmodel.perception.bars import Bar
from rulegym.worldmodel.perception.sprites import Sprite
from rulegym.worldmodel.table import pack
from rulegym.worldmodel.text.clauses import VERBS


def some(random, make, least=1, most=3):
    return tuple(make() for _ in range(random.randint(least, most)))


def colour(random):
    return random.choice([random.randrange(4), random.randrange(16), random.randrange(256)])


def colours(random):
    return set_of(some(random, lambda: random.choice([-1, colour(random), colour(random)]), 0))


def sprite(random):
    inks = [*some(random, lambda: colour(random), most=5), *[-1] * random.randrange(2)]
    width, height = random.randint(1, 4), random.randint(1, 4)
    grid = np.array([inks[0], *random.choices(inks, k=width * height - 1)]).reshape(height, width)
    return Sprite.of(grid)._replace(in_cells=random.random() < 0.7)


def argument(random, taken, depth):
    def place():
        return random.randrange(128), random.randrange(128)

    flows = *WAYS, (0, 0)
    if taken is None:
        return expression(random, random.choice([*COMPARABLE, Type.THING]), depth)
    if isinstance(taken, Type):
        return expression(random, taken, depth)
    if isinstance(taken, range):
        small = [number for number in range(-2, 4) if number in taken]
        return random.choice([taken[0], taken[-1], random.choice(taken), *small])
    if isinstance(taken, tuple):
        return random.randrange(len(taken))
    return {
        int: lambda: random.choice([-1, 0, 0, 1, 7]),
        Sprite: lambda: sprite(random),
        Colours: lambda: Colours(colours(random)),
        ColourMap: lambda: ColourMap(some(random, lambda: (colour(random), colour(random)))),
        Currents: lambda: Currents(some(random, lambda: (colour(random), random.choice(flows)))),
        LookMap: lambda: LookMap(some(random, lambda: (sprite(random), sprite(random)))),
        Rings: lambda: Rings(3, 128, some(random, lambda: some(random, place))),
    }[taken]()


def applied(random, word, depth=2):
    return word(*(argument(random, taken, depth - 1) for taken in word.takes))


def expression(random, gives, depth=2):
    if depth > 0 and gives in (*COMPARABLE, Type.THING) and random.random() < 0.2:
        owner = expression(random, Type.THING, depth - 1)
        return relations.of(owner, expression(random, gives, depth - 1))
    words = [word for word in PRIMITIVES.values() if word.gives is gives]
    leaves = [word for word in words if not any(isinstance(each, Type) for each in word.takes)]
    return applied(random, random.choice(words if depth > 0 else leaves), depth)


def condition(random, term):
    gives = type_of(term)
    if gives is Type.FLAG:
        return Condition(term, IS, random.randrange(2))
    values = {
        Type.PLACE: pack(random.randint(-200, 200), random.randint(-200, 200)),
        Type.COLOURS: colours(random),
        Type.ACTIONS: colours(random),
        Type.READINGS: colours(random),
        Type.COLOUR: random.choice([-1, colour(random)]),
        Type.LOOK: sprite(random),
        Type.SHAPE: sprite(random),
    }
    value = values.get(gives, random.randint(-5, 300))
    return Condition(term, random.choice([*VERBS[gives]]), value)


def law_with(random, word):
    """A law in which the word occurs."""
    part, effect = applied(random, word), expression(random, random.choice(STAGES))
    while type_of(part) not in (*COMPARABLE, *STAGES):
        outer = random.choice([each for each in PRIMITIVES.values() if type_of(part) in each.takes])
        arguments = [*applied(random, outer, 1).arguments]
        arguments[outer.takes.index(type_of(part))] = part
        part = outer(*arguments)
    tested = [*some(random, lambda: expression(random, random.choice(COMPARABLE)), 0)]
    effect, tested = (part, tested) if type_of(part) in STAGES else (effect, [*tested, part])
    conditions, portrait = [condition(random, term) for term in tested], sprite(random)
    own = Condition(terms.colours(), IS, set_of({*portrait.grid.ravel().tolist()} - {-1}))
    conditions += [own, Condition(terms.look(), IS, portrait)][: random.randrange(3)]
    random.shuffle(conditions)
    record = random.randrange(99), random.randrange(9), random.randrange(100) / 100
    return Law(tuple(conditions), effect, *record, random.choice([portrait, None]))


def gauge(random):
    def pace():
        ticks, budget = random.randrange(1 << 12), random.choice([1, 75, 2**15 - 1])
        return Pace(ticks, budget, random.randrange(3), random.randint(1, 4), random.randrange(2))

    place = random.randrange(4), random.randrange(60), random.randint(1, 4), random.randrange(9)
    bar = Bar(*place, random.randint(1, 55), *random.sample(range(20), 2))
    paces = some(random, lambda: (random.randrange(9), pace()), 0)
    return Gauge(bar, pace(), paces, colours(random), random.randrange(256) * 2)
