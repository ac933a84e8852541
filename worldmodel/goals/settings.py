"""The tuned numbers of goal induction, each with its reason. Lengths are in pixels."""

from typing import NamedTuple


class GoalSettings(NamedTuple):
    """The one configuration of goals. Compiled code can read a named tuple."""

    # Sites
    ground_share: float = 0.25
    """A colour with this share of the board is a wall or a floor."""
    speck_ratio: int = 6
    """A thing that is so many times smaller than another of its colour is a detail."""
    most_sites: int = 40
    """A colour with more places than this is a wall or a floor."""
    largest_site: float = 1 / 12
    """A thing whose box has a larger share of the frame is scenery."""
    widest_dot: int = 3
    """A wider thing is a site of its own, and no dot of a dotted frame."""
    widest_gap: int = 8
    """The dots of one frame lie so near each other."""
    widest_dotted: int = 12
    """A ring of dots that is wider is several sites."""
    smallest_hole: int = 3
    """A narrower hole is a pattern, and holds no thing."""

    # Panels
    smallest_panel: int = 3
    """A box with a shorter side has no room for a picture."""
    most_panels: int = 40
    """So many boxes are compared, since the pairs grow with their square."""
    most_dividers: int = 4
    """So many of the commonest colours are tried as the ground between panels."""
    least_changed: float = 0.03
    """The share of a panel that has to have changed, for it to be the one that is worked on."""
    least_likeness: float = 0.4
    """The share of a model whose colours the panel has to have shown, for it to be its model."""

    # Distances
    full_share: float = 0.75
    """A site holds a thing if they share so much of the smaller one, which may be partly
    covered."""
    whole_panel: int = 30
    """A panel that is all wrong counts as so many things, whatever its size."""
    actions_per_thing: int = 2
    """The actions that each thing left to do counts for, beside the way there."""

    # Induction, in bits of description length
    trait_bits: float = 0.2
    """A trait costs more than a colour, since it may be the wrong one of the colour's."""
    missed_win_bits: float = 3.0
    """For each win that a goal does not explain. A level may have a second way to win."""
    counterexample_bits: float = 2.5
    """For each doubling of the steps that met a goal and did not win. Those do not rule it out,
    since a level may have a condition that does not show."""
    most_bits: float = 14.0
    """A longer goal is no belief."""
    longest_goal: int = 3
    """The most facts in a goal, since every conjunction is tried."""
    most_facts: int = 24
    """Conjunctions are made of so many facts, those that tell wins apart best."""
    most_steps: int = 4096
    """So many distinct steps that did not win are kept, which bounds memory."""
    latest_wins: int = 12
    """Older wins are forgotten, so that a few odd ones among hundreds rule no goal out."""


SETTINGS = GoalSettings()
