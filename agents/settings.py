"""The base of the settings of every trainer and command."""

from pydantic import BaseModel, ConfigDict


class StrictSettings(BaseModel):
    """Settings are immutable, and have no unknown keys and no infinite numbers."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
