"""What moved between two views, grouped into rigid bodies."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from .view import AREA, BOTTOM, BOX, COLOUR, LEFT, LOOK, PLACE, RIGHT, TOP, Ints, View

MOST_CHANGED = 150
FEWEST_COLOURS = 3
"""With fewer, tiles that change places cannot be told from switches that cancel out."""
UNLIKE = 1e6
WIDEST_TURNER = 12
"""A wider body may span fixtures, so its details must move exactly as it does."""
RESIZED = 3
FEW_MOVES, MANY_MOVES = 12, 40


@dataclass(frozen=True)
class Body:
    """Blobs that moved together by (dx, dy), as their rows before and after. The largest leads."""

    before: tuple[int, ...]
    after: tuple[int, ...]
    dx: int
    dy: int


def find_bodies(before: View, after: View, clicked: bool = False) -> list[Body]:
    """The bodies that moved, largest first."""
    gone, came = _changed(before, after), _changed(after, before)
    if not (0 < len(gone) <= MOST_CHANGED and 0 < len(came) <= MOST_CHANGED):
        return []
    if clicked:
        gone = np.setdiff1d(gone, _switched(before, after))
        gone, came = _unresized(before, gone, after), _unresized(after, came, before)
    moves = _match(before.blobs, gone, after.blobs, came, clicked)
    if len(moves) <= (FEW_MOVES if clicked else MANY_MOVES):
        moves = _figures(moves, before, after)
    moves.sort(key=lambda move: -before.blobs[move.before[0], AREA])
    bodies: list[Body] = []
    while moves:
        body = _gather(moves, before, after)
        bodies.append(_with_riders(body, before, gone, after, came))
        moves = [move for move in moves if move.before[0] not in bodies[-1].before]
        if not clicked:
            # A fixture that the body has covered is easily mistaken for a like thing elsewhere.
            covered = within(before.blobs, box_of(after, body.after))
            moves = [
                m for m in moves if not covered[m.before[0]] or (m.dx, m.dy) == (body.dx, body.dy)
            ]
    return [body for body in bodies if clicked or not _is_flicker(body, bodies[0], before)]


def _is_flicker(body: Body, largest: Body, view: View) -> bool:
    """Whether a small thing seems to leap, as when one mark is covered and another is bared."""
    areas = view.blobs[[body.before[0], largest.before[0]], AREA]
    leap = abs(body.dx) + abs(body.dy) > 2 * (abs(largest.dx) + abs(largest.dy))
    return bool(leap and 2 * areas[0] < areas[1])


def recoloured(before: View, after: View) -> Ints:
    """The rows of the things whose place is taken by a like thing of another colour."""
    heirs = after.in_place_of(before.blobs)
    same = (heirs[:, [PLACE, AREA]] == before.blobs[:, [PLACE, AREA]]).all(axis=1)
    return np.flatnonzero(before.things & same & (heirs[:, COLOUR] != before.blobs[:, COLOUR]))


def box_of(view: View, rows: tuple[int, ...]) -> Ints:
    """(4,): the left, top, right and bottom of some blobs."""
    boxes = view.blobs[list(rows), BOX]
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def within(blobs: Ints, box: Ints) -> np.ndarray:
    """(n,): which blobs lie wholly in a box."""
    return ((blobs[:, LEFT : TOP + 1] >= box[:2]) & (blobs[:, RIGHT : BOTTOM + 1] <= box[2:])).all(
        1
    )


def _switched(before: View, after: View) -> Ints:
    """The rows of the tiles that went from one of two colours to the other, and have not moved."""
    rows = recoloured(before, after)
    tiles = before.blobs[rows]
    palettes = {area: set(tiles[tiles[:, AREA] == area, COLOUR]) for area in tiles[:, AREA]}
    unique = [
        all(np.sum(view.blobs[:, LOOK] == look) == 1 for view in (before, after))
        for look in tiles[:, LOOK]
    ]
    few = [len(palettes[area]) < FEWEST_COLOURS for area in tiles[:, AREA]]
    return rows[np.array(few, bool) & ~np.array(unique, bool)]


def _unresized(view: View, rows: Ints, other: View) -> Ints:
    """Those of the rows that do not swell or shrink on the spot, as a plank that sinks does."""
    blobs = view.blobs[rows]
    heirs = other.in_place_of(blobs)
    resized = abs(np.log(heirs[:, AREA] / blobs[:, AREA])) > np.log(RESIZED)
    return rows[~(resized & (heirs[:, COLOUR] == blobs[:, COLOUR]))]


def _changed(view: View, other: View) -> Ints:
    """The rows of the things in `view` that have a pixel of another colour in `other`."""
    touched = np.unique(view.labels[view.pixels != other.pixels])
    return touched[view.things[touched]].astype(np.int64)


def _match(olds: Ints, gone: Ints, news: Ints, came: Ints, clicked: bool) -> list[Body]:
    """Pair blobs of one look, or of nearly one size, by least total distance."""
    old, new = olds[gone, None], news[None, came]
    near, far = (new - old)[..., [LEFT, TOP]], (new - old)[..., [RIGHT, BOTTOM]]
    # A blob that is partly covered keeps one of its edges, and has not moved.
    shifts = np.where(near * far > 0, np.where(abs(near) > abs(far), near, far), 0)
    ratio = old[..., AREA] / new[..., AREA]
    alike = (old[..., COLOUR] == new[..., COLOUR]) & (ratio > 0.6) & (ratio < 1.67)
    turned = (abs(ratio - 1) < 0.15) & (not clicked)
    alike &= (abs(near - far).max(axis=-1) <= 2 - clicked) | ~shifts.any(axis=-1) | turned
    costs = np.where(
        alike, abs(shifts).sum(axis=-1) + 8 * (old[..., LOOK] != new[..., LOOK]), UNLIKE
    )
    return [
        Body((int(gone[i]),), (int(came[j]),), *shifts[i, j].tolist())
        for i, j in zip(*linear_sum_assignment(costs), strict=True)
        if alike[i, j] and shifts[i, j].any()
    ]


def _figures(moves: list[Body], before: View, after: View) -> list[Body]:
    """Drop the floor tile that seems to step back as a thing of a rarer colour steps onto it."""

    def uncovered(tile: Body, thing: Body) -> bool:
        old, new = before.blobs[tile.before[0]], after.blobs[thing.after[0]]
        opposed = tile.dx * thing.dx + tile.dy * thing.dy < 0
        return opposed and _gap(old[BOX], new[BOX]) < 0 and _commoner(before, old, new)

    return [tile for tile in moves if not any(uncovered(tile, thing) for thing in moves)]


def _commoner(view: View, blob: Ints, other: Ints) -> bool:
    return bool(view.areas[blob[COLOUR]] > 2 * view.areas[other[COLOUR]])


def _gather(moves: list[Body], before: View, after: View) -> Body:
    """The first move, joined by those that go the same way and touch it."""
    body = moves[0]
    box = box_of(before, body.before)
    for move in moves[1:]:
        same_way = (move.dx, move.dy) == (body.dx, body.dy)
        # What lies across a thing cuts it into pieces of one colour.
        cut = before.blobs[move.before[0], COLOUR] == before.blobs[body.before[0], COLOUR]
        if same_way and _gap(box, before.blobs[move.before[0], BOX]) <= cut:
            body = Body(body.before + move.before, body.after + move.after, body.dx, body.dy)
            box = box_of(before, body.before)
    return body


def _with_riders(body: Body, before: View, gone: Ints, after: View, came: Ints) -> Body:
    """Add the details drawn on a body, such as eyes, which may have turned as it moved."""
    old = gone[within(before.blobs[gone], box_of(before, body.before))].tolist()
    new = came[within(after.blobs[came], box_of(after, body.after))].tolist()
    if (np.diff(box_of(after, body.after).reshape(2, 2), axis=0) > WIDEST_TURNER).any():
        old = _carried(before, old, after, body.dx, body.dy)
        new = _carried(after, new, before, -body.dx, -body.dy)
    colours = set(before.blobs[old, COLOUR].tolist()) & set(after.blobs[new, COLOUR].tolist())
    old = [row for row in old if before.blobs[row, COLOUR] in colours and row not in body.before]
    new = [row for row in new if after.blobs[row, COLOUR] in colours and row not in body.after]
    return Body((*body.before, *old), (*body.after, *new), body.dx, body.dy)


def _carried(view: View, rows: list[int], other: View, dx: int, dy: int) -> list[int]:
    """Those of the blobs that show in the other view at an offset."""
    kept = np.roll(other.pixels, (-dy, -dx), (0, 1)) == view.pixels
    return [row for row in rows if kept[view.labels == row].mean() > 0.7]


def _gap(box: Ints, other: Ints) -> int:
    """The pixels between two boxes: 0 if they touch, and less if they overlap."""
    return max(box[0] - other[2], other[0] - box[2], box[1] - other[3], other[1] - box[3])
