"""Which actions a search tries in each state. Clicks that do nothing are tried only early on."""

from collections.abc import Mapping

import numpy as np

from ...worldmodel.goals import Form
from ...worldmodel.goals.features import Features
from ...worldmodel.grids import CLICK, EDGE, VALUES, Action, Mask
from .curiosity import Curiosity
from .imagination import Imagination
from .search import Path


class ActionFilter:
    """Prunes the actions of one search. `offers` are the real state's, each with its value."""

    def __init__(
        self,
        offers: Mapping[Action, float],
        imagination: Imagination,
        curiosity: Curiosity,
        here: Features,
    ) -> None:
        self._offered = sorted(offers, key=lambda action: -offers[action])
        self._keys = [action for action in self._offered if action.key != CLICK]
        self._clicks = [action for action in self._offered if action.key == CLICK]
        _, self._xs, self._ys = np.array(self._clicks, int).reshape(-1, 3).T
        self._imagination, self._curiosity = imagination, curiosity
        self._mask, self._standing = imagination.layout.mask, {*_centres(here)}
        self._on_board = self._mask[self._ys, self._xs]
        self._tables: dict[tuple[bool, int], Mask] = {}

    def at(self, path: Path) -> list[Action]:
        """The actions to try at the end of a path. Things that have moved are clicked there."""
        if path.action is None or not self._clicks:
            return self._offered
        features, (height, width) = path.node.features, self._mask.shape
        live = self._live(early=not (path.previous and path.previous.action))
        colours = np.where(self._on_board, features.board[self._ys, self._xs], np.int16(EDGE))
        moved = (click for click in _centres(features) if click not in self._standing)
        shown = (click for click in moved if 0 <= click.x < width and 0 <= click.y < height)
        clicks = [self._clicks[i] for i in np.flatnonzero(live[colours]).tolist()]
        return self._keys + clicks + [c for c in shown if live[features.board[c.y, c.x]]]

    def _live(self, early: bool) -> Mask:
        """For each colour, and last for the edge: whether a click on it may do something."""
        imagination, curiosity = self._imagination, self._curiosity
        if (table := self._tables.get(name := (early, len(imagination.live)))) is None:
            table = self._tables[name] = np.full(VALUES + 1, early)
            clicks = (fact for fact in curiosity.salience.records if fact.form is Form.CLICK)
            for fact in {*imagination.live, *clicks}:
                record = curiosity.salience.record(fact)
                acts = fact in imagination.live or record.effects or record.won
                table[fact.colour] = acts or (early and not curiosity.is_idle(fact))
        return table


def _centres(features: Features) -> list[Action]:
    boxes = features.movers[:, :4].tolist()
    return [Action(CLICK, x + width // 2, y + height // 2) for x, y, width, height in boxes]
