"""The fixed perception: a frame's entities, and what changed between two frames.

It defines the score, so it never changes. docs/scoring.md states its rules.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from . import blobs
from .actions import SIDE
from .blobs import Ints
from .steps import COLOURS, Frame

type Axis = Literal["move", "resize", "recolor", "gone", "spawn", "cell"]

AXES: tuple[Axis, ...] = ("move", "resize", "recolor", "gone", "spawn")
OVERLAP_WEIGHT = 60
DEAREST_MATCH = 60


@dataclass(frozen=True, slots=True, eq=False)
class Entities:
    """The n entities of a frame, as read-only columns. Every pair is (x, y)."""

    owners: NDArray[np.int16]
    """The entity at each pixel, or -1, as (64, 64)."""
    areas: Ints
    """The number of pixels in each entity, (n,)."""
    centroids: NDArray[np.float64]
    """The exact centroid of each entity, (n, 2)."""
    centres: Ints
    """The centroids, rounded half to even, (n, 2)."""
    corners: Ints
    """The top left corner of each bounding box, (n, 2)."""
    sizes: Ints
    """The width and height of each bounding box, (n, 2)."""
    histograms: Ints
    """How many pixels of each colour each entity has, (n, 16)."""

    def __len__(self) -> int:
        return len(self.areas)


class Change(NamedTuple):
    """What happened on one axis to one entity of the earlier frame.

    The value is (dx, dy) for a move, (dw, dh) for a resize, 16 differences for a recolor, empty
    for gone, and (dx, dy, width, height, *histogram) for a spawn. In a grid world the only axis is
    "cell": the entity is a cell's place, and the value is what it now holds.
    """

    entity: int
    axis: Axis
    value: tuple[int, ...]


def entities(frame: Frame) -> Entities:
    """The entities of a (64, 64) frame. Recent frames are answered from a cache."""
    return _entities(_pixels(frame))


def changes(before: Frame, after: Frame) -> frozenset[Change]:
    """Every change between two (64, 64) frames. Recent pairs are answered from a cache."""
    old, new = _pixels(before), _pixels(after)
    return frozenset() if old == new else _changes(old, new)


def _pixels(frame: Frame) -> bytes:
    return np.asarray(frame, dtype=np.uint8).reshape(SIDE, SIDE).tobytes()


@lru_cache(maxsize=1024)
def _entities(pixels: bytes) -> Entities:
    frame = np.frombuffer(pixels, np.uint8).reshape(SIDE, SIDE)
    owners, regions = blobs.segment(frame)
    owned = owners >= 0
    bins = np.bincount(owners[owned] * COLOURS + frame[owned], minlength=len(regions) * COLOURS)
    centroids = regions[:, [blobs.SUM_X, blobs.SUM_Y]] / regions[:, [blobs.AREA]]
    corners = regions[:, [blobs.LEFT, blobs.TOP]]
    columns = {
        "owners": owners.astype(np.int16),
        "areas": regions[:, blobs.AREA],
        "centroids": centroids,
        "centres": np.rint(centroids).astype(np.int64),
        "corners": corners,
        "sizes": regions[:, [blobs.RIGHT, blobs.BOTTOM]] - corners,
        "histograms": bins.reshape(-1, COLOURS),
    }
    for column in columns.values():
        column.flags.writeable = False
    return Entities(**columns)


@lru_cache(maxsize=256)
def _changes(before: bytes, after: bytes) -> frozenset[Change]:
    old, new = _entities(before), _entities(after)
    kept, became = _match(old, new)
    differences: dict[Axis, Ints] = {
        "move": np.rint(new.centroids[became] - old.centroids[kept]).astype(np.int64),
        "resize": new.sizes[became] - old.sizes[kept],
        "recolor": new.histograms[became] - old.histograms[kept],
    }
    found = [
        Change(int(kept[pair]), axis, tuple(values[pair].tolist()))
        for axis, values in differences.items()
        for pair in np.flatnonzero(values.any(axis=1))
    ]
    found += [Change(entity, "gone", ()) for entity in _unmatched(old, kept)]
    return frozenset(found + _spawns(old, new, _unmatched(new, became)))


def _match(old: Entities, new: Entities) -> tuple[Ints, Ints]:
    """The indices of the matched entities, in the old frame and in the new."""
    shared = (old.owners >= 0) & (new.owners >= 0)
    pairs = old.owners[shared].astype(np.int64) * len(new) + new.owners[shared]
    overlap = np.bincount(pairs, minlength=len(old) * len(new)).reshape(len(old), len(new))
    union = old.areas[:, None] + new.areas - overlap
    cost = (
        np.linalg.norm(old.centres[:, None] - new.centres, axis=2)
        + np.abs(old.areas[:, None] - new.areas) / 2
        - OVERLAP_WEIGHT * overlap / union
    )
    # Which frame gives the rows settles ties, and so is part of the definition.
    became, kept = linear_sum_assignment(cost.T)
    close = cost[kept, became] <= DEAREST_MATCH
    return kept[close], became[close]


def _unmatched(found: Entities, matched: Ints) -> list[int]:
    return sorted(set(range(len(found))).difference(matched.tolist()))


def _spawns(old: Entities, new: Entities, born: list[int]) -> list[Change]:
    """Find the changes of new entities.

    Each old entity takes at most one spawn, so any further new entities go uncounted.
    """
    taken = np.zeros(len(old), dtype=bool)
    spawns = []
    for entity in born[: len(old)]:
        offsets = new.centres[entity] - old.centres
        anchor = int(np.where(taken, np.inf, np.abs(offsets).sum(axis=1)).argmin())
        taken[anchor] = True
        value = np.concatenate([offsets[anchor], new.sizes[entity], new.histograms[entity]])
        spawns.append(Change(anchor, "spawn", tuple(value.tolist())))
    return spawns
