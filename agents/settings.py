"""The base of the settings of every trainer and command."""

from pydantic import BaseModel, ConfigDict


class StrictSettings(BaseModel):
    """Settings that are immutable, and that refuse unknown keys and infinite numbers."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
