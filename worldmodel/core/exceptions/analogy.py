"""Predicts a step by analogy with an exception, where the laws have lately been wrong."""

import copy
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ...grids import CLICK, Action, Ints
from ..language.pictures import SYMMETRIES, turned
from ..language.words import NO_WAY
from ..state import State
from .lapses import margin_of
from .placing import FIT, MARKS, Shelf, Sight, carry_out, place
from .precedents import Click, Precedent

MOST_PRECEDENTS, MOST_ALIKE = 600, 4
"""The oldest give way past so many in all, and past so many that make the same change."""
MOST_TRIED = 8
MOST_PLACES = 1500, 200
"""A piece is sought by a colour that has at most so many pixels: as it was, and turned."""
TRUSTED = 0.9
"""While the laws' record for an action is above this, no analogy is looked for."""
LAW_MEMORY, SORT_MEMORY = 0.6, 0.9
"""How much of a record is left after one more step: the laws', and that of a sort of analogy."""
ODDS = {
    "unlike": -3.4,
    "unlike_rim": -4.5,
    "is_apart": -0.7,
    "missing": -6.9,
    "is_turned": -1.3,
    "is_reversed": -0.7,
    "same_level": 1.4,
    "remote": -0.7,
    "is_click": 4.3,
    "astray": -1.3,
    "keeps_to_click": -4.1,
    "same_button": -0.8,
    "hits": 0.95,
    "misses": -0.8,
    "agrees": 2.65,
}
LAW_ODDS = -3.1, 5.8
"""The log odds that an analogy is right are the sum of its features times `ODDS`. Those of the
laws are the first of these, plus the second times their record. All were fitted by maximum
likelihood on the design games."""


class Analogy(NamedTuple):
    """What the precedents say of one step."""

    cause: Hashable
    law_mark: float
    """The mark of the change that the laws expect."""
    marks: dict[int, float]
    """For each sort of analogy, the mark of the change that its best one expects."""
    board: Ints | None = None
    """The board to expect, unless the laws are likelier to be right."""


def _marks(shape: tuple[int, ...]) -> Ints:
    """The rim does not count, since a display that nothing predicts may tick there."""
    marks, margin = np.zeros(shape, np.int64), margin_of(shape)
    inner = np.s_[margin : shape[0] - margin, margin : shape[1] - margin]
    marks[inner] = MARKS[inner]
    return marks


def _mark(state: State, board: Ints) -> float:
    if board is state.board or np.array_equal(board, state.board):
        return 0.0
    old, new = map(state.level.catalogue.values, (state.board, board))
    return float((_marks(old.shape) * (new - old)).sum())


def _turned_click(click: Click, symmetry: int, shape: tuple[int, ...]) -> Click:
    if click.y < 0:
        return click
    (y, x, top, left, height, width), (rows, columns) = click, shape
    if symmetry >= 4:
        x, left = columns - 1 - x, columns - left - width
    for _ in range(symmetry % 4):
        y, x, top, left = columns - 1 - x, y, columns - left - width, top
        height, width, rows, columns = width, height, columns, rows
    return Click(y, x, top, left, height, width)


class Analogist:
    """Holds the precedents, and the records by which it chooses between them and the laws."""

    def __init__(self) -> None:
        self._precedents: list[Precedent] = []
        self._sources: list[Hashable] = []
        self._shelved: tuple[Shelf, Ints] | None = None
        self._laws: dict[Hashable, float] = {None: 1.0}
        """How often the laws have lately been right: for each cause and, under None, in all."""
        self._sorts: dict[int, tuple[float, float]] = {}
        """How often each sort of analogy has lately been right, and wrong."""

    def copy(self) -> "Analogist":
        twin = copy.copy(self)
        twin._laws, twin._sorts = dict(self._laws), dict(self._sorts)
        return twin

    def add(self, precedent: Precedent, source: Hashable) -> None:
        """Keep a precedent. The `source` names its exception."""
        alike = [n for n, old in enumerate(self._precedents) if old.likeness == precedent.likeness]
        dropped = alike[: 1 - MOST_ALIKE] or [0] * (len(self._precedents) == MOST_PRECEDENTS)
        kept = [n for n in range(len(self._precedents)) if n not in dropped]
        self._precedents = [*(self._precedents[n] for n in kept), precedent]
        self._sources, self._shelved = [*(self._sources[n] for n in kept), source], None

    def consult(
        self,
        state: State,
        action: Action,
        arrows: dict[int, int],
        by_law: Ints,
        stands: Callable[[Hashable], bool] | None,
    ) -> Analogy:
        """Weigh the precedents against the board that is expected `by_law`. One counts only while
        its exception `stands`, and with None the laws are not to be overruled."""
        law_mark, clicked = _mark(state, by_law), None
        if action.key == CLICK:
            clicked = state.board[action.y, action.x].tobytes()
        cause = action.key, clicked, law_mark == 0
        record = self._laws.get(cause, self._laws[None])
        if record > TRUSTED or not self._precedents:
            return Analogy(cause, law_mark, {})
        values = state.level.catalogue.values(state.board)
        click = Click.of(values, action)
        fits, symmetries = self._fits(state, values, action.key, click, arrows)
        sorts, features = self._describe(fits, symmetries, click, state.moment.level)
        sorts = 64 * (-2 if action.key in arrows else action.key) + sorts
        records = np.array([self._sorts.get(sort, (0, 0)) for sort in sorts.tolist()])
        features["hits"], features["misses"] = np.log2(1 + records.reshape(-1, 2).T)
        features["agrees"] = fits["mark"] == law_mark
        odds = sum(
            (ODDS[name] * feature for name, feature in features.items()), np.zeros(len(fits))
        )
        order = np.argsort(-odds[::-1], kind="stable")
        order = len(order) - 1 - order  # Of equals, the latest comes first.
        marks = dict(
            zip(sorts[order[::-1]].tolist(), fits["mark"][order[::-1]].tolist(), strict=True)
        )

        for best in order[:MOST_TRIED].tolist():
            is_worse = odds[best] <= LAW_ODDS[0] + LAW_ODDS[1] * record
            if is_worse or features["agrees"][best] or stands is None:
                break
            if stands(self._sources[number := int(fits["precedent"][best])]):
                values = np.where(
                    _marks(values.shape), values, state.level.catalogue.values(by_law)
                )
                shown = turned(values, symmetries[best])
                carry_out(self._precedents[number], fits["shifts"][best], shown)
                return Analogy(cause, law_mark, marks, state.level.catalogue.grid(values))
        return Analogy(cause, law_mark, marks)

    def _shelf(self) -> tuple[Shelf, Ints]:
        """The precedents as arrays, and their rows (key, is_reversed, level)."""
        if self._shelved is None:
            told = np.array([(p.key, p.is_reversed, p.level) for p in self._precedents])
            self._shelved = Shelf.of(self._precedents), told
        return self._shelved

    def _fits(
        self, state: State, values: Ints, key: int, click: Click, arrows: dict[int, int]
    ) -> tuple[NDArray[np.void], Ints]:
        """How the precedents of an action fit the board under each symmetry, and that symmetry."""
        (shelf, told), keys = self._shelf(), {way: key for key, way in arrows.items()}
        remoteness = np.zeros(values.shape, np.int32)
        if state.past:
            is_still = np.atleast_3d(state.past[-1][0] == state.board).all(axis=2)
            remoteness[:] = ndimage.distance_transform_cdt(is_still)
        planes, found = (values, _marks(values.shape), remoteness), []
        for symmetry in SYMMETRIES:
            own, opposite = key, CLICK if key == CLICK else None
            if (way := arrows.get(key, NO_WAY)) != NO_WAY:
                way = (symmetry + (-way if symmetry >= 4 else way)) % 4
                own, opposite = keys.get(way), keys.get(way ^ 2)
            wanted = np.flatnonzero(np.where(told[:, 1], told[:, 0] == opposite, told[:, 0] == own))
            fits = np.zeros(len(wanted), FIT)
            if len(wanted):
                shown = (turned(plane, symmetry).copy() for plane in planes)
                sight = Sight(*shown, _turned_click(click, symmetry, values.shape))
                fits = fits[: place(shelf, wanted, sight, MOST_PLACES[symmetry > 0], fits)]
            found.append(fits)
        return np.concatenate(found), np.repeat(SYMMETRIES, [*map(len, found)])

    def _describe(
        self, fits: NDArray[np.void], symmetries: Ints, click: Click, level: int
    ) -> tuple[Ints, dict[str, np.ndarray]]:
        """The sort of each analogy, from 0 to 63, and the features that need no record."""
        (shelf, told), numbers = self._shelf(), fits["precedent"].astype(int)
        is_click, is_turned = np.full(len(fits), click.y >= 0), symmetries > 0
        same_level, is_reversed = told[numbers, 2] == level, told[numbers, 1] > 0
        same_button = (shelf.clicks[numbers, 2:] == click[2:]).all(axis=1) & (click.height > 0)
        same_button &= same_level & ~is_turned
        is_astray = is_click & (fits["astray"] > 0)
        features = {name: fits[name] for name in ("unlike", "unlike_rim", "is_apart", "missing")}
        features |= {
            "is_turned": is_turned,
            "is_reversed": is_reversed,
            "same_level": same_level,
            "remote": np.log2(1 + fits["remote"]),
            "is_click": is_click,
            "astray": is_click * np.log2(1 + fits["astray"]),
            "keeps_to_click": is_click & ~is_astray,
            "same_button": same_button,
        }
        traits = is_turned, is_reversed, same_button, is_astray & ~same_button, fits["is_apart"] > 0
        sorts = np.dot(1 << np.arange(6), [*traits, fits["unlike_rim"] > 0.05]).astype(int)
        return sorts, features

    def learn(self, analogy: Analogy, state: State, board: Ints) -> None:
        """Note who was right about a step from a state, which has led to a board."""
        mark = _mark(state, board)
        overall = self._laws[None]
        for cause in (analogy.cause, None):
            old = self._laws.get(cause, overall)
            self._laws[cause] = old + (1 - LAW_MEMORY) * ((mark == analogy.law_mark) - old)
        for sort, expected in analogy.marks.items():
            hits, misses = np.multiply(self._sorts.get(sort, (0, 0)), SORT_MEMORY).tolist()
            self._sorts[sort] = hits + (expected == mark), misses + (expected != mark)
