"""Goals: what can be said of a step, how far it is from being true, and what wins bear out."""

from .facts import Fact, Form, Goal
from .induction import Evidence
from .layout import Layout

__all__ = ["Evidence", "Fact", "Form", "Goal", "Layout"]
