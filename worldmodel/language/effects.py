"""What a law can do to the things that it selects: move or repaint them, earn, or end the level.

A new kind of effect is one definition here, and one generator in `learning` that proposes it.
"""

from typing import Any

from .. import table as t
from ..grids import Ending
from ..perception.layers import REWIND
from ..perception.sprites import TURNS, Sprite
from ..table import Table
from . import drawing
from .drawing import ANY
from .expressions import A_COLOUR, AN_AMOUNT, Type, primitive
from .values import ColourMap, LookMap

A_SYMMETRY = (
    *("unturned", "flipped across", "flipped down", "turned by half", "transposed"),
    *("turned left", "turned right", "transposed the other way"),
)
WIN, LOSE = Ending.WIN.value, Ending.LOSE.value


@primitive(Type.MOTION, 0, "moves {}", Type.VECTOR)
def move(table: Table, it: int, vector: int) -> int:
    """Displace it, uncovering what lies behind it."""
    thing = table.things[it]
    return vector if thing.colours and thing.area <= table.largest else 0


@primitive(Type.MOTION, 0, "scrolls {}", Type.VECTOR)
def scroll(table: Table, it: int, vector: int) -> int:
    """Move the view over a larger board. What it has shown before comes back."""
    return vector * (it == 0)


@primitive(Type.MOTION, 0, "goes back one change")
def rewind(table: Table, it: int) -> int:
    """Take the board back to before its last change."""
    return REWIND * (it == 0 and table.can_rewind)


@primitive(Type.REWARD, 0, "earns {}", AN_AMOUNT)
def earn(table: Table, _: int, amount: int) -> int:
    """The step's whole reward. The law sees the board as the step has left it."""
    return amount


@primitive(Type.ENDING, 0, "wins the level")
def win(table: Table, _: int) -> int:
    """The level is won. The law sees the board as the step has left it."""
    return WIN


@primitive(Type.ENDING, 0, "loses the level")
def lose(table: Table, _: int) -> int:
    """The level is lost. The law sees the board as the step has left it."""
    return LOSE


@primitive(Type.PAINT, 0.5, "turns {}", Type.COLOUR)
def recolour(table: Table, it: int, colour: int) -> int:
    """Give all of its visible pixels one colour."""
    thing = table.things[it]
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            if t.colour_at(table, table.canvas, x, thing.y + run.y) == run.colour:
                drawing.put(table, x, thing.y + run.y, colour)
    return 0


@primitive(Type.PAINT, 0.7, "changes colour {}", ColourMap)
def next_colour(table: Table, it: int, successors: Any) -> int:
    """Give each of its visible pixels the colour that follows its own."""
    thing = table.things[it]
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        for k in range(successors[0]):
            for x in range(run.length if successors[1 + 2 * k] == run.colour else 0):
                left, y = thing.x + run.x, thing.y + run.y
                if t.colour_at(table, table.canvas, left + x, y) == run.colour:
                    drawing.put(table, left + x, y, successors[2 + 2 * k])
    return 0


@primitive(Type.PAINT, 2.2, "changes look by {}", LookMap)
def next_look(table: Table, it: int, successors: Any) -> int:
    """If its box shows a picture of the table, draw the one that follows, turned alike."""
    thing = table.things[it]
    for symmetry in TURNS:
        for k in range(1, 1 + 2 * successors[0] * (thing.colours != 0), 2):
            width, height, _ = drawing.extent(table, successors, successors[k], symmetry)
            fills = width == thing.width and height == thing.height
            if fills and drawing.fits(table, successors, successors[k], symmetry, thing.x, thing.y):
                drawing.stamp(
                    table, successors, successors[k + 1], symmetry, t.pack(thing.x, thing.y), ANY
                )
                return 0
    return 0


@primitive(Type.PAINT, 0, "vanishes")
def vanish(table: Table, it: int) -> int:
    """Uncover what lies behind it."""
    drawing.erase(table, table.things[it], ANY)
    return 0


@primitive(Type.PAINT, 0.6, "gives way to what was first there")
def restore(table: Table, it: int) -> int:
    """Show again, in its place, the board as it first was."""
    thing = table.things[it]
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        y = thing.y + run.y
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            if t.colour_at(table, table.canvas, x, y) == run.colour == table.draft[y, x]:
                drawing.put(table, x, y, table.origin[y, x])
    return 0


@primitive(Type.PAINT, 0.7, "passes under {}", A_COLOUR)
def pass_under(table: Table, it: int, colour: int) -> int:
    """Let one colour of the backdrop show in front of it."""
    if table.things[it].layer:
        drawing.erase(table, table.things[it], colour)
    return 0


@primitive(Type.PAINT, 1, "is {},? shifted {}", A_SYMMETRY, Type.VECTOR)
def turn(table: Table, it: int, symmetry: int, offset: int) -> int:
    """Turn or flip it, with its new corner at an offset from the old."""
    drawing.erase(table, table.things[it], ANY)
    drawing.imprint(table, table.things[it], offset, symmetry, ANY, ANY)
    return 0


@primitive(Type.PAINT, 2.5, "becomes {},? shifted {}", Sprite, Type.VECTOR)
def become(table: Table, it: int, sprite: Any, offset: int) -> int:
    """Replace it with a picture, at an offset from its corner."""
    thing = table.things[it]
    drawing.erase(table, thing, ANY)
    drawing.stamp(table, sprite, 0, 0, t.pack(thing.x, thing.y) + offset, ANY)
    return 0


@primitive(Type.PAINT, 1, "turns to face the arrow,? looking like {} when it faces up", Sprite)
def face(table: Table, it: int, sprite: Any) -> int:
    """Replace it with a picture that is turned the arrow key's way."""
    thing = table.things[it]
    if table.role == t.ARROW:
        drawing.erase(table, thing, ANY)
        symmetry = drawing.turn_towards(table.heading_x, table.heading_y)
        drawing.stamp(table, sprite, 0, symmetry, t.pack(thing.x, thing.y), ANY)
    return 0


@primitive(Type.PAINT, 4.5, "draws {},? shifted {}", Sprite, Type.VECTOR)
def spawn(table: Table, it: int, sprite: Any, offset: int) -> int:
    """Draw a picture at an offset from its corner."""
    drawing.stamp(table, sprite, 0, 0, t.pack(table.things[it].x, table.things[it].y) + offset, ANY)
    return 0


@primitive(Type.PAINT, 4.5, "stencils {0} in {2},? shifted {1}", Sprite, Type.VECTOR, Type.COLOUR)
def stain(table: Table, it: int, sprite: Any, offset: int, colour: int) -> int:
    """Draw a picture's shape, at an offset from its corner, in a colour that is worked out."""
    drawing.stamp(
        table, sprite, 0, 0, t.pack(table.things[it].x, table.things[it].y) + offset, colour
    )
    return 0


@primitive(Type.PAINT, 1.5, "is outlined in {}", Type.COLOUR)
def outline(table: Table, it: int, colour: int) -> int:
    """Draw a line, one cell thick, around its box."""
    thing, pitch = table.things[it], table.pitch
    for y in range(thing.y - pitch, thing.y + thing.height + pitch):
        for x in range(thing.x - pitch, thing.x + thing.width + pitch):
            if not t.holds(thing, x, y):
                drawing.put(table, x, y, colour)
    return 0


@primitive(Type.PAINT, 1.5, "takes the look of {}", Type.THING)
def copy(table: Table, it: int, model: int) -> int:
    """Replace it, about its centre, with a likeness of another thing."""
    thing, other = table.things[it], table.things[model]
    if it and 0 < other.area <= table.largest:
        dx = thing.x - other.x + (thing.width - other.width) // 2
        dy = thing.y - other.y + (thing.height - other.height) // 2
        drawing.erase(table, thing, ANY)
        drawing.imprint(table, other, t.pack(dx, dy), 0, ANY, ANY)
    return 0


@primitive(Type.PAINT, 1, "spreads {} over {}", Type.VECTOR, A_COLOUR)
def spread(table: Table, it: int, offset: int, over: int) -> int:
    """Draw a likeness of it at an offset, on one colour only: it grows, or is copied."""
    drawing.imprint(table, table.things[it], offset, 0, ANY, over)
    return 0


@primitive(Type.PAINT, 1.5, "spreads all round over {}", A_COLOUR)
def flood(table: Table, it: int, over: int) -> int:
    """Grow by a cell up, down, left and right, on one colour only."""
    for vector in (t.pack(1, 0), t.pack(-1, 0), t.pack(0, 1), t.pack(0, -1)):
        drawing.imprint(table, table.things[it], vector * table.pitch, 0, ANY, over)
    return 0


@primitive(Type.PAINT, 1, "shrinks {},? leaving {}", Type.VECTOR, A_COLOUR)
def shrink(table: Table, it: int, vector: int, colour: int) -> int:
    """Draw one side of its box in by a vector."""
    thing = table.things[it]
    dx, dy = t.unpack(vector)
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        y = thing.y + run.y
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            seen = t.colour_at(table, table.canvas, x, y) == run.colour
            if seen and not t.holds(thing, x - dx, y - dy):
                drawing.put(table, x, y, colour)
    return 0


@primitive(Type.PAINT, 1, "leaves a trail of {}", Type.COLOUR)
def trail(table: Table, it: int, colour: int) -> int:
    """Colour the place that it has left in this step."""
    thing = table.things[it]
    for i in range(thing.first, thing.first + thing.count * (thing.dx != 0 or thing.dy != 0)):
        run = table.runs[i]
        y, left = thing.y + run.y - thing.dy, thing.x + run.x - thing.dx
        for x in range(left, left + run.length):
            if t.on_frame(table, x, y) and table.canvas[y, x] == table.backdrop[y, x]:
                drawing.put(table, x, y, colour)
    return 0
