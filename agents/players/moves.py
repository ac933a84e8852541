"""Which actions a search tries in each state. Clicks that do nothing are tried only early on."""

from collections.abc import Mapping

from ...worldmodel.goals import Fact, Form
from ...worldmodel.goals.survey import Survey
from ...worldmodel.grids import CLICK, EDGE, Action
from .curiosity import Curiosity
from .imagination import Imagination
from .search import Path


class Moves:
    """Belongs to one choice of plan. `offers` are the real state's actions, with their promise."""

    def __init__(
        self,
        offers: Mapping[Action, float],
        imagination: Imagination,
        curiosity: Curiosity,
        here: Survey,
    ) -> None:
        self._offered = sorted(offers, key=lambda action: -offers[action])
        self._keys = [action for action in self._offered if action.key != CLICK]
        self._clicks = [action for action in self._offered if action.key == CLICK]
        self._imagination, self._curiosity = imagination, curiosity
        self._mask, self._standing = imagination.chart.mask, {*_centres(here)}
        self._verdicts: dict[tuple[int, bool], bool] = {}

    def at(self, path: Path) -> list[Action]:
        """The actions to try at the end of a path. Things that have moved are clicked there."""
        if path.action is None or not self._clicks:
            return self._offered
        survey, near = path.node.survey, not (path.previous and path.previous.action)
        (height, width), clicks = self._mask.shape, list(self._clicks)
        for click in _centres(survey):
            if 0 <= click.x < width and 0 <= click.y < height and click not in self._standing:
                clicks.append(click)
        colours = (int(survey.board[y, x]) if self._mask[y, x] else EDGE for _, x, y in clicks)
        pairs = zip(clicks, colours, strict=True)
        return self._keys + [click for click, colour in pairs if self._is_live(colour, near)]

    def _is_live(self, colour: int, near: bool) -> bool:
        if (verdict := self._verdicts.get((colour, near))) is None:
            fact, curiosity = Fact(Form.CLICK, colour), self._curiosity
            verdict = fact in self._imagination.live or curiosity.has_mattered(fact)
            verdict = self._verdicts[colour, near] = verdict or (
                near and not curiosity.is_idle(fact)
            )
        return verdict


def _centres(survey: Survey) -> list[Action]:
    boxes = survey.movers[:, :4].tolist()
    return [Action(CLICK, x + width // 2, y + height // 2) for x, y, width, height in boxes]
