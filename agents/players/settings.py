"""Every number that was tuned, with its reason. Effort is counted in steps of the simulator."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The one configuration of `explorer` and `worldmodel`, for every game."""

    # The graph
    hopeless: float = 1e-4
    """When no untried action promises more, the graph is missing something and is drawn again."""
    most_states: int = 5_000
    """The graph is drawn again at this size too, which bounds its memory."""
    most_turns: int = 20_000
    """It is also drawn again after so many steps, which are kept for drawing it."""
    most_surprises: int = 3
    """An edge that has led elsewhere this often depends on something unseen."""
    most_clicks: int = 160
    """In a crowd only the largest things are clicked, so that some state gets explored."""
    carried_tries: float = 3.0
    """A new level keeps so little evidence on each action, since an idle thing may come to life."""
    shortest_life: int = 14
    """Few games allow fewer actions, so with no bar an earlier loss is its last step's fault."""
    spell: int = 40
    """So many actions show whether the theory is of use, or let the graph find what it hides."""
    poor: float = 0.35
    """A theory that gets this share of the boards wrong seldom carries a plan through."""
    sound: float = 0.05
    """One that gets fewer wrong than this is worth a long search."""

    # Effort
    income: int = 250
    """For goals, from each action. At about 60 µs a step with its bookkeeping, this is 15 ms."""
    grant: int = 30_000
    """For the goals of each level, whose first plan is the dearest and saves the most."""
    trusted_grant: int = 130_000
    """The same once so many levels in a row have gone by plan: thought then costs no actions."""
    streak: int = 2
    goal_effort: int = 3_000
    """For a first search for a goal. One that is cut short gets twice as much next time."""
    most_nodes: int = 70_000
    """Imagined states, of about 6 kB each. A search ends at so many."""
    experiment_income: int = 150
    experiment_grant: int = 18_000
    """The same two for experiments."""
    experiment_effort: int = 1_500
    """Enough to cover a board of 20 by 20 cells with four keys."""
    far_effort: int = 10_000
    """The same, once for each change of theory or board, while a rare thing has never been met."""
    least_effort: int = 200
    """What a search for experiments gets with no credit left: a look a few steps ahead."""
    boldness: float = 0.7
    """The share of all credit that one search for a belief may take."""
    recall: float = 0.15
    """The cost of a step that was imagined before, under the same theory."""

    # Search
    greed: tuple[float, ...] = (1.0, 4.0)
    """The weights of a goal's distance: first for a shortest plan, and then for any."""
    staleness: float = 1.0
    """Actions added for each earlier state with the avatar in the same place and as far to go."""
    unsure: float = 2.0
    """Actions added for a guess on the way to an experiment, which may then never be reached."""
    restart_cost: float = 4.0
    """A restart is one action, but gives up whatever unseen progress has been made."""
    patience: int = 8
    """The actions that a life is given under a shaky theory, for each restart so far, up to 4."""
    most_stake: int = 15
    """If things have come or gone in this life, its actions count too, up to so many."""
    overhead: float = 6.0
    """Added to a plan's length when plans are compared, so that a far question is still asked."""
    danger: float = 300.0
    """The actions that a step counts for if its situation has always lost: a last resort."""
    warning: float = 20.0
    """The same if only a law says that it loses. Laws from one loss are mostly wrong."""
    refutation: float = 0.5
    """The setback to a goal that is met and does not win. Two take three quarters of its worth."""
    disappointment: float = 0.25
    """The same when a whole plan has not brought it about, for each goal that wants the same."""
    mishap: float = 0.1
    """The setback when a plan breaks off, which is more often the theory's fault."""
    most_beliefs: int = 5
    """Goals that are further down the list mostly say the same as the first ones."""

    # What things are worth, where 1 is meeting a rare kind of thing for the first time
    belief: float = 12.0
    """A goal that wins have borne out goes before any experiment, until it fails a few times."""
    doubted: float = 1.5
    """At this worth it no longer does. No goal lends more to a step that only nears it."""
    proposal: float = 6.0
    """A goal that the board suggests, at full weight. The weight is cubed."""
    landmark: float = 3.0
    """The next thing that was done before each win, while the win itself is out of reach."""
    progress: float = 0.25
    """The share of a goal's worth for only coming nearer to it than ever."""
    idle_doubt: float = 0.05
    """Any step may be doubted so much. Only the rest counts for more when a goal hangs on it."""
    groping: float = 0.25
    """An uncertain step from the board that has been nearest to the likeliest goal."""
    attention: float = 0.4
    """A click on what a goal finds amiss, even if no law says that it helps."""
    new_level: float = 0.4
    """A known situation on a new level, where it may mean something else."""
    new_stage: float = 0.6
    """A known situation after a kind of thing has come or gone: the door, once the key is taken."""
    new_context: float = 0.2
    """The same after any lesser change."""
    fruitful_wear: float = 0.25
    """A try that has brought about something new counts for so little against the next."""
    new_place: float = 0.15
    """A known situation somewhere else: twins may differ."""
    oddity: float = 0.5
    """The same, if its twins have all been mispredicted: each button does something else."""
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
    """A step that the theory says is blocked, by a colour that has seldom blocked any."""
    again: float = 0.3
    """Repeating what has just moved a display on: some things take several presses."""
    pressing: float = 0.06
    """For each action: a plan of this rate goes on even while the graph has its spell. Under a
    sound theory a quarter of it does."""
    untried: float = 0.001
    """The graph's untried action, at its full promise. The theory mostly knows what it does."""


SETTINGS = Settings()
