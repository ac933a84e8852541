"""Looks for the things that a parse has not found: behind the backdrop, in another look, or behind
other things."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..boards.catalogue import CLEAR, LARGEST_THING
from ..boards.cutting import regions
from ..grids import Ints, Mask
from ..language.words import NO_WAY, WAYS
from .matching import FREE
from .parsing import PLENTIFUL, Parse, Placed, is_ground

LEAST_GLIMPSED = 0.2
"""The share of a missing sprite that must show, if the backdrop shows in the rest of it."""
MOST_SOUGHT = 12
LEAST_GROUND = 0.02
"""Where a sprite of several colours gives way to one that has this share of the backdrop, it has
bared the ground, and has not changed its look."""


def _cut_out(parse: Parse, mask: Mask) -> list[tuple[Ints, int, int]]:
    """The values, top and left of each joined part of a mask."""
    owners, found = regions(np.where(mask, 0, -1).astype(np.int32))
    boxes = (np.s_[top:bottom, left:right] for top, left, bottom, right, *_ in found.tolist())
    return [
        (np.where(owners[box] == part, parse.picture[box], CLEAR), box[0].start, box[1].start)
        for part, box in enumerate(boxes)
    ]


class Seeker:
    """Accounts for the things of the last board. The step's key has pointed some `way`, or none."""

    def __init__(self, parse: Parse, stride: int, way: int, is_guessed: Mask) -> None:
        self._parse, self._stride, self._way, self._is_guessed = parse, stride, way, is_guessed

    def seek(self, before: Sequence[Placed], expected: Sequence[Placed]) -> None:
        """Look for each thing that has become rarer, unless another has turned up near it."""
        parse, kind = self._parse, self._parse.catalogue.kind
        was, now = (
            Counter(kind(thing[0]) for thing in things) for things in (before, parse.things)
        )
        lacking, spare, found = was - now, now - was, {*parse.things}
        strangers = [
            thing for thing in parse.things if kind(thing[0]) in spare and thing not in before
        ]
        missing = [thing for thing in before if thing not in found and lacking[kind(thing[0])]]
        come = [thing for thing in parse.things if thing not in before]
        for thing in self._without_successors(missing[:MOST_SOUGHT], come):
            if lacking[kind(thing[0])]:
                stranger = next((other for other in strangers if self._is_near(thing, other)), None)
                if stranger:
                    strangers.remove(stranger)
                is_found = stranger or self._in_part(thing) or self._in_another_look(thing)
                is_found = is_found or self._behind_its_like(thing, come)
                lacking[kind(thing[0])] -= bool(
                    is_found or self._behind(thing, expected, was[kind(thing[0])] == 1)
                )

    def _neighbours(self, thing: Placed, others: Sequence[Placed]) -> list[bool]:
        """Whether each of some others is of a thing's kind, and lies one step from it."""
        kind, places = self._parse.catalogue.kind, [n[1:] for n in self._steps_from(thing)[2:]]
        return [other[1:] in places and kind(other[0]) == kind(thing[0]) for other in others]

    def _without_successors(self, gone: list[Placed], come: list[Placed]) -> list[Placed]:
        """The things that have gone, with those last that have come again a step away."""
        if len(gone) < 2 or not come:
            return gone
        is_alike = np.equal.outer([thing[0] for thing in gone], [thing[0] for thing in come])
        fits = np.array([self._neighbours(thing, come) for thing in gone]) * (2 + is_alike)
        pairs = zip(*linear_sum_assignment(fits, maximize=True), strict=True)
        succeeded = {gone[old] for old, new in pairs if fits[old, new]}
        return sorted(gone, key=succeeded.__contains__)

    def _behind_its_like(self, thing: Placed, come: list[Placed]) -> bool:
        """Take a thing that has gone a step, to where another of its kind has come."""
        places = [*compress(come, self._neighbours(thing, come))]
        if is_found := len(places) == 1 and not self._parse.is_cell(thing[0]):
            self._parse.take((thing[0], *places[0][1:]))
        return is_found

    def _is_near(self, one: Placed, other: Placed) -> bool:
        sizes = *self._parse.size(one[0]), *self._parse.size(other[0])
        is_as_large = max(sizes[:2]) < 2 * max(sizes[2:]) < 4 * max(sizes[:2])
        return is_as_large and abs(one[1] - other[1]) + abs(one[2] - other[2]) <= max(
            self._stride, *sizes
        )

    def _is_off_step(self, thing: Placed, y: int, x: int) -> bool:
        return bool((y - thing[1]) % (self._stride or 1) or (x - thing[2]) % (self._stride or 1))

    def _in_part(self, thing: Placed) -> bool:
        """Take a thing whose other pixels show the backdrop, which then lies in front of it."""
        parse = self._parse
        found = parse.found(thing[:1], LEAST_GLIMPSED, 1 - LEAST_GLIMPSED)
        if not found:
            return False
        look, y, x, gain, wrong = min(
            found, key=lambda r: (-r[3], self._is_off_step(thing, *r[1:3]), r[4])
        )
        box, image = parse.window((look, y, x))
        is_wrong = (image != CLEAR) & (image != parse.picture[box]) & (parse.owners[box] == FREE)
        is_hidden = not (is_wrong & parse.is_wanted[box]).any()
        if wrong and not parse.is_cell(look):
            is_hidden &= not is_ground(parse.picture[box][is_wrong], parse.backdrop)
        if is_hidden and (gain > wrong or not self._is_off_step(thing, y, x)):
            parse.fronts[box] |= is_wrong
            parse.take((look, y, x))
            return True
        return gain >= wrong and self._take_figure((look, y, x))

    def _steps_from(self, thing: Placed) -> list[Placed]:
        """A thing one step the arrow's way, then in its place, and then one step each way."""
        (look, y, x), stride = thing, self._stride
        height, width = (stride, stride) if stride else self._parse.size(look)
        steps = [(look, y + dy * height, x + dx * width) for dy, dx in WAYS]
        return [thing if self._way == NO_WAY else steps[self._way], thing, *steps]

    def _in_another_look(self, thing: Placed) -> bool:
        """A figure that appears where a sprite has vanished is that sprite."""
        windows = {near: self._parse.window(near) for near in self._steps_from(thing)}
        is_wanted = self._parse.is_wanted & ~self._is_guessed
        shown = {
            near: (is_wanted[box] & (image != CLEAR)).sum()
            for near, (box, image) in windows.items()
        }
        return self._take_figure(max(shown, key=shown.__getitem__))

    def _take_figure(self, thing: Placed) -> bool:
        """Take what shows where a thing might be, if that has its shape, or about its size."""
        parse, (look, y, x) = self._parse, thing
        (box, image), area = parse.window(thing), parse.catalogue.rows["area"][look]
        is_motley = len(parse.catalogue.looks[look].picture.colours) > 1
        plenty = LEAST_GROUND if is_motley else PLENTIFUL
        is_own = np.zeros_like(parse.is_wanted)
        is_own[box] = (image != CLEAR) & (parse.is_wanted[box] | (image == parse.picture[box]))
        if is_own.sum() == area and parse.is_wanted[box].any():
            return parse.take_novelty(np.where(is_own, parse.picture, CLEAR)[box], y, x, plenty)
        if parse.is_cell(look):
            return False
        height, width = parse.size(look)
        for values, top, left in _cut_out(parse, parse.is_wanted & (is_own | ~self._is_guessed)):
            gap = max(
                top - y - height,
                y - top - len(values),
                left - x - width,
                x - left - values.shape[1],
            )
            if gap <= self._stride and area / 3 <= (values != CLEAR).sum() <= min(
                3 * area, LARGEST_THING
            ):
                return parse.take_novelty(values, top, left, plenty)
        return False

    def _behind(self, thing: Placed, expected: Sequence[Placed], is_unique: bool) -> bool:
        """Take a thing that other things hide or, if it has no like, that the backdrop does."""
        parse = self._parse
        hints = [other for other in expected if other[0] == thing[0]]
        onward = self._steps_from(thing)[0]
        is_pushed = (
            self._is_covered(thing)
            and not self._is_covered(onward)
            and not (is_unique and thing in hints)
        )
        if is_pushed and self._take_behind_backdrop(thing, onward):
            return True
        for near in [*hints, onward, thing]:
            is_likely = self._is_covered(near) or near in hints
            if is_likely and near not in parse.things and not parse.fit(near)[1]:
                parse.take(near)
                return True
        return is_unique and any(self._take_behind_backdrop(thing, n) for n in (*hints, onward))

    def _is_covered(self, thing: Placed) -> bool:
        return bool((self._parse.owners[self._parse.window(thing)[0]] != FREE).any())

    def _take_behind_backdrop(self, thing: Placed, near: Placed) -> bool:
        """Take a thing of one cell in a new place, if a cell that is not ground may hide it."""
        parse, (box, image) = self._parse, self._parse.window(near)
        is_plain = image.shape == parse.size(near[0]) and not parse.is_wanted[box].any()
        if not (parse.is_cell(thing[0]) and is_plain and near != thing):
            return False
        if is_ground(parse.picture[box], parse.backdrop):
            return False
        parse.fronts[box] = True
        parse.take(near)
        return True
