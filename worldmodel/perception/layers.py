"""How a scene's layers change: entities move, then pixels are repainted.

Seen and imagined transitions both go through these two functions, so they give equal scenes.
"""

from collections.abc import Mapping

import numpy as np
from numba import njit

from ..frames import COLOUR_COUNT, SIDE, Frame, Ints, Mask
from . import columns as c
from .scene import Mover, Scene, draw
from .segmentation import label
from .sprites import CLEAR, Stamp

MOST_MOVERS = 16
"""Beyond this, those that moved longest ago sink back into the backdrop."""

type Vector = tuple[int, int]
type Moves = Mapping[int, Vector]
"""The displacement of each row that moves."""


@njit(cache=True)
def ground_colour(image: Frame, x: int, y: int, width: int, height: int, own: int) -> int:
    """The commonest colour just outside a box, preferring those not in the mask `own`."""
    votes = np.zeros(COLOUR_COUNT, np.int32)
    for v in range(max(y - 1, 0), min(y + height + 1, SIDE)):
        for u in range(max(x - 1, 0), min(x + width + 1, SIDE)):
            if not (x <= u < x + width and y <= v < y + height):
                votes[image[v, u]] += 2 if own >> image[v, u] & 1 else 3
    best = 0
    for colour in range(COLOUR_COUNT):
        if votes[colour] > votes[best]:
            best = colour
    return best


def _ground(image: Frame, stamp: Stamp, own: int = 0) -> int:
    return ground_colour(image, stamp.x, stamp.y, stamp.sprite.width, stamp.sprite.height, own)


def _gap(a: Stamp, b: Stamp) -> int:
    """Pixels between two boxes: 0 where they touch, negative where they overlap."""
    across = max(a.x - b.x - b.sprite.width, b.x - a.x - a.sprite.width)
    return max(across, a.y - b.y - b.sprite.height, b.y - a.y - a.sprite.height)


def _reshaped(mover: Mover, xs: Ints, ys: Ints, colours: Ints) -> Mover:
    stamp = Stamp.of(xs, ys, colours)
    home = mover.home[0] + stamp.x - mover.stamp.x, mover.home[1] + stamp.y - mover.stamp.y
    return mover._replace(stamp=stamp, home=home)


def _share_a_fate(a: Mover, b: Mover) -> bool:
    """Two first moves side by side make one thing; a push does not, but riding inside does."""
    return _gap(a.stamp, b.stamp) <= (-1 if a.moved_at or b.moved_at else 0)


def _merge(movers: list[Mover]) -> list[Mover]:
    merged: list[Mover] = []
    for mover in movers:
        while other := next((m for m in merged if _share_a_fate(m, mover)), None):
            merged.remove(other)
            pixels = zip(other.stamp.pixels(), mover.stamp.pixels(), strict=True)
            elder = max(other, mover, key=lambda m: m.moved_at)
            mover = _reshaped(elder, *map(np.concatenate, pixels))
        merged.append(mover)
    return merged


def _lift(scene: Scene, row: int, backdrop: Frame, resting: dict[int, Mover]) -> Mover | None:
    """Take an entity out of `backdrop` or `resting`. None if it has left with a larger one."""
    kind, layer, colours = scene.entities.rows[row, [c.KIND, c.LAYER, c.COLOURS]].tolist()
    if layer and (kind == c.MOVER or layer not in resting):
        return resting.pop(layer, None)
    xs, ys, own = scene.pixels(row)
    stamp = Stamp.of(xs, ys, own)
    if not layer:
        if (backdrop[ys, xs] != own).any():
            return None
        backdrop[ys, xs] = _ground(scene.backdrop, stamp, colours)
        return Mover(stamp, home=(stamp.x, stamp.y))
    whole = resting.pop(layer)
    us, vs, shades = whole.stamp.pixels()
    stays = ~np.isin(vs * 1024 + us, ys * 1024 + xs)
    if stays.any():
        resting[layer] = _reshaped(whole, us[stays], vs[stays], shades[stays])
    return _reshaped(whole, xs, ys, own)


def move(scene: Scene, moves: Moves, clock: int, heading: Vector) -> Scene:
    """Displace entities, the largest first. What they uncover for the first time is guessed."""
    if not moves:
        return scene
    areas = scene.entities.rows[:, c.AREA]
    backdrop, resting = scene.backdrop.copy(), dict(enumerate(scene.movers, 1))
    fates: dict[Vector, list[Mover]] = {}
    for row in sorted(moves, key=lambda row: (-areas[row], row)):
        if areas[row] and (mover := _lift(scene, row, backdrop, resting)):
            fates.setdefault(moves[row], []).append(mover)
    movers = list(resting.values())
    for (dx, dy), together in fates.items():
        steered = (np.sign(dx), np.sign(dy)) == heading
        # Of a pusher and its load, the one that has been steered before is drawn last, as pilot.
        for mover in sorted(_merge(together), key=lambda m: m.steered_at):
            sprite, x, y = mover.stamp
            steered_at = clock if steered else mover.steered_at
            stamp = Stamp(sprite, x + dx, y + dy)
            movers.append(Mover(stamp, (dx, dy), clock, steered_at, mover.home, mover.under))
    for mover in movers[:-MOST_MOVERS]:
        draw(backdrop, mover.stamp, mover.under)
    return Scene(backdrop, tuple(movers[-MOST_MOVERS:]))


def _on_frame(xs: Ints, ys: Ints) -> Mask:
    return (xs >= 0) & (xs < SIDE) & (ys >= 0) & (ys < SIDE)


def _grown(pixels: tuple[Ints, Ints, Ints], target: Frame, loose: Mask) -> Mask:
    """The loose pixels, in a mover's own colours, that hang together with it."""
    xs, ys, colours = pixels
    own = np.zeros(COLOUR_COUNT, bool)
    own[colours] = True
    gained = loose & own.take(target)
    gained[ys, xs] = False
    if not gained.any():
        return gained
    keys = gained.view(np.int8) - np.int8(1)
    keys[ys, xs] = 0
    labels, _ = label(keys, True)
    return gained & np.isin(labels, labels[ys, xs])


def _repaint_mover(mover: Mover, below: Frame, target: Frame, loose: Mask) -> Mover | None:
    """Give a mover the `loose` changed pixels that are its own, and strike them from `loose`."""
    xs, ys, colours = mover.stamp.pixels()
    inside = np.flatnonzero(_on_frame(xs, ys))
    hit = inside[loose[ys[inside], xs[inside]]]
    if not len(hit):
        return mover
    shown, beneath = target[ys[hit], xs[hit]], below[ys[hit], xs[hit]]
    ground = _ground(target, mover.stamp)
    if len(hit) == len(inside) and (shown == ground).all():
        return None
    gained = _grown((xs[inside], ys[inside], colours[inside]), target, loose)
    bare = shown == beneath
    if bare.all() and not gained.any() and ground not in shown and len(hit) < len(inside):
        loose[ys[hit], xs[hit]] = False
        return mover._replace(under=mover.under | sum(1 << s for s in set(shown.tolist())))
    lost = bare | (shown == ground)
    colours[hit] = np.where(lost, CLEAR, shown.astype(np.int8))
    loose[ys[hit[~lost]], xs[hit[~lost]]] = False
    loose &= ~gained
    kept, (vs, us) = colours != CLEAR, np.nonzero(gained)
    if not kept.any() and not len(us):
        return None
    pixels = (xs[kept], us), (ys[kept], vs), (colours[kept], target[vs, us])
    return _reshaped(mover, *map(np.concatenate, pixels))


def _covers(mover: Mover, mask: Mask) -> bool:
    xs, ys, _ = mover.stamp.pixels()
    inside = _on_frame(xs, ys)
    return bool(mask[ys[inside], xs[inside]].any())


def repaint(scene: Scene, target: Frame) -> Scene:
    """The scene whose board is `target`, with each changed pixel given to the layer that owns it."""
    loose = scene.board != target
    if not loose.any():
        return scene
    movers: list[Mover] = []
    for depth in reversed(range(len(scene.movers))):
        mover = scene.movers[depth]
        if _covers(mover, loose):
            below = Scene(scene.backdrop, scene.movers[:depth]).board
            mover = _repaint_mover(mover, below, target, loose)
        if mover:
            movers.insert(0, mover)
    result = Scene(np.where(loose, target, scene.backdrop), tuple(movers))
    # A mover that still contradicts the picture was misread, and is forgotten.
    while (wrong := result.board != target).any():
        kept = tuple(mover for mover in result.movers if not _covers(mover, wrong))
        result = Scene(np.where(wrong, target, result.backdrop), kept)
    return result
