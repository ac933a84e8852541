"""Players, world models, speakers and executors, and their training."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .pairs import load_pair

__all__ = ["load_pair"]


def __getattr__(name: str) -> Any:
    # Late, so that importing a player does not load the referential game.
    if name == "load_pair":
        from .pairs import load_pair

        return load_pair
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
