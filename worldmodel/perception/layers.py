"""Moving entities: they leave the backdrop for layers of their own, and join by common fate.

Seen and imagined transitions both go through `move`, so they give equal scenes.
"""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from ..compiled import kernel
from ..frames import COLOUR_COUNT, SIDE, Frame, Ints, on_frame, places
from . import columns as c
from .scene import Mover, Scene, draw
from .sprites import Stamp

MOST_MOVERS = 16
"""Beyond this, those that moved longest ago sink back into the backdrop."""

type Vector = tuple[int, int]
type Moves = Mapping[int, Vector]
"""The displacement of each row that moves."""


@kernel
def ground_colour(
    image: Frame, x: int, y: int, width: int, height: int, own: int, likely: int
) -> int:
    """The commonest colour just outside a box. Those in the mask `own` count for less, and those
    in the mask `likely` for much more."""
    votes = np.zeros(COLOUR_COUNT, np.int32)
    for v in range(max(y - 1, 0), min(y + height + 1, SIDE)):
        for u in range(max(x - 1, 0), min(x + width + 1, SIDE)):
            if not (x <= u < x + width and y <= v < y + height):
                colour = image[v, u]
                votes[colour] += 2 if own >> colour & 1 else 15 if likely >> colour & 1 else 3
    best = 0
    for colour in range(COLOUR_COUNT):
        if votes[colour] > votes[best]:
            best = colour
    return best


def ground_around(image: Frame, stamp: Stamp, own: int = 0, likely: int = 0) -> int:
    """`ground_colour` for a stamp's box."""
    return ground_colour(
        image, stamp.x, stamp.y, stamp.sprite.width, stamp.sprite.height, own, likely
    )


def _gap(a: Stamp, b: Stamp) -> int:
    """Pixels between two boxes: 0 where they touch, negative where they overlap."""
    across = max(a.x - b.x - b.sprite.width, b.x - a.x - a.sprite.width)
    return max(across, a.y - b.y - b.sprite.height, b.y - a.y - a.sprite.height)


def reshaped(mover: Mover, xs: Ints, ys: Ints, colours: Ints) -> Mover:
    """The same mover with other pixels."""
    stamp = Stamp.of(xs, ys, colours)
    home = mover.home[0] + stamp.x - mover.stamp.x, mover.home[1] + stamp.y - mover.stamp.y
    return mover._replace(stamp=stamp, home=home)


def _share_a_fate(a: Mover, b: Mover, vector: Vector) -> bool:
    """First moves side by side make one thing, and so does riding inside. A push does not."""
    if (abs(a.stamp.x - b.stamp.x), abs(a.stamp.y - b.stamp.y)) == (abs(vector[0]), abs(vector[1])):
        return False
    return _gap(a.stamp, b.stamp) <= (-1 if a.moved_at or b.moved_at else 0)


def _merge(movers: list[Mover], vector: Vector) -> list[Mover]:
    merged: list[Mover] = []
    for mover in movers:
        while other := next((m for m in merged if _share_a_fate(m, mover, vector)), None):
            merged.remove(other)
            pixels = zip(other.stamp.pixels(), mover.stamp.pixels(), strict=True)
            elder = max(other, mover, key=lambda m: m.moved_at)
            mover = reshaped(elder, *map(np.concatenate, pixels))
        merged.append(mover)
    return merged


def _floor_ahead(scene: Scene, row: int, moves: Moves) -> int:
    """As a mask, the colour that an entity mostly moves onto, if it is still and plentiful."""
    xs, ys, _ = scene.pixels(row)
    xs, ys = on_frame(xs + moves[row][0], ys + moves[row][1])
    moving = int(np.bitwise_or.reduce(scene.entities.rows[list(moves), c.COLOURS]))
    colours = Counter(scene.backdrop[ys, xs].tolist()).most_common()
    ahead = next((colour for colour, _ in colours if not moving >> colour & 1), 0)
    return int(np.count_nonzero(scene.backdrop == ahead) > 3 * len(xs) > 0) << ahead


def _lift(
    scene: Scene, row: int, moves: Moves, backdrop: Frame, resting: dict[int, Mover]
) -> Mover | None:
    """Take an entity out of `backdrop` or `resting`. None if it has left with a larger one."""
    kind, layer, colours = scene.entities.rows[row, [c.KIND, c.LAYER, c.COLOURS]].tolist()
    if layer and (kind == c.MOVER or layer not in resting):
        return resting.pop(layer, None)
    xs, ys, own = scene.pixels(row)
    stamp = Stamp.of(xs, ys, own)
    if not layer:
        if (backdrop[ys, xs] != own).any():
            return None
        backdrop[ys, xs] = ground_around(
            scene.backdrop, stamp, colours, _floor_ahead(scene, row, moves)
        )
        return Mover(stamp, home=(stamp.x, stamp.y))
    whole = resting.pop(layer)
    us, vs, shades = whole.stamp.pixels()
    stays = ~np.isin(places(us, vs), places(xs, ys))
    if stays.any():
        resting[layer] = reshaped(whole, us[stays], vs[stays], shades[stays])
    return reshaped(whole, xs, ys, own)._replace(moved_at=0)


def move(scene: Scene, moves: Moves, clock: int, heading: Vector) -> Scene:
    """Displace entities, the largest first. What they uncover for the first time is guessed."""
    if not moves:
        return scene
    areas = scene.entities.rows[:, c.AREA]
    backdrop, resting = scene.backdrop.copy(), dict(enumerate(scene.movers, 1))
    fates: dict[Vector, list[Mover]] = {}
    for row in sorted(moves, key=lambda row: (-areas[row], row)):
        if areas[row] and (mover := _lift(scene, row, moves, backdrop, resting)):
            fates.setdefault(moves[row], []).append(mover)
    movers = list(resting.values())
    for (dx, dy), together in fates.items():
        steered = (np.sign(dx), np.sign(dy)) == heading
        # Of a pusher and its load, the one that has been steered before is drawn last, as pilot.
        for mover in sorted(_merge(together, (dx, dy)), key=lambda m: m.steered_at):
            sprite, x, y = mover.stamp
            steered_at = clock if steered else mover.steered_at
            stamp = Stamp(sprite, x + dx, y + dy)
            movers.append(Mover(stamp, (dx, dy), clock, steered_at, mover.home, mover.under))
    for mover in movers[:-MOST_MOVERS]:
        draw(backdrop, mover.stamp, mover.under)
    return Scene(backdrop, tuple(movers[-MOST_MOVERS:]))
