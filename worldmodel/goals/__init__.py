"""Goals: what can be said of a step, how far it is from being true, and what wins bear out."""

from .facts import Form, Goal, GoalFact
from .induction import GoalEvidence
from .layout import Layout

__all__ = ["Form", "Goal", "GoalEvidence", "GoalFact", "Layout"]
