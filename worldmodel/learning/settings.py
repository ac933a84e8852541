"""The tuned numbers of learning, each with its reason.

Costs are in the bits of `surprise`, and effort is counted in selector searches.
"""

from typing import NamedTuple


class Settings(NamedTuple):
    """The one configuration of the learner. Compiled code can read a named tuple."""

    # The history
    capacities: tuple[int, ...] = (300, 300, 120, 120)
    """The steps that each stage's history holds, which bounds memory and the cost of a check."""
    ordinary_share: float = 0.4
    """Steps that were predicted rightly make room first, while they are more than this share."""
    most_checked: int = 600
    """A law is checked on the latest steps in which it does something to so many rows."""
    change_reach: int = 2
    """A thing takes part in a change that comes within so many pixels of it."""

    # Abduction
    known_effects: int = 16
    """The effects of so many of the best-supported laws are tried on any change."""
    most_subjects: int = 5
    """Effects are proposed for so many of the things in a changed region, the best fitting
    first."""
    look_reach: int = 20
    """How many pixels from a thing its new look may lie."""
    longest_table: int = 40
    """A table of successors with so many entries only memorises, and is extended no further."""
    widest_pattern: int = 24
    """A rewrite of more cells a side is unlikely to recur."""
    longest_shift: int = 8
    """Conveyors are tried with shifts of up to so many pixels."""
    fewest_tiles: int = 4
    """Fewer tiles that change are left to simpler effects than a permutation."""
    most_tiles: int = 200
    """Assigning more tiles to places is too slow."""
    permutation_steps: int = 8
    """A permutation has to agree with so many of the latest like steps."""
    longest_jump: float = 2.6
    """Jumps of more than so many tiles cost about alike, so that a row can wrap around."""
    swap_cost: float = 1.0
    """Added for two tiles that trade places, since they are likelier to be part of a ring."""
    most_keys: int = 3
    """A law that has held under more actions is taken to hold under any."""
    button_distance: int = 8
    """A click further than so many pixels from a thing is taken for a button that works it."""

    # Selector search
    change_reward: float = 3.0
    """What a selector earns for each change that it admits: about the cost of one condition."""
    counterexample_penalty: float = 7.0
    """What a selector loses for each counterexample. A false alarm is worse than a miss."""
    longest_selector: int = 5
    """The most conditions that one search adds."""
    beam_width: int = 10
    """The wide selectors that the beam keeps, and the pure ones too."""
    impurity_cost: float = 1.5
    """What a partial selector loses in the beam for each doubling of its counterexamples."""
    excluded_values: int = 3
    """So many of the hardest negatives offer their value to an `IS_NOT`."""
    member_cost: float = 0.35
    """Added for each further member of a set, so that a short list beats a long one."""
    exact_number_cost: float = 1.0
    """Added for asking that a number above 1 be exact, since a bound generalises better."""
    whole_value_cost: float = 2.0
    """Added to a probe in a world with channels, where a whole value says nothing of a new one."""
    extra_term_costs: tuple[float, ...] = (0.0, 0.0, 3.0, 3.0)
    """Added to each term, by stage. Rewards and endings are so rare that most of what sets one
    apart is chance."""
    proven: int = 3
    """A law that has held so often makes its terms and conditions cheaper in other laws."""
    term_discount: float = 0.75
    """The factor on such a term's cost, since a game's laws tend to ask alike."""
    condition_discount: float = 0.7
    """The further factor if the whole condition is the same."""
    one_arrow_cost: float = 3.5
    """Added on a coarse board for naming one of the arrows, which most laws treat alike."""

    # Choosing a law
    most_similar: int = 96
    """An effect is tried on so many of the latest rows that resemble the change."""
    most_negatives: int = 120
    """The counterexamples in a first search. Later rounds add those that it overlooks."""
    rounds: int = 3
    """The most searches for one selector."""
    rows_per_step: int = 3
    """Any step but that of the change gives at most so many rows, lest one crowd fill the
    sample."""
    same_step_weight: float = 0.3
    """The weight of each further row of one step, which is little new evidence."""
    law_cost: float = 4.0
    """The cost of one more law, so that one general law beats two special ones."""
    entry_cost: float = 0.3
    """The cost of each further entry of a table, up to one bit in all."""
    allowance: float = 6.0
    """What a law's conditions may cost beyond what its evidence pays, so that one example can
    teach."""
    least_share: float = 0.25
    """An effect that explains less of a change is no explanation of it."""
    partial_cost: int = 10
    """The cost of leaving all of a change unexplained. An effect pays for the share that it
    leaves."""
    effect_weight: float = 0.6
    """How much an effect's cost weighs beside its like changes, when effects are ranked."""
    rivals: int = 3
    """On a coarse board, where searches are cheap, so many effects get a selector."""
    rival_margin: float = 2.0
    """An effect that ranks further behind the best gets none."""
    selector_weight: float = 0.6
    """How much a selector's cost, and the laws that it replaces, weigh beside its effect's rank."""

    # Effort
    effort_per_step: float = 1.6
    """The searches that each step earns, which bounds the mean time of a step."""
    most_credit: int = 100
    """Searches can be saved up to this many, for the burst of surprises on a new level."""
    effort_per_success: int = 6
    """A young law that proves right earns more: where guessing pays, there is effort for it."""
    abduction_effort: int = 3
    """Listing and ranking a repainting's explanations costs about as much as so many searches."""
    young: int = 2
    """A law that has held no more often counts as young."""
    margin_credit: int = 75
    """Changes in the frame's margin are readouts, and wait until there is this much credit."""
    overdraft: int = 10
    """Failing laws are still revised at so much debt, since they would go on misleading."""
    most_residuals: int = 5
    """One revision tries to explain so many changes, and leaves the rest to later steps."""
    most_refits: int = 5
    """One revision finds new selectors for so many failing laws, the best supported first."""

    # Revision
    most_laws: int = 60
    """A fuller stage forgets the laws that have been of least use, so that steps stay fast."""
    steps_per_success: int = 50
    """When laws are forgotten, each success counts as being of use so many steps later."""
    most_successes: int = 20
    """No more successes than these count so."""
    recovered: float = 0.8
    """A law that has failed overrules no other until its confidence is above this again."""
    least_confidence: float = 0.2
    """A law with less confidence is unlikely to recover, and is dropped."""
    elaborate_bits: int = 220
    """A longer law that has held once has probably memorised its step."""
    patience: int = 40
    """Such a law is dropped if it does not hold again in so many steps."""
    sound: int = 12
    """A law that has held so often is not given up for the coincidence that sets one failure
    apart."""
    cost_per_failure: float = 5.5
    """The cost that a sound law may take on for each failure that this corrects."""
    split_cost: float = 2.0
    """Counted against that if the law then needs a second one."""
    trials: int = 6
    """At least so many of a law's steps must come out as well without it, for it to be needless."""
    random_span: int = 20
    """The latest steps over which a colour's missed moves are counted."""
    most_missed: int = 14
    """With more misses than this among them, the colour is taken to move at random."""

    # Controls
    settled: int = 3
    """After so many changes under a key, the tracker no longer looks for a new direction of it."""
    majority: float = 0.45
    """The share of votes that makes a key an arrow. Below a half, since other things move too."""
    least_votes: float = 0.2
    """Votes that weigh less in all are of things that go their own way, whatever the key."""
    most_voters: int = 16
    """So many sets of colours vote on each key, which bounds memory."""
    undo_share: float = 0.75
    """A key undoes if this share of its changes, and at least two, have brought the last board
    back."""
    facing_share: float = 0.75
    """A value faces a way if this share of its moves under a key have gone there."""
    most_facing_keys: int = 2
    """Ahead and back. A thing that more keys move is steered by arrows, whatever turns it."""

    # Gauges
    wrong_reading_cost: float = 9.0
    """What a wrong reading costs a pace: enough to outweigh most of its prior."""
    most_wrong_readings: float = 4.2
    """A pace that falls so many wrong readings behind the best is dropped, which bounds the
    work."""
    most_ticks: int = 1000
    """A new best pace's count is worked out from so many of the level's latest steps."""
    inert_keys_cost: float = 7.0
    """The cost of all keys counting, whatever their roles, but for some that are inert."""
    rounding_costs: tuple[float, ...] = (0.0, 1.0, 1.0)
    """The cost of each of `ROUNDINGS`. Most games round to the nearest."""
    head_starts: tuple[float, ...] = (4.0, 1.5, 3.0, 3.0)
    """What a pace gains by keeping the last level's ticks, budget, rounding and unit."""
    most_searches: int = 3
    """The searches for a pace of so many levels are kept, since each holds large arrays."""
    most_paces: int = 16
    """A gauge states the paces of so many levels."""
    bar_steps: int = 64
    """A bar that is found late is fitted to so many past steps."""
    most_gauges: int = 12
    """The theory keeps the gauges of so many of the latest bars."""


SETTINGS = Settings()
