"""The tuned numbers of perception, each with its reason. Lengths and areas are in pixels."""

from typing import NamedTuple


class Settings(NamedTuple):
    """The one configuration of perception. Compiled code can read a named tuple."""

    # The lattice
    small_side: int = 32
    """A frame up to this size is taken to have no margin, and no detail finer than its cells."""
    coarse_cells: int = 16
    """On a board of up to so many cells a side, each is likely to be a thing of its own."""
    corners_per_detail: int = 3
    """Each cell that holds finer detail must be outweighed by so many corners on the lattice."""
    fewest_cells: int = 3
    """A lattice has so many cells a side, since a wider pitch fits a sparse board by chance."""
    fewest_corners: int = 4
    """Fewer corners on a lattice than one cell has are no evidence for it."""

    # Segmentation
    most_blobs: int = 300
    """A backdrop with more keeps its larger ones, so that noise costs no more than a busy board."""
    cluster_areas: tuple[int, ...] = (12, 48, 300)
    """Touching blobs up to each of these areas form a group, since sprites come in many sizes."""
    widest_group: int = 32
    """A wider group is scenery, and no sprite."""
    widest_container: int = 16
    """A blob up to this wide forms a group with what it encloses. A wider one is a room."""
    most_cells: int = 48
    """A blob of more cells is a wall or a floor, and is not listed cell by cell."""
    near_miss: int = 2
    """A click on the ground this near a small thing counts for it, as games often allow."""

    # Tracking. A move's score is about the number of changed pixels that it explains.
    most_moves: int = 24
    """Tracking one step stops at so many moves, which bounds its cost."""
    least_score: float = 0.9
    """A move has to explain about one pixel, or the change is left to repainting."""
    rarity_bonus: float = 0.6
    """Of two things that trade places, the rarer is likelier to have moved."""
    fewest_permuted: int = 4
    """So many tiles that change colour in place are a permutation, and are not tracked."""
    fewest_floor_tiles: int = 10
    """So many plain twins are a floor, whose tiles only seem to move."""
    agreement_bonus: float = 0.5
    """Breaks ties for a move that others make too, that the theory expects, or that keeps a
    speed."""
    home_bonus: float = 0.45
    """The bonus for a move back to the start, a little less so that agreement comes first."""
    large_blob: int = 60
    """A larger blob that is seen to move only in part is likelier to have grown or shrunk."""
    tiny_thing: int = 4
    """Smaller things turn up by chance wherever much changes."""
    tiles_per_odd_one: int = 6
    """A floor has at least so many tiles for each two things that stand out on it."""
    mover_arrived: float = 0.35
    """The share of a known mover that must show after an expected move. The rest may be covered."""
    nearly_all_arrived: float = 0.9
    """The share asked of a large blob, and of any new thing whose move is unexpected."""
    thing_arrived: float = 0.7
    """The share asked of any other thing whose move is expected."""
    unexpected_mover_arrived: float = 0.6
    """The share asked of a known mover whose move is unexpected."""
    recoloured_pixel: float = 0.8
    """What a pixel scores that arrives in another of the thing's colours, as when it turns."""
    following_pixel: float = 0.5
    """What a pixel scores that arrives where another thing has just left."""
    lingering_pixel: float = 0.6
    """What a pixel costs that still shows where the thing has left."""
    unseen_pixel: float = 0.2
    """What a pixel costs that does not show where it should arrive. Little, since it may be
    covered."""
    steered_bonus: float = 0.4
    """Breaks ties for a move along the arrow."""
    mover_bonus: float = 0.2
    """Breaks ties for a thing that has moved before."""
    most_twins: int = 12
    """More things of one colour are tiles, and are not matched afresh."""
    hidden_cost: float = 1.2
    """What a twin's match costs if it ends beneath another mover: more than any plain step."""
    shared_cost: float = 0.5
    """What a match costs if it ends beneath a twin, whose colour does show there."""
    gone_cost: float = 3.0
    """What it costs for a twin to vanish, which is the last resort."""
    seen_bonus: float = 10.0
    """What a match earns for a cell that shows the colour. It outweighs every cost."""
    least_scrolled: float = 0.06
    """The least share of a frame's pixels that a scroll changes. Less is a thing that moves."""
    scroll_residue: float = 0.25
    """The most that a shifted frame may leave wrong, as a share of what the unshifted one does."""

    # Movers
    scrap: int = 8
    """Fewer pixels that move with a much larger thing are part of it."""
    furthest_off_frame: int = 64
    """A mover that gets further than this off the frame is not coming back, and is dropped."""
    outline_reach: int = 2
    """How far outside a thing's box its outline may lie."""
    fewest_outline_pixels: int = 3
    """An outline has left so many pixels, and come to so many. Fewer agree by chance."""
    largest_pickup: int = 100
    """A larger thing that is partly covered is ground, and is not taken to vanish as a whole."""
    smallest_plain: int = 4
    """On a fine board a smaller picture of one colour is any speck, and is not looked for."""
    most_of_a_kind: int = 12
    """A picture that shows more often is a tile."""
    familiar: int = 3
    """A law of motion that has held so often has its portrait looked for on a new board."""
    floor_share: float = 0.08
    """A colour that the avatar uncovers is the floor if it has this share of the frame."""

    # Budget bars
    smallest_frame: int = 32
    """A frame with a shorter side has no room for bars or displays."""
    thickest_bar: int = 4
    """A thicker strip is part of the board."""
    shortest_bar: int = 10
    """A shorter strip is likelier to be a thing that shrinks."""
    bar_corner: int = 3
    """A thin bar that starts this near a corner of the frame may have its own colour beside it."""
    bar_margin: int = 12
    """Bars mostly lie this near an edge."""
    most_changed_regions: int = 12
    """A change of colour in more regions than this is no bar's advance."""
    most_colour_changes: int = 12
    """So many of a step's smallest changes of colour are searched for bars, which bounds the
    cost."""
    shortest_inland_bar: int = 40
    """A strip further from the edge is a bar only if it is this long."""
    thin_bar: int = 2
    """A bar further from the edge, or one that blends into a corner, is at most this thick."""

    # Displays
    display_rim: int = 2
    """Pixels this near the edge are never board."""
    display_margin: int = 8
    """Thin things this near the edge are displays."""
    thickest_display: int = 4
    """A thicker thing in the margin is part of the board."""
    least_floor: float = 0.35
    """A board with a smaller share of floor is all tiles, and a display over them may be the
    picture to make."""
    mover_shown: float = 0.3
    """A cell under a display holds a known mover if this share of it has that colour."""
    thing_shown: float = 0.7
    """The share asked for any other thing, which is more since the colour may be the display's."""
    counter_ticks: int = 3
    """A line of a display counts actions if it changes so often, under several actions, and never
    to what it was."""

    # Cursors
    cursor_reach: int = 8
    """A cursor lies within so many pixels of its click."""
    cursor_near: int = 3
    """Off the board, strokes further than this from the click are displays."""
    thinnest_rectangle: int = 3
    """The least side of a plain board's rectangle, and of an edge that cuts. A cursor is
    thinner."""
    cursor_colour_weight: float = 0.1
    """The weight of a colour that only cursors have had, since a ripple can cover most of a
    cell."""
    most_detail: int = 30
    """A plain board has at most so many pixels that differ from their rectangles."""


SETTINGS = Settings()
