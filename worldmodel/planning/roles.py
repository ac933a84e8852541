"""What each kind of thing has been seen to do in a game."""

from collections import Counter, defaultdict

from ..boards.board import LOOK, Things, X, Y
from ..language.laws import Test
from ..language.words import Attribute
from ..modelling.steering import Steering
from .kinds import KindBits, is_layer

MEMORY = 20
"""A kind's rate of straying is a mean over about so many steps."""
FIRST_RESTLESS, RESTLESS, CALM = 0.12, 0.08, 0.02
"""The rate at which a game's first kind becomes restless, at which another does, and below which
one is so no longer."""
REPEATABLE, UNLIKE = 6, 3
"""Nothing is restless once so many more steps have come out as they did before, since then its
rounds can be learned. A step that has come out otherwise counts for so many against that."""
NEAR = 2
"""What changes within so many steps of the avatar may be its doing."""


class Roles:
    """A thing *strays* if it is not where the laws expect it, although the avatar is far away. A
    kind whose things often stray, even while the avatar stands still, is *restless*."""

    def __init__(self, kinds: KindBits) -> None:
        self._kinds, self._moved, self._sameness = kinds, set[Test](), 0
        self._leads, self._shows = Counter[Test](), Counter[Test]()
        self._rates, self._idle_keys = defaultdict[Test, float](float), set[int]()
        self.steered, self.restless = set[Test](), set[Test]()
        self.shrunk, self.paying = set[Test](), set[Test]()
        """The kinds that have grown fewer in a step, and in a step that has earned something."""
        self.regrown = set[Test]()
        """The kinds that have also grown more."""

    @property
    def moving(self) -> set[Test]:
        """The kinds that move, apart from the avatar's."""
        return (self._moved | self.restless) - self.steered

    def note_cast(self, things: Things, steering: Steering) -> None:
        """Note which things of a board move. A kind is steered if it is mostly the avatar's."""
        kinds, looks = self._kinds, {*things[:, LOOK].tolist()}
        pictures = kinds.catalogue.rows["attributes"][:, Attribute.KIND]
        present = {int(pictures[look]) for look in looks}
        lead = next((picture for picture in steering.avatars if picture in present), None)
        for look in looks:
            own = kinds.telling(look)
            if pictures[look] in steering.movers:
                self._moved.update(own)
            if pictures[look] in steering.avatars:
                self._shows.update(own)
            if pictures[look] == lead:
                self._leads.update(own)
        self.steered = {
            kind for kind, leads in self._leads.items() if 2 * leads > self._shows[kind]
        }

    def note_losses(self, before: Counter[Test], after: Counter[Test], has_paid: bool) -> None:
        """Note which kinds have grown fewer in a step, given their counts."""
        fewer = (before - after).keys()
        self.shrunk |= fewer
        self.regrown |= (after - before).keys()
        if has_paid:
            self.paying |= fewer

    def note_recurrence(self, is_alike: bool) -> None:
        """Note whether a step that has been taken before has had the same outcome."""
        self._sameness = min(self._sameness + (1 if is_alike else -UNLIKE), 2 * REPEATABLE)

    def note_strays(
        self,
        boards: tuple[Things, Things],
        avatar: tuple[int, int],
        step: int,
        idle_key: int | None,
    ) -> None:
        """Compare the things that were expected with those that came. `avatar` is its (x, y), and
        `idle_key` is the step's key if that has left it where it was."""
        expected, real = ({*map(tuple, things[:, [LOOK, X, Y]].tolist())} for things in boards)
        looks = {
            look
            for look, x, y in expected ^ real
            if abs(x - avatar[0]) + abs(y - avatar[1]) > NEAR * step
        }
        strays = {kind for look in looks for kind in self._kinds.telling(look)} - self.steered
        if strays and idle_key is not None:
            self._idle_keys.add(idle_key)
        least = RESTLESS if self.restless else FIRST_RESTLESS
        present = {look for look, _, _ in expected | real}
        for kind in {kind for look in present for kind in self._kinds.telling(look)}:
            rate = self._rates[kind] = (
                self._rates[kind] + ((kind in strays) - self._rates[kind]) / MEMORY
            )
            if rate < CALM or kind in self.steered or self._sameness >= REPEATABLE:
                self.restless.discard(kind)
            elif rate > least and len(self._idle_keys) > 1 and not is_layer(kind):
                self.restless.add(kind)
