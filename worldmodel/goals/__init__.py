"""Goals: what can be said of a step, how far it is from being true, and what wins bear out."""

from .chart import Chart
from .facts import Fact, Form, Goal
from .induction import Evidence

__all__ = ["Chart", "Evidence", "Fact", "Form", "Goal"]
