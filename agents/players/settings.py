"""Every number that was tuned, with its reason. Work is counted in looks at the board."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The one configuration of `explorer` and `worldmodel`, for every game."""

    # The graph
    least_promise: float = 1e-4
    """When no untried action promises more, the graph is missing something and is drawn again."""
    most_states: int = 5_000
    """The graph is drawn again at this size too, which bounds its memory."""
    most_turns: int = 20_000
    """The graph is also drawn again after so many steps, which are kept for drawing it."""
    most_surprises: int = 3
    """An edge that has led elsewhere this often depends on something unseen."""
    most_clicks: int = 160
    """In a crowd only the largest things are clicked, so that some state gets explored."""
    carried_tries: float = 3.0
    """A new level keeps so little evidence on each action, since an idle thing may come to life."""
    shortest_life: int = 14
    """Few games allow fewer actions, so with no bar an earlier loss is its last step's fault."""
    period: int = 40
    """So many actions show whether the theory is of use, or let the graph find what it hides."""
    memory: int = 30
    """A theory's share of errors is a mean over about so many steps."""
    longest_loan: int = 4
    """Each time that plans stall among known boards, the graph gets one more period, up to this."""
    fair_promise: float = 1e-3
    """The graph is given no such turn unless some untried action promises more."""
    poor_error: float = 0.25
    """A theory that gets this share of the boards wrong seldom carries a plan through."""
    sound_error: float = 0.05
    """A theory that gets fewer wrong than this is worth a long search."""
    end_screen_share: float = 0.2
    """A picture that differs in this share from the expected one is an end screen, and no board."""
    smallest_end_screen: int = 64
    """An end screen differs in more pixels than this, which matters on a small grid."""
    known_state_gain: float = 0.3
    """The gain of an action that leads to a known state, where a new one is 1 and no change 0."""
    retry_priority: float = 0.5
    """The factor on an untried action's priority each time that the player sets out for it."""
    small_share: float = 1 / 60
    """A thing with a larger share of the frame is scenery, and its place is no news."""
    usual_steps: float = 4.0
    """After so many steps from states that have some thing in some place, that is half as new."""

    # The value of an action, from 0 to 1
    undo_prior: float = 0.05
    """Undo leads only to known states."""
    key_prior: float = 0.9
    """Most keys that are offered do something."""
    display_prior: float = 0.03
    """A display is seldom a button."""
    odd_size_prior: float = 0.2
    """A click on a speck or on the ground, which are mostly decoration."""
    click_prior: float = 0.5
    """A click on any other thing."""
    off_centre_prior: float = 0.4
    """The factor for a click away from a thing's centre, which mostly does the same."""
    idle_weight: float = 0.7
    """An idle try says less of similar actions than a fruitful one does."""
    speck_share: float = 1 / 1024
    """A thing with a smaller share of the frame is a speck."""
    wide_share: float = 1 / 40
    """A thing with this share may be a board of several cells, each of which is clicked."""
    ground_share: float = 1 / 10
    """A thing with this share is the ground."""
    widest_cell: int = 8
    """A wider cell may well be several that happen to be alike."""

    # Work. A million takes about 10 ms.
    short_work: float = 250_000
    """For any search at first. It covers a room, and a few things to do in it."""
    long_work: float = 1_500_000
    """For a second search. One for a goal that is cut short gets four times as much next time."""
    lively_work: float = 500_000
    """For a second search where things are restless, and plans do not last."""
    hopeful_work: float = 750_000
    """For a search that believes only real steps and laws of motion."""
    action_work: float = 700_000
    """The credit for long searches that each action earns, if the laws make no errors."""
    level_work: float = 50_000_000
    """The credit with which a level begins, since its first plan is the dearest and saves most."""
    trusted_work: float = 250_000_000
    """The same after two levels have gone by plan, when a long search is likely to pay."""
    most_work: float = 400_000_000
    """For any one search, which then takes about five seconds."""

    # Plans
    greed: float = 3.0
    """The weight of a goal's distance in a long search, which is for any way to it."""
    haste: float = 6.0
    """The actions that each wrong thing adds to that, so that the search banks its gains."""
    thrift: float = 0.9
    """Where things are restless, a step nearer to a goal is worth little more than its action."""
    hopeful_greed: float = 1.5
    """The weight of the distance in a search that believes only real steps and laws of motion."""
    hope: float = 0.25
    """The share of a goal's worth that such a plan has."""
    hopes: float = 12.0
    """After so many such plans have failed, the next has a quarter of that."""
    folly: int = 4
    """One that has lost just as the laws foresaw counts as so many."""
    restart_cost: float = 3.0
    """A restart gives up whatever unseen progress has been made."""
    patience: int = 8
    """The actions that a life gets under unreliable laws, for each restart so far, up to 4."""
    most_lost_actions: int = 15
    """If things have come or gone in this life, its actions count too, up to so many."""
    unmet_setback: float = 0.25
    """The setback to a goal when a plan for it has been carried out, and has not won."""
    broken_setback: float = 0.1
    """The setback when a plan breaks off, which is more often the laws' fault."""
    out_of_reach: float = 3.0
    """The most that a goal's worth is divided by because the laws know no way to it."""
    most_pursued: int = 2
    """So many beliefs, and so many guesses, get a search of their own."""
    curious_level: int = 10
    """In one of so many levels, experiments go before a goal that wins have borne out."""
    most_paid: int = 40
    """So many rewards are gathered before a win, since some never run out."""
    routine_wins: int = 5
    """After so many wins, rewards go before even a success that the world names."""

    # What things are worth, where 1 is meeting a rare kind of thing for the first time
    belief: float = 12.0
    """A goal that wins have borne out goes before any experiment, until it fails a few times."""
    believed: float = 1.5
    """A belief goes first while it is worth more. No goal lends more to a step that nears it."""
    guess: float = 16.0
    """A goal that the board suggests. Each bit of its length halves this."""
    digression: float = 0.9
    """An experiment has to be worth so much to go before that goal in a curious level."""
    outlook: float = 20.0
    """Seeing a cell that a map lacks."""
    progress: float = 0.25
    """The share of a goal's worth for only coming nearer to it than ever."""
    near_goal: float = 0.25
    """A step in doubt from the board that has been nearest to a goal."""
    amiss: float = 0.1
    """The factor on that for a click on a cell which is already like its counterpart."""
    purposeful_curiosity: float = 0.4
    """Once a goal is believed, known meetings in new circumstances are worth only this share."""
    lively_curiosity: float = 0.15
    """The same where things are restless, and so most circumstances are new."""
    dull_rate: float = 0.01
    """If no plan is worth more for each action, the search for experiments goes further."""
    urgent_rate: float = 0.06
    """A plan of this rate goes on even in the graph's period. Under sound laws a quarter does."""
    untried: float = 0.001
    """The graph's untried action, at its full promise. The laws mostly know what it does."""

    # The graph under a goal's guidance
    lag_cost: float = 2.0
    """What it counts for, in actions, that a state is one action further from the goal."""
    momentum: float = 3.0
    """The factor for an action that has last led nearer. One that has led away is divided by it."""
    stamina: float = 25.0
    """A goal that has led so many actions in vain is worth a quarter as a guide."""
    faith: float = 100.0
    """After goals have led so many actions in vain, the root is taken of all these factors."""
    finishing: float = 3.0
    """The factor for a key in the nearest state of all, where the work may have to be handed in."""
    shared_fatigue: float = 0.3
    """So much of that counts against every goal."""
    recovery: float = 0.99
    """What is left of it after each action that no goal leads."""
    least_lead: float = 0.2
    """What it is worth to have no guide."""
    loyalty: float = 2.0
    """Another goal takes over as the guide only if it is worth so many times as much."""
    most_measured: int = 40
    """For a new guide, the distance is found from so many of the latest states."""

    # Goals, whose lengths are in bits
    matched_bits: float = 1.5
    """The guess that every place has a load, if there are as many of each."""
    unmatched_bits: float = 4.0
    """The same if their counts differ."""
    gone_bits: float = 3.0
    """The guess that nothing is left of a kind that has been seen to grow fewer."""
    paid_bits: float = 1.5
    """The same if that has earned something."""
    regrown_bits: float = 2.0
    """Added to the first if its things also come anew, and are restless or mere patches."""
    many: int = 16
    """A bit is added to it too for each doubling of their number past this."""
    exit_bits: float = 2.0
    """For adding to a guess that has failed that the avatar is then to go to some rare thing, or
    that a key is then to be pressed."""
    most_exits: int = 2
    """A kind with more things is no way out."""
    mirror_bits: float = 3.0
    """The guess that a divided board is to be made symmetric, if it can be drawn on."""
    doubt_bits: float = 2.0
    """For a guess that another level has refuted, and for one that a win has not met."""
    lesser_bits: float = 1.5
    """For naming a thing by its tint or its state, which often changes from level to level."""
    later_share: float = 0.6
    """The share of its length that a demand adds to a goal which has others."""
    missed_win_bits: float = 3.0
    """For each win that a goal does not explain. A level may have a second way to win."""
    counterexample_bits: float = 2.5
    """For each doubling of the steps that met a goal and did not win. Those do not rule it out,
    since a level may have a condition that does not show."""
    most_bits: float = 16.0
    """A longer goal is no belief."""
    odds_per_bit: float = 1.8
    """Each bit by which a belief is longer than the best divides its worth by this."""
    rival_bits: float = 0.5
    """On a map, a belief is pursued only if it is at most so much longer than the best."""
    short_goal_bits: int = 6
    """A longer belief loses worth even if it is the best, since it may rest on chance."""
    longest_goal: int = 6
    beam: int = 8
    most_demands: int = 60
    """Goals are made of so many demands, those that tell wins apart best."""
    most_goals: int = 40
    most_beliefs: int = 5
    """Beliefs that are further down the list mostly say the same as the first ones."""
    most_glimpses: int = 4096
    """So many distinct steps that did not win are kept, which bounds memory."""
    latest_wins: int = 12
    """Older wins are forgotten, so that a few odd ones among hundreds rule no goal out."""


SETTINGS = Settings()
