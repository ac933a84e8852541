"""What a law can do to the entities that it selects. Moves come first, then repainting.

A new kind of effect is one definition here, and one generator in `learning.abduction` that
proposes it.
"""

import numpy as np

from .. import table as t
from ..frames import Ints
from ..perception import columns as c
from ..perception.sprites import Sprite
from ..table import Table
from ..transition import REWIND
from . import brushes as b
from .brushes import ANY_COLOUR, Brush
from .expressions import A_COLOUR, Expression, Type, primitive

FACING_TURNS = np.array([0, 0, 3, 5, 6, 0, 0, 0], np.int32)
"""For each action, the symmetry that turns a sprite that faces up to face that way."""


@primitive(Type.MOTION, 0, "move := {}", (Type.VECTOR,))
def move(table: Table, rows: Ints, vector: Expression) -> Ints:
    """Displace the entity, uncovering what lies behind it."""
    return vector.evaluate(table, rows) * (table.own(c.AREA, rows) > 0)[:, None]


@primitive(Type.MOTION, 0)
def rewind(table: Table, rows: Ints) -> Ints:
    """Take the board back to before its last change."""
    return np.outer(table.own(c.KIND, rows) == c.BOARD, REWIND[0])


def _own_cells(table: Table, rows: Ints) -> Brush:
    """Strokes that draw each entity as it is."""
    strokes = table.entities[rows[:, None], _OWN_COLUMNS]
    strokes[:, b.TURN :] = 0, -1, 0, ANY_COLOUR
    return Brush(strokes, table.cells)


_OWN_COLUMNS = np.array([c.X, c.Y, c.WIDTH, c.HEIGHT, c.AREA, c.START, 0, 0, 0, 0])


def _sprite_cells(table: Table, rows: Ints, sprite: Sprite, offset: Expression) -> Brush:
    """Strokes that draw a sprite at an offset from each entity's corner."""
    strokes = np.empty((len(rows), 10), np.int32)
    strokes[:, : b.WIDTH] = table.entities[rows, : c.WIDTH] + offset.evaluate(table, rows)
    strokes[:, b.WIDTH :] = sprite.width, sprite.height, len(sprite.cells), 0, 0, -1, 0, ANY_COLOUR
    return Brush(strokes, sprite.cells)


@primitive(Type.BRUSH, 0.5, "recolour := {}", (Type.COLOUR,))
def recolour(table: Table, rows: Ints, colour: Expression) -> Brush:
    """Give all of its visible pixels one colour."""
    brush = _own_cells(table, rows)
    brush.strokes[:, b.COLOUR] = colour.evaluate(table, rows)
    brush.strokes[:, b.OVER] = table.own(c.COLOURS, rows)
    return brush


@primitive(Type.BRUSH, 0)
def vanish(table: Table, rows: Ints) -> Brush:
    """Uncover what lies behind it."""
    brush = _own_cells(table, rows)
    brush.strokes[:, b.COUNT], brush.strokes[:, b.ERASE] = 0, ANY_COLOUR
    return brush


@primitive(Type.BRUSH, 0.7, "pass_under({})", (A_COLOUR,))
def pass_under(table: Table, rows: Ints, colour: int) -> Brush:
    """Let one colour of the backdrop show in front of it."""
    brush = _own_cells(table, rows)
    brush.strokes[:, b.COUNT] = 0
    brush.strokes[:, b.ERASE] = (table.own(c.LAYER, rows) > 0) << colour
    return brush


@primitive(Type.BRUSH, 1, "turn := symmetry {} at {}", (range(8), Type.VECTOR))
def turn(table: Table, rows: Ints, symmetry: int, offset: Expression) -> Brush:
    """Flip it across (1), flip it down (2) and transpose it (4), in that order."""
    brush = _own_cells(table, rows)
    brush.strokes[:, : b.WIDTH] += offset.evaluate(table, rows)
    brush.strokes[:, b.TURN], brush.strokes[:, b.ERASE] = symmetry, ANY_COLOUR
    return brush


@primitive(Type.BRUSH, 2.5, "become := {} at {}", (Sprite, Type.VECTOR))
def become(table: Table, rows: Ints, sprite: Sprite, offset: Expression) -> Brush:
    """Replace it with a sprite."""
    brush = _sprite_cells(table, rows, sprite, offset)
    brush.strokes[:, b.ERASE] = ANY_COLOUR
    return brush


@primitive(Type.BRUSH, 0.5, "become := {} facing the arrow", (Sprite,))
def face(table: Table, rows: Ints, sprite: Sprite) -> Brush:
    """Replace it with a sprite, given as it looks facing up, turned the arrow key's way."""
    brush = become(sprite, Expression("by", (0, 0))).evaluate(table, rows)
    brush.strokes[:, b.TURN] = FACING_TURNS[table.step(t.ACTION, rows)]
    return brush


@primitive(Type.BRUSH, 5.5, "spawn := {} at {}", (Sprite, Type.VECTOR))
def spawn(table: Table, rows: Ints, sprite: Sprite, offset: Expression) -> Brush:
    """Draw a sprite at an offset from its corner."""
    return _sprite_cells(table, rows, sprite, offset)


@primitive(Type.BRUSH, 5.5, "spawn := {} at {} in {}", (Sprite, Type.VECTOR, Type.COLOUR))
def stain(table: Table, rows: Ints, sprite: Sprite, offset: Expression, tint: Expression) -> Brush:
    """Draw a sprite's shape in a colour that is worked out."""
    brush = _sprite_cells(table, rows, sprite, offset)
    brush.strokes[:, b.COLOUR] = tint.evaluate(table, rows)
    return brush


@primitive(Type.BRUSH, 1, "spread := {} over {}", (Type.VECTOR, A_COLOUR))
def spread(table: Table, rows: Ints, offset: Expression, over: int) -> Brush:
    """Draw a copy of it at an offset, on one colour only: it grows, or leaves a likeness."""
    brush = _own_cells(table, rows)
    brush.strokes[:, : b.WIDTH] += offset.evaluate(table, rows)
    brush.strokes[:, b.OVER] = 1 << over
    return brush


@primitive(Type.BRUSH, 1, "trail := {}", (Type.COLOUR,))
def trail(table: Table, rows: Ints, colour: Expression) -> Brush:
    """Colour the place that it has just left."""
    brush = _own_cells(table, rows)
    brush.strokes[:, : b.WIDTH] -= table.entities[rows, c.VELOCITY_X : c.VELOCITY_Y + 1]
    brush.strokes[:, b.COLOUR] = colour.evaluate(table, rows)
    brush.strokes[:, b.OVER] &= ~table.own(c.COLOURS, rows)
    return brush
