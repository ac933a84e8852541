"""A click calls a thing to the point that is clicked, and others may follow part of the way."""

from math import hypot, inf

import numpy as np

from ....envs.arc3.actions import CLICK, FIRST_CLICK, SIDE, decode, encode
from ..motion import Body, box_of
from ..scenery import Scenery
from ..view import AREA, BOTTOM, GROUND_AREA, LEFT, RIGHT, TOP, View
from .guess import Experience, Guess
from .sprite import Sprite

AIM = 2.5
"""How near to the click a thing must land, in pixels."""
STRAIGHT = 0.9
RADII = (3, 7, 14, 28)
HEADINGS = [(np.cos(turn), np.sin(turn)) for turn in np.arange(8) * np.pi / 4]


class Summon:
    """Learns what is called, what follows, and from how far."""

    cost = 0.7

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._party: list[tuple[Sprite, float]] = []
        """The called sprite and then its followers, each with the share of the way that it goes."""
        self._farthest, self._too_far = 0.0, inf

    def begin_level(self) -> None:
        """What a click calls is the same on every level."""

    def clicks(self, view: View) -> list[int]:
        """Action indices around the thing that is called, as far out as it may answer."""
        if (centre := self._centre(view)) is None:
            return []
        reach = self._too_far if self._too_far == inf else (self._farthest + self._too_far) / 2
        radii = [radius for radius in (*RADII, self._farthest, reach) if radius <= min(reach, SIDE)]
        points = (
            (round(centre[0] + radius * dx), round(centre[1] + radius * dy))
            for radius in dict.fromkeys(map(int, radii))
            for dx, dy in HEADINGS
        )
        return [encode((CLICK, x, y)) for x, y in points if 0 <= x < SIDE and 0 <= y < SIDE]

    def learn(self, experience: Experience) -> None:
        if experience.action < FIRST_CLICK:
            return
        before, after, (_, x, y) = experience.before, experience.after, decode(experience.action)
        called = next((body for body in experience.bodies if _miss(after, body, x, y) < AIM), None)
        if called is None:
            way = None if experience.bodies else self._way(before, experience.action)
            if way and hypot(*way) > self._farthest:
                self._too_far = min(self._too_far, hypot(*way))
            return
        clicked = before.under(experience.action)
        if before.blobs[called.before[0], AREA] <= clicked[AREA] < GROUND_AREA:
            return  # A mark has jumped to the thing that was selected.
        length = hypot(called.dx, called.dy)
        shares = {
            body: (body.dx * called.dx + body.dy * called.dy) / length**2
            for body in (called, *experience.bodies)
        }
        if min(shares.values()) < -STRAIGHT:
            return  # Two things have swapped looks, as when one is selected.
        self._party = [
            (Sprite.of(body, before, after), share)
            for body, share in shares.items()
            if share * length > STRAIGHT * hypot(body.dx, body.dy)
        ]
        self._farthest = max(self._farthest, length)
        if self._too_far <= self._farthest:
            self._too_far = inf

    def guess(self, view: View, action: int) -> Guess | None:
        if (way := self._way(view, action)) is None:
            return None
        if hypot(*way) >= self._too_far:
            return Guess(view)
        pixels, taken = view.pixels.copy(), np.zeros(len(view.blobs), bool)
        found = [(sprite, share, *sprite.find(view, taken)) for sprite, share in self._party]
        found = [entry for entry in found if entry[2] >= 0]
        for sprite, _, _, x, y in found:
            sprite.erase(pixels, self._scenery.backdrop.uncovered(view), x, y)
        for sprite, share, _, x, y in found:
            sprite.draw(pixels, x + round(share * way[0]), y + round(share * way[1]))
        return Guess(View(pixels))

    def _centre(self, view: View) -> tuple[int, int] | None:
        for sprite, _ in self._party[:1]:
            row, x, y = sprite.find(view, np.zeros(len(view.blobs), bool))
            if row >= 0:
                lead = sprite.lead
                return x + (lead[RIGHT] - lead[LEFT]) // 2, y + (lead[BOTTOM] - lead[TOP]) // 2
        return None

    def _way(self, view: View, action: int) -> tuple[int, int] | None:
        """From the thing that is called to a click, unless that is on something that moves."""
        if action < FIRST_CLICK or (centre := self._centre(view)) is None:
            return None
        _, x, y = decode(action)
        if self._scenery.movers(view)[view.labels[y, x]]:
            return None
        return int(x - centre[0]), int(y - centre[1])


def _miss(after: View, body: Body, x: int, y: int) -> float:
    left, top, right, bottom = box_of(after, body.after).tolist()
    return hypot((left + right) // 2 - x, (top + bottom) // 2 - y)
