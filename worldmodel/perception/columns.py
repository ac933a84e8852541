"""The columns of an entity table, which has one row of integers for each entity."""

X, Y, WIDTH, HEIGHT, AREA = range(5)
COLOUR = 5
"""The most common colour."""
COLOURS = 6
"""Every colour, as a bit mask."""
LOOK, SHAPE = 7, 8
"""Fingerprints of the pixels, with and without their colours."""
START = 9
"""Where the entity's `AREA` cells begin in the table's pool of (dx, dy, colour)."""
KIND = 10
LAYER = 11
"""0 for the backdrop, and from 1 for the movers in drawing order."""
VELOCITY_X, VELOCITY_Y, MOVED_AT = 12, 13, 14
"""The last displacement, and the board's clock when it happened (0 for never)."""
HOME_X, HOME_Y = 15, 16
"""The displacement that would take the entity back to where it first stood."""
STEP = 17
"""Which step of the table the row belongs to."""
COLUMN_COUNT = 18

BOARD, BLOB, GROUP, MOVER, PART = range(5)
"""Kinds of entity: the board itself, a one-colour region of the backdrop, several such regions
that may be one thing, a thing that has moved, and a one-colour region of such a thing."""

KIND_NAMES = ("board", "blob", "group", "mover", "part")

LARGEST_FIGURE = 700
"""Entities with more pixels are ground: they neither move nor probe their surroundings."""
