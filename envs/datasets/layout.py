"""What RuleGym's datasets hold beyond Minari's own format."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pydantic import BaseModel, Field

from ..arc3.actions import ACTION_COUNT, SIDE
from ..arc3.steps import COLOURS
from ..gridworlds import Names
from ..outcomes import EpisodeOutcome

type Spaces = tuple[spaces.Space[Any], spaces.Space[Any]]
"""The spaces of observations and of actions."""

ARC_SPACES: Spaces = (
    spaces.Box(0, COLOURS - 1, (SIDE, SIDE), np.uint8),
    spaces.Discrete(ACTION_COUNT),
)
ARC_INFOS = ("state", "levels_completed", "win_levels")
OUTCOMES = (
    None,
    EpisodeOutcome.WON,
    EpisodeOutcome.LOST,
    EpisodeOutcome.ENDED,
    EpisodeOutcome.TRUNCATED,
)
"""The outcomes, in the order of their numbers in `infos["outcome"]`."""
METADATA_KEY, VERSION = "rulegym", 1


class DatasetLayout(BaseModel):
    """The entry `rulegym` of a dataset's metadata, which says that its observations are grids."""

    version: int = Field(default=VERSION, ge=1, le=VERSION)
    channels_first: bool = False
    names: Names = Names()
    has_outcomes: bool = False
    """Whether `infos["outcome"]` says how each episode ended."""
