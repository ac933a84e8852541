"""The settings of `rulegym analyze` and `rulegym chains`."""

from pydantic import Field

from ...agents.neural.recipe import Drafts
from ...agents.settings import StrictSettings
from ...envs.referential.episodes import MOST_DEMONSTRATIONS
from .cells import Symbols
from .structure import Distance

LISTENER_STEPS = 500


class AnalysisSettings(StrictSettings):
    """The settings of `rulegym analyze`.

    Those that are left out come from a pair's run, if it has one, or else from the paper.
    """

    sources: list[str] = Field(min_length=1)
    """Pairs, run folders and folders of runs, or one table of meanings and messages."""
    larc: str | None = None
    seed: int = Field(default=0, ge=0, lt=2**63)

    library: str | None = None
    tasks: str | None = None
    families: int | None = Field(default=None, ge=1)
    episodes: int | None = Field(default=None, ge=1, le=200)
    demonstrations: int | None = Field(default=None, ge=1, le=MOST_DEMONSTRATIONS)
    drafts: Drafts | None = None
    listener_steps: int = Field(default=LISTENER_STEPS, ge=0)

    symbols: Symbols | None = None
    meaning_distance: Distance | None = None
    message_distance: Distance | None = None


class ChainSettings(StrictSettings):
    table: str | None = None
    """The table of chains to read. Without one, chains of simulated learners are run."""
    symbols: Symbols | None = None
    chains: int = Field(default=12, ge=1, le=1000)
    generations: int = Field(default=10, ge=1, le=200)
    seed: int = Field(default=0, ge=0)
