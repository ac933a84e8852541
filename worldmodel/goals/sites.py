"""Sites: the places where the rarer things lie in a level's first frame."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import ndimage
from scipy.sparse.csgraph import connected_components

from ..grids import Frame, Ints, Mask
from ..worlds.entities import Entity
from ..worlds.state import State
from .settings import SETTINGS

X, Y, WIDTH, HEIGHT, COLOUR, AREA = range(6)
"""The columns of a table of sites."""

type Site = tuple[int, ...]
type Things = dict[int, list[Entity]]


def plain_things(first: State, mask: Mask, ground: set[int]) -> Things:
    """The blobs, movers and parts of one colour that lie within a mask, and are not ground."""
    found: Things = {}
    for thing in first.entities:
        plain = thing.colours.bit_count() == 1
        if plain and thing.colour not in ground and mask[box_of(thing)].any():
            found.setdefault(thing.colour, []).append(thing)
    return found


def find_sites(first: State, board: Frame, things: Things) -> Ints:
    """(n, 6): the sites, the rarest colours' first. A colour that lies on the backdrop in another
    shape than its movers' has its sites there alone."""
    backdrop, found = first.backdrop, list[list[Site]]()
    for own in things.values():
        moving = {thing.shape for thing in own if thing.kind != "blob"}
        marks = [thing for thing in own if thing.shape not in moving]
        images = ((t, backdrop if t.kind == "blob" else board) for t in marks or own)
        split = [[*_sites_in(*each, first)] for each in images]
        # Beside a blob that is too large to be a site, smaller ones are more of the same floor.
        sites = {site for part in split for site in part} if all(split) else set()
        sites = sites if first.level.is_coarse else _undotted(sites)
        found += [sorted(sites)] * (0 < len(sites) <= SETTINGS.most_sites)
    found.sort(key=lambda sites: (len(sites), sites[0][COLOUR]))
    return np.array([site for sites in found for site in sites], np.int64).reshape(-1, 6)


def find_frames(first: State, things: Things, sites: Ints) -> dict[int, Ints]:
    """The hollow sites of each colour that also has smaller things."""
    if first.level.catalogue.is_layered:
        return {}
    backdrop = first.backdrop
    centres = sites[:, [Y, X]] + sites[:, [HEIGHT, WIDTH]] // 2
    hollow, found = backdrop[*centres.T] != sites[:, COLOUR], {}
    for colour, own in sorted(things.items()):
        roomy = sites[:, WIDTH] * sites[:, HEIGHT] > min(t.width * t.height for t in own)
        if (frames := hollow & roomy & (sites[:, COLOUR] == colour)).any():
            found[colour] = sites[frames]
    return found


def find_pairs(things: Things) -> list[int]:
    """The colours of just two plain rectangles, of which neither is a square."""
    return [
        colour
        for colour, own in sorted(things.items())
        if len(own) == 2 and all(t.width != t.height and t.area == t.width * t.height for t in own)
    ]


def box_of(thing: Sequence[Any]) -> tuple[slice, slice]:
    """The part of the frame that a thing covers, given its x, y, width and height."""
    x, y, width, height = thing[:4]
    return slice(max(y, 0), max(y + height, 0)), slice(max(x, 0), max(x + width, 0))


def _sites_in(thing: Entity, image: Frame, first: State) -> Iterator[Site]:
    """A thing is one site, unless it is made of whole cells, or of frames that touch."""
    (pitch, left, top), own = first.level.lattice, image[box_of(thing)] == thing.colour
    x, y, width, height, area, colour = thing[:6]
    whole = not any(n % pitch for n in (x - left, y - top, width, height, area))
    x, y = max(x, 0), max(y, 0)
    if first.level.catalogue.is_layered:
        yield x, y, width, height, colour, area
    elif whole and first.level.is_coarse:
        for v, u in np.argwhere(own[::pitch, ::pitch]).tolist():
            yield x + u * pitch, y + v * pitch, pitch, pitch, colour, pitch**2
    elif len(holes := _holes(own)) > 1:
        for rows, columns in holes:
            frame = own[rows.start - 1 : rows.stop + 1, columns.start - 1 : columns.stop + 1]
            corner = x + columns.start - 1, y + rows.start - 1
            yield *corner, *frame.shape[::-1], colour, int(frame.sum())
    elif width * height <= SETTINGS.largest_site * image.size:
        yield x, y, *own.shape[::-1], colour, area


def _holes(own: Mask) -> list[tuple[slice, slice]]:
    """The boxes that a thing encloses, if they are all of one size."""
    if own.all() or min(own.shape) < SETTINGS.smallest_hole + 2:
        return []
    labels = np.zeros(own.shape, np.int32)
    ndimage.label(np.asarray(ndimage.binary_fill_holes(own)) & ~own, output=labels)
    boxes = [
        box for box in ndimage.find_objects(labels) if min(own[box].shape) >= SETTINGS.smallest_hole
    ]
    return boxes if len({own[box].shape for box in boxes}) == 1 else []


def _undotted(sites: set[Site]) -> set[Site]:
    """The sites of one colour, with each ring of four or more dots as one frame."""
    dots = sorted(site for site in sites if max(site[WIDTH], site[HEIGHT]) <= SETTINGS.widest_dot)
    if not 4 <= len(dots) <= 4 * SETTINGS.most_sites:
        return sites
    for gap in range(2, SETTINGS.widest_gap + 1):
        boxes = np.array([dot for dot in dots if dot in sites]).reshape(-1, 6)
        # Doubled, so that centres are whole numbers.
        centres = 2 * boxes[:, :2] + boxes[:, 2:4]
        alike = np.abs(boxes[:, None, AREA] - boxes[:, AREA]) <= 1
        near = np.abs(centres[:, None] - centres).max(axis=2, initial=0) <= 2 * gap
        count, labels = connected_components(near & alike)
        for ring in (labels == label for label in range(count) if np.sum(labels == label) >= 4):
            start, end = (
                boxes[ring, :2].min(axis=0),
                (boxes[ring, :2] + boxes[ring, 2:4]).max(axis=0),
            )
            spokes = {*map(tuple, (centres[ring] - start - end).tolist())}
            round_ = (0, 0) not in spokes and all((-y, x) in spokes for x, y in spokes)
            if round_ and (end - start).max() <= SETTINGS.widest_dotted:
                frame = (
                    *start.tolist(),
                    *(end - start).tolist(),
                    dots[0][COLOUR],
                    int(boxes[ring, AREA].sum()),
                )
                sites = sites - {*map(tuple, boxes[ring].tolist())} | {frame}
    return sites
