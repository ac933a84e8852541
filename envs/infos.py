"""The `info` of a vector environment, in Gymnasium's form."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def with_masks(entries: dict[str, Any], mask: NDArray[np.bool_]) -> dict[str, Any]:
    """Add the masks, under `_key`, by which Gymnasium says which environments have an entry."""
    return entries | {f"_{key}": mask.copy() for key in entries}
