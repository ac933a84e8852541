"""Read a suite's definition from its file in `suites/`."""

from pathlib import Path
from typing import Any

from ...agents.settings import StrictSettings
from ...envs.errors import unknown_name
from ..runs.settings import parse_settings, read_toml
from .tasks import Role

FOLDER = Path(__file__).with_name("suites")

type Rules = dict[str, Any]
"""Values for some of the fields of a `BenchmarkTask`."""


class Published(StrictSettings):
    """Figures that others report, with the conditions under which they were reached."""

    who: str
    conditions: str
    figures: dict[str, float] = {}  # noqa: RUF012
    splits: tuple[str, ...] = ()
    """The splits beside which they are shown. By default all."""


class Exam(StrictSettings):
    """How a suite measures a player, or a model."""

    baselines: tuple[str, ...]
    games_a_job: int
    """The most games that share a process, so that starting it costs little beside their work."""
    figures: tuple[str, ...]
    """The figures that are reported over all games."""
    figures_by_game: tuple[str, ...] = ()
    rules: tuple[Rules, ...] = ()
    """The rules for its tasks, of which later ones override earlier ones.

    Each holds always, or only `when` it says: for a `split`, for a `game`, or in the `short` form.
    """
    short_games: int | None = None
    """How many of a split's games the short form keeps. By default all."""
    published: tuple[Published, ...] = ()


class Suite(StrictSettings):
    """A standard set of games, with the rules by which they are played and predicted."""

    protocol: str
    """A key of `PROTOCOLS`."""
    origin: str
    """Where the games come from, for a user who lacks them."""
    rules: tuple[Rules, ...] = ()
    """The rules that players and models share."""
    agent: Exam
    model: Exam
    splits: dict[str, tuple[str, ...]]

    def exam(self, role: Role) -> Exam:
        return self.agent if role == "agent" else self.model

    def rules_for(self, role: Role, **case: str | bool) -> Rules:
        """The rules that hold in a case, which is a `split`, a `game` and whether it is `short`."""
        merged: Rules = {}
        for rules in (*self.rules, *self.exam(role).rules):
            if rules.get("when", {}).items() <= case.items():
                merged |= rules
        merged.pop("when", None)
        return merged


def suite_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def load_suite(name: str) -> Suite:
    if name not in suite_names():
        raise unknown_name("suite", name, suite_names())
    return parse_settings(Suite, read_toml(FOLDER / f"{name}.toml"))
