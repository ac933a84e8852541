"""Every number that was tuned, with its reason. Effort is counted in steps of the simulator."""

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
    poor_error: float = 0.35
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

    # Effort
    goal_effort_per_action: int = 250
    """For goals, from each action. At about 60 µs a step with its bookkeeping, this is 15 ms."""
    goal_budget: int = 30_000
    """For the goals of each level, whose first plan is the dearest and saves the most."""
    trusted_goal_budget: int = 130_000
    """A level's budget after a streak, when a longer search is likely to save actions."""
    streak: int = 2
    """The levels in a row that have to go by plan. One may be luck."""
    goal_effort: int = 3_000
    """For a first search for a goal. One that is cut short gets twice as much next time."""
    most_nodes: int = 70_000
    """Imagined states, of about 6 kB each. A search ends at so many."""
    experiment_effort_per_action: int = 150
    """For experiments, from each action. They look less far ahead than goals do."""
    experiment_budget: int = 18_000
    """For the experiments of each level, which are most needed at its start."""
    experiment_effort: int = 1_500
    """Enough to cover a board of 20 by 20 cells with four keys."""
    far_effort: int = 10_000
    """For one experiment after each change of theory or board, while a rare thing is unmet."""
    look_effort: int = 5_000
    """For a way to an unknown cell. It covers a few rooms, with each of a few things in hand."""
    least_effort: int = 200
    """What a search for experiments gets with no credit left: a look a few steps ahead."""
    belief_share: float = 0.7
    """The share of all credit that one search for a belief may take."""
    cached_step_cost: float = 0.15
    """The cost of a step that was imagined before, under the same theory."""

    # Search
    heuristic_weights: tuple[float, ...] = (1.0, 4.0)
    """The weights of a goal's distance: first for a shortest plan, and then for any."""
    revisit_cost: float = 1.0
    """Actions added for each earlier state with the avatar in the same place and as far to go."""
    guess_cost: float = 2.0
    """Actions added for a guess on the way to an experiment, which may then never be reached."""
    restart_cost: float = 4.0
    """A restart is one action, but gives up whatever unseen progress has been made."""
    patience: int = 8
    """The actions that a life gets under an unreliable theory, for each restart so far, up to 4."""
    most_lost_actions: int = 15
    """If things have come or gone in this life, its actions count too, up to so many."""
    overhead: float = 6.0
    """Added to a plan's length when plans are compared, so that a far question is still asked."""
    known_loss_cost: float = 300.0
    """The actions that a step counts for if its situation has always lost: a last resort."""
    predicted_loss_cost: float = 20.0
    """A step's cost if only a law says that it loses. Laws from one loss are mostly wrong."""
    refuted_setback: float = 0.5
    """The setback to a goal that is met and does not win. Two take three quarters of its worth."""
    unmet_setback: float = 0.25
    """The setback to each goal that wants a fact which a whole plan has not brought about."""
    broken_setback: float = 0.1
    """The setback when a plan breaks off, which is more often the theory's fault."""
    most_beliefs: int = 5
    """Goals that are further down the list mostly say the same as the first ones."""
    most_tests: int = 500
    """Of the steps in doubt that a failed search has met, so many of the nearest are weighed."""
    most_repeats: int = 1
    """A real step that has been repeated outlasts so many other outcomes, which may be slips."""
    sure: float = 0.9
    """The confidence in a step that need not be tried to be known."""
    true_wins_per_false: int = 3
    """Laws of winning are planned by only while they are right so often for each false alarm."""
    proving_wins: int = 8
    """After so many wins, a goal that has not failed is surer than a law of winning, which may
    name the looks of earlier boards."""
    odds_per_bit: float = 1.5
    """Each bit by which a belief is longer than the best divides its worth by this."""
    rival_bits: float = 0.5
    """On a map, a belief is pursued only if it is at most so much longer than the best."""
    short_goal_bits: int = 6
    """A longer belief loses worth even if it is the best, since it may rest on chance."""

    # What things are worth, where 1 is meeting a rare kind of thing for the first time
    belief: float = 12.0
    """A goal that wins have borne out goes before any experiment, until it fails a few times."""
    believed: float = 1.5
    """A belief goes first while it is worth more. No goal lends more to a step that nears it."""
    proposal: float = 6.0
    """A goal that the board suggests, at full weight. The weight is cubed."""
    landmark: float = 3.0
    """The next thing that was done before each win, while the win itself is out of reach."""
    progress: float = 0.25
    """The share of a goal's worth for only coming nearer to it than ever."""
    idle_doubt: float = 0.05
    """Any step may be doubted so much. Only the rest counts for more when a goal hangs on it."""
    near_goal: float = 0.25
    """An uncertain step from the board that has been nearest to the likeliest goal."""
    wrong_pixel: float = 0.4
    """A click on a pixel that a goal needs changed, even if no law says that it helps."""
    new_level: float = 0.4
    """A known situation on a new level, where it may mean something else."""
    new_stage: float = 0.6
    """A known situation after a kind of thing has come or gone: the door, once the key is taken."""
    new_context: float = 0.2
    """A known situation after any lesser change."""
    fruitful_weight: float = 0.25
    """A try that has brought about something new counts for so little against the next."""
    new_place: float = 0.15
    """A known situation somewhere else: twins may differ."""
    surprising_place: float = 0.5
    """A new place, if the others were all mispredicted: each button does something else."""
    new_history: float = 0.035
    """A known situation after other events, whose order may matter and not show."""
    new_pixel: float = 0.12
    """A board with some colour where it has never been, as in iterated width."""
    new_cell: float = 0.02
    """Standing where the avatar has not stood, which finds what does not show."""
    new_board: float = 0.004
    """Any picture that has not been seen: better than an action whose outcome is known."""
    button: float = 0.4
    """A first click on a thing that the theory is unsure of, and whose like has done something."""
    doubt: float = 0.03
    """A step that the theory is unsure of. Low, so that unpredictable things do not captivate."""
    anomaly: float = 0.5
    """A step that the theory says is blocked, by a colour that has seldom blocked any, or that it
    says is idle, where it has acted on a similar thing."""
    repeat: float = 0.3
    """Repeating what has just moved a display on: some things take several presses."""
    urgent_rate: float = 0.06
    """For each action: a plan of this rate goes on even during the graph's period. Under a
    sound theory a quarter of it does."""
    untried: float = 0.001
    """The graph's untried action, at its full promise. The theory mostly knows what it does."""

    # Salience: how likely a situation is to matter, from 0 to 1
    common: float = 0.03
    """The factor for the ground or the edge, which are met all the time."""
    common_click: float = 0.2
    """The factor for a click on the ground, which does place things in some games."""
    rarity_scale: float = 1.6
    """Divided by the root of a colour's places, so that one with up to two is fully rare."""
    proven: float = 0.3
    """The least for a situation that has an effect, unless an avatar that faces a way meets
    dozens."""
    few_tries: int = 4
    """After so many tries that all had an effect, a key is taken always to have one."""
    always_acting: float = 0.1
    """The factor for such a key, whose effect does not depend on what it meets."""
    telling: float = 0.2
    """A situation that is less likely to go otherwise than a similar one is taken to go alike."""
    eventful: float = 0.5
    """A situation of this rarity is an event."""
    last_events: int = 2
    """A situation's history is so many events. With more, nearly every step would be new."""


SETTINGS = Settings()
