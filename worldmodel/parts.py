"""What a theory is made of, as plain data that its text and its files can speak of."""

from dataclasses import dataclass, field

from .cells import Cells
from .grids import EDGE, Immutable
from .labels import Labels
from .language.controls import Controls
from .language.gauges import Gauge
from .language.laws import Law
from .workspace import Guise


@dataclass(frozen=True, eq=False, repr=False)
class Parts(Immutable):
    """Parts are equal when they say the same, whatever the order of each law's conditions."""

    laws: tuple[Law, ...] = ()
    gauges: tuple[Gauge, ...] = ()
    controls: Controls = field(default_factory=Controls)
    names: tuple[str, ...] | None = None
    """The names of the values from 0 up, by which it is written. None stands for `COLOUR_NAMES`."""
    kept: tuple[str, ...] = ()
    """What a version 1 file held that has no counterpart, as JSON. It takes no part in a step."""
    cells: Cells = ()
    """What each value stands for in the world's own grids."""
    floor: int = EDGE
    """The value that lies under things on a tiled board, once it is known."""
    guises: tuple[Guise, ...] = ()
    starts: tuple[tuple[int, int], ...] = ()
    """Movers' main colours, each with the ground that is taken to lie under one on a new board."""
    labels: Labels = field(default_factory=Labels)
    """The world's own names. Parts that differ only in these are equal."""

    def _meaning(self) -> tuple[object, ...]:
        laws = tuple((frozenset(law.conditions), law.effect, law.portrait) for law in self.laws)
        values = self.names, self.cells, self.floor, self.guises, self.starts
        return laws, self.gauges, self.controls, self.kept, *values

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Parts) and self._meaning() == other._meaning())

    def __hash__(self) -> int:
        return hash(self._meaning())
