"""Repainting a scene: each changed pixel goes to the layer that owns it.

Seen and imagined transitions both go through `repaint`, so they give equal scenes.
"""

import numpy as np

from ..frames import COLOUR_COUNT, Frame, Ints, Mask, on_frame
from . import columns as c
from .layers import ground_around, reshaped
from .scene import Mover, Scene, draw
from .segmentation import label_mask
from .sprites import CLEAR, Stamp

LARGEST_PICKUP = 100


def _attached(mask: Mask, xs: Ints, ys: Ints) -> Mask:
    """The masked pixels that hang together with the given ones."""
    mask[ys, xs] = False
    if not mask.any():
        return mask
    joined = mask.copy()
    joined[ys, xs] = True
    labels, _ = label_mask(joined, True)
    return mask & np.isin(labels, labels[ys, xs])


def _repainted(mover: Mover, below: Frame, target: Frame, loose: Mask) -> Mover | None:
    """Give a mover the `loose` changed pixels that are its own, and strike them from `loose`."""
    all_xs, all_ys, colours = mover.stamp.pixels()
    xs, ys, index = on_frame(all_xs, all_ys, np.arange(len(colours)))
    hit = loose[ys, xs]
    shown, ground = target[ys[hit], xs[hit]], ground_around(target, mover.stamp)
    if hit.all() and (shown == ground).all():
        return None
    own = np.bincount(colours, minlength=COLOUR_COUNT) > 0
    gained = _attached(loose & own.take(target), xs, ys)
    bare = shown == below[ys[hit], xs[hit]]
    if bare.all() and not gained.any() and ground not in shown and not hit.all():
        loose[ys, xs] = False
        return mover._replace(under=mover.under | sum(1 << s for s in set(shown.tolist())))
    lost = bare | (shown == ground)
    colours[index[hit]] = np.where(lost, CLEAR, shown.astype(np.int8))
    loose[ys[hit][~lost], xs[hit][~lost]] = False
    loose &= ~gained
    kept, (vs, us) = colours != CLEAR, np.nonzero(gained)
    pixels = (all_xs[kept], us), (all_ys[kept], vs), (colours[kept], target[vs, us])
    return reshaped(mover, *map(np.concatenate, pixels)) if kept.any() or len(us) else None


def _covers(stamp: Stamp, mask: Mask) -> bool:
    xs, ys, _ = on_frame(*stamp.pixels())
    return bool(mask[ys, xs].any())


def _backdrop(scene: Scene, target: Frame, loose: Mask) -> Frame:
    """The repainted backdrop. A small thing that vanishes while partly covered goes as a whole."""
    backdrop, covered = np.where(loose, target, scene.backdrop), scene.board != scene.backdrop
    rows = scene.entities.rows
    for mover in scene.movers:
        (width, height, _), x, y = mover.stamp
        near = scene.meeting(x, y, width, height)
        near &= (rows[:, c.LAYER] == 0) & (rows[:, c.AREA] <= LARGEST_PICKUP)
        for row in np.flatnonzero(near).tolist():
            xs, ys, _ = scene.pixels(row)
            new = target[ys, xs][loose[ys, xs]]
            if len(new) and (loose | covered)[ys, xs].all() and new.min() == new.max():
                backdrop[ys, xs] = new[0]
    return backdrop


def repaint(scene: Scene, target: Frame) -> Scene:
    """The scene whose board is `target`."""
    loose = scene.board != target
    if not loose.any():
        return scene
    movers: list[Mover] = []
    for depth in reversed(range(len(scene.movers))):
        mover = scene.movers[depth]
        if _covers(mover.stamp, loose):
            below = scene.backdrop.copy()
            for lower in scene.movers[:depth]:
                draw(below, lower.stamp, lower.under)
            mover = _repainted(mover, below, target, loose)
        if mover:
            movers.insert(0, mover)
    result = Scene(_backdrop(scene, target, loose), tuple(movers))
    # A mover that still contradicts the picture was misread, and is forgotten.
    while (wrong := result.board != target).any():
        kept = tuple(mover for mover in result.movers if not _covers(mover.stamp, wrong))
        result = Scene(np.where(wrong, target, result.backdrop), kept)
    return result
