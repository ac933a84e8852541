import re
import shlex
from contextlib import suppress
from enum import IntEnum

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import assume, given
from hypothesis import strategies as st
from meadow import Meadow

from rulegym.envs.errors import InputError
from rulegym.envs.gridworlds import ChannelsFirst, ChannelsLast, GridWorld, Named, Tiles, World
from rulegym.envs.gridworlds.readers.choosing import UnreadEntryWarning
from rulegym.envs.gridworlds.spaces import UnplayableError
from rulegym.envs.loading import load

SEEDS = st.integers(0, 2**32 - 1)


class Showing(gymnasium.Env):
    """Shows its observations in turn."""

    action_space = spaces.Discrete(2)

    def __init__(self, space, *observations):
        self.observation_space, self.left = space, iter(observations)

    def reset(self, *, seed=None, options=None):
        return next(self.left), {}

    def step(self, action):
        return next(self.left), 0.0, False, False, {}


def started(env):
    world = env.open() if isinstance(env, World) else GridWorld(env)
    world.reset(seed=0)
    return world


def showing(array, high=255):
    return Showing(spaces.Box(0, high, array.shape, array.dtype), array)


def room(rng, height, width):
    """Walls, a few boxes, and two things that occur once."""
    board = np.ones((height, width), np.uint8)
    board[1:-1, 1:-1] = 2 * (rng.random((height - 2, width - 2)) < 0.2)
    board[1, 1], board[-2, -2] = 3, 4
    return board


def painted(board, sprites):
    tiles = sprites[board].swapaxes(1, 2)
    return tiles.reshape(len(board) * sprites.shape[1], -1, 3).astype(np.uint8)


@pytest.mark.parametrize("form", ["plain", "first", "last", "dict"])
def test_a_grid_can_be_turned_back_into_its_observation(form):
    observation, info = (world := GridWorld(Meadow(form))).reset()
    grid = info["grid_step"].frame
    assert grid.shape == {"plain": (6, 7), "dict": (8, 7)}.get(form, (6, 7, 2))
    np.testing.assert_equal(world.reader.observation(grid, {"board": 0, "score": 2}), observation)


@given(SEEDS, st.integers(4, 12), st.integers(4, 12), st.integers(5, 12), st.booleans())
def test_planes_are_read_along_their_own_axis(seed, height, width, depth, one_hot):
    planes = np.eye(depth, dtype=np.uint8)[room(np.random.default_rng(seed), height, width)]
    planes[..., 0] *= one_hot
    # A shape that speaks against the values is a doubt, unless the cells are one-hot.
    assume(one_hot or (depth not in (height, width) and min(height, width) > 4))
    for shown in (planes, np.moveaxis(planes, -1, 0)):
        np.testing.assert_equal(started(showing(shown, 1)).last_step.frame, planes)


@given(SEEDS, st.integers(5, 12), st.integers(1, 4))
def test_a_board_of_lanes_is_never_turned(seed, side, depth):
    lanes = np.random.default_rng(seed).integers(4, size=(side, 1, depth)).repeat(20, axis=1)
    with suppress(UnplayableError):
        assert started(showing(lanes)).last_step.frame.shape == lanes.shape


def test_a_doubt_about_the_channels_is_refused_and_a_wrapper_settles_it():
    blank = np.zeros((5, 9, 8), np.uint8)
    with pytest.raises(InputError, match=r"ChannelsFirst or .*ChannelsLast"):
        started(showing(blank))
    assert started(ChannelsFirst(showing(blank))).last_step.frame.shape == (9, 8, 5)
    assert started(ChannelsLast(showing(blank))).last_step.frame.shape == (5, 9, 8)


def test_a_declaration_does_not_hold_past_a_wrapper_that_turns_the_grid():
    space = spaces.Box(0, 5, (2, 6, 7), np.int32)
    turned = gymnasium.wrappers.TransformObservation(
        ChannelsLast(Meadow("last")), lambda grid: np.moveaxis(grid, -1, 0), space
    )
    assert started(turned).last_step.frame.shape == (6, 7, 2)


def test_floats_are_read_only_if_they_are_whole():
    assert started(showing(np.eye(3))).last_step.frame.tolist() == np.eye(3).tolist()
    with pytest.raises(InputError, match=r"whole numbers.* 0\.5"):
        started(showing(np.eye(3) / 2))


@pytest.mark.parametrize(
    ("space", "advice"),
    [
        (spaces.Box(0, 9, (16,), np.int64), "ReshapeObservation"),
        (spaces.Box(0, 9, (210, 160), np.int64), "128 cells a side"),
        (spaces.Box(0, 255, (210, 160, 3), np.uint8), "no repeating tiles"),
        (spaces.Box(0, 255, (64, 64, 3), np.uint8), "no repeating tiles"),
        (spaces.Dict(a=spaces.Discrete(2)), "ObservationWrapper"),
        (spaces.Tuple([spaces.Discrete(2)]), "ObservationWrapper"),
    ],
)
def test_another_observation_space_is_named_with_a_remedy(space, advice):
    space.seed(0)
    with pytest.raises(InputError, match=f"{type(space).__name__}.*{advice}"):
        started(Showing(space, space.sample()))


def characters(grid):
    return ["".join(map(chr, row)) for row in grid[..., 0]]


def test_a_lake_is_read_from_its_text_without_the_caption():
    world = started(World("FrozenLake-v1", {"is_slippery": False}))
    step = world.step(1)[4]["grid_step"]
    assert characters(step.frame) == ["SFFF", "FHFH", "FFFH", "HFFG"]
    assert np.argwhere(step.frame[..., 2]).tolist() == [[1, 0]]
    assert step.names.values[2][step.frame[1, 0, 2]] == "red"
    assert (step.names.actions[1], step.names.values[0][ord("H")]) == ("down", "H")
    hole, start = world.step(2)[4]["grid_step"].frames
    assert (hole[1, 1, 2] > 0, start[0, 0, 2] > 0) == (True, True)


def test_columns_that_only_space_the_cells_are_left_out():
    assert characters(started(World("CliffWalking-v1")).last_step.frame)[3] == "xCCCCCCCCCCT"


def read_text(*renderings):
    """The rows that are read from each rendering of an episode."""
    env = Showing(spaces.Discrete(1), *[0] * len(renderings))
    env.render_mode, env.render = "ansi", iter(renderings).__next__
    world = started(env)
    grids = [world.last_step.frame, *(world.step(0)[4]["grid_step"].frame for _ in renderings[1:])]
    return [[row.rstrip() for row in characters(grid)] for grid in grids]


@pytest.mark.parametrize("above", ["", "Score: 0\n", "t=3\n\n", "Score: 0\nSteps: 0\n"])
@pytest.mark.parametrize("below", ["\n", "\n\nsteps 0\ncoins 0\n"])
@pytest.mark.parametrize(
    "board",
    [
        ["  ####", "###  #", "#    #", "#  @ ##", "#######"],
        ["########", "#.@...G#", "########"],
        ["     ", "  @ $", "     "],
        ["rrggr", "bypbo", "gbyrp"],
        ["SFFG"],
    ],
)
def test_a_board_of_text_is_read_whole_and_without_its_captions(above, board, below):
    assert read_text(above + "\n".join(board) + below) == [[row.rstrip() for row in board]]


def test_a_message_that_comes_and_goes_does_not_move_the_board():
    board = "#####\n#.@G#\n#####"
    shown = read_text(board, f"You moved\n{board}", f"Ouch!\n\n{board}", board)
    assert shown == [board.splitlines()] * 4
    assert read_text(f"t=0\n{board}", f"You moved\nt=1\n{board}") == [board.splitlines()] * 2


def test_a_score_in_the_digits_of_the_board_stays_a_caption():
    assert read_text("Score: 0\n020\n000", "Score: 2002002\n020\n000")[1] == ["020", "000"]


def test_a_first_row_stays_when_it_empties_or_gets_new_marks():
    assert read_text("Score: 0\n o\n\n===", "Score: 0\n\n o\n===")[1] == ["", " o", "==="]
    assert read_text("020\n000", "486\n000")[1] == ["486", "000"]


def test_no_two_states_of_the_taxi_look_alike():
    world = started(World("Taxi-v4"))
    taxi, looks = world.unwrapped, set()
    states = [s for s in range(500) if len({*[*taxi.decode(s)][2:]}) == 2]
    for taxi.s in states:
        looks.add(world.reader.grid(None).tobytes())
    assert len(looks) == len(states)


def test_a_text_world_that_does_not_render_is_told_how():
    with pytest.raises(InputError, match='render_mode="ansi"'):
        GridWorld(gymnasium.make("FrozenLake-v1"))


@given(SEEDS, st.integers(6, 14), st.integers(6, 14), st.integers(3, 9), st.integers(1, 3))
def test_a_picture_is_read_as_its_tiles(seed, height, width, side, scale):
    rng = np.random.default_rng(seed)
    board, palette = room(rng, height, width), rng.integers(70, 256, (4, 3))
    sprites = palette[rng.integers(4, size=(5, side, side))].repeat(scale, 1).repeat(scale, 2)
    world = started(showing(picture := painted(board, sprites)))
    grid = world.last_step.frame
    assert grid.shape == board.shape
    assert (
        len({*zip(board.flat, grid.flat, strict=True)}) == len({*board.flat}) == len({*grid.flat})
    )
    assert len({*world.last_step.names.values[0].values()}) == len({*grid.flat})
    np.testing.assert_equal(world.draw(grid), picture)


@given(SEEDS, st.integers(1, 9), st.booleans())
def test_plain_squares_are_cells_and_so_are_plain_pixels(seed, side, channels_first):
    rng = np.random.default_rng(seed)
    board, colours = room(rng, 8, 11), rng.integers(70, 256, (5, 1, 1, 3))
    picture = painted(board, colours.repeat(side, 1).repeat(side, 2))
    shown = np.moveaxis(picture, -1, 0) if channels_first else picture
    assert started(showing(shown)).last_step.frame.shape[:2] == board.shape


@given(SEEDS, st.integers(4, 24), st.integers(1, 3))
def test_plain_squares_inside_a_margin_are_cells(seed, side, margin):
    rng = np.random.default_rng(seed)
    board, colours = room(rng, 8, 11), rng.integers(70, 256, (5, 1, 1, 3))
    picture = painted(board, colours.repeat(side, 1).repeat(side, 2))
    framed = np.pad(picture, [(margin, margin), (margin, margin), (0, 0)])
    assert started(showing(framed)).last_step.frame.shape == board.shape


def test_a_board_of_floats_comes_before_a_small_table_of_integers():
    space = spaces.Dict(map=spaces.Box(0, 9, (6, 7)), bag=spaces.Box(0, 9, (2, 2), int))
    shown = {"map": np.ones((6, 7), np.float32), "bag": np.eye(2, dtype=int)}
    assert started(Showing(space, shown)).last_step.frame.shape == (8, 7)


def test_a_tile_has_one_number_whatever_was_seen_before_it():
    rng = np.random.default_rng(0)
    board, sprites = room(rng, 7, 7), rng.integers(256, size=(5, 4, 4, 3))
    one, other = (started(showing(painted(b, sprites))).last_step.frame for b in (board, board.T))
    np.testing.assert_equal(one, other.T)


def test_declared_tiles_are_believed():
    noise = np.random.default_rng(0).integers(256, size=(8, 12, 3), dtype=np.uint8)
    assert started(Tiles(showing(noise), 4, 3)).last_step.frame.shape == (2, 4)


def test_pictures_whose_light_keeps_changing_are_refused_within_forty_steps():
    rng = np.random.default_rng(0)
    picture = painted(room(rng, 9, 9), rng.integers(200, size=(5, 7, 7, 3)))
    world = started(Showing(showing(picture).observation_space, *(picture + n for n in range(41))))
    with pytest.raises(InputError, match="not made of a fixed set of tiles"):
        [world.step(0) for _ in range(40)]


def test_minigrid_has_its_names_and_its_picture_has_its_cells():
    pytest.importorskip("minigrid")
    task = "minigrid:MiniGrid-DoorKey-5x5-v0"
    full = started(World(task, {}, ("minigrid.wrappers:FullyObsWrapper",))).last_step
    assert full.frame.shape == (5, 5, 3)
    assert (full.names.actions[2], full.names.values[0][5]) == ("forward", "key")
    drawn = started(World(task, {}, ("minigrid.wrappers:RGBImgObsWrapper",))).last_step
    assert (drawn.frame.shape, drawn.names.channels) == ((5, 5), ())


def test_minatar_is_registered_when_it_is_named():
    pytest.importorskip("minatar")
    step = started(World("minatar:MinAtar/Breakout-v1")).last_step
    assert (step.frame.shape, step.names.actions) == ((10, 10, 4), ("wait", "left", "right"))
    assert "ball" in step.names.channels


@pytest.mark.parametrize("game", ["Asterix", "Freeway", "Seaquest", "SpaceInvaders"])
def test_minatar_has_its_channels_last_whatever_their_number(game):
    pytest.importorskip("minatar")
    observation, info = World(f"minatar:MinAtar/{game}-v1").open().reset(seed=0)
    np.testing.assert_equal(info["grid_step"].frame, observation)


SATCHEL = spaces.Dict(
    terrain=spaces.Box(0, 3, (4, 5), np.uint8),
    things=spaces.MultiBinary((2, 4, 5)),
    bag=spaces.Dict(keys=spaces.Discrete(3, start=-1), gems=spaces.Box(0, 9, (6,), np.int16)),
    mission=spaces.Text(9),
)


@given(SEEDS)
def test_a_dicts_arrays_are_channels_and_its_small_entries_lie_under_the_board(seed):
    SATCHEL.seed(seed)
    first, other = SATCHEL.sample(), SATCHEL.sample()
    world = started(Showing(SATCHEL, first))
    grid, names = world.last_step.frame, world.last_step.names
    assert (grid.shape, names.channels) == ((7, 5, 3), ("terrain", "things 0", "things 1"))
    assert names.values[0][grid[5, 0, 0]] == f"bag keys {first['bag']['keys']}"
    assert world.last_step.bounds[1] >= grid.max()
    again = world.reader.observation(grid, other)
    np.testing.assert_equal(again, first | {"mission": other["mission"]})


def test_arrays_of_any_integer_types_stack_as_integers():
    space = spaces.Dict(a=spaces.Box(0, 3, (4, 5), np.uint64), b=spaces.Box(-1, 3, (4, 5), int))
    assert started(Showing(space, space.sample())).last_step.frame.dtype == np.int64


def test_what_is_left_of_a_dict_is_named_with_a_wrapper_that_chooses_it():
    space = spaces.Dict(atlas=spaces.MultiBinary((12, 12)), view=spaces.MultiBinary((9, 9)))
    env = Showing(space, space.sample(), space.sample())
    with pytest.warns(UnreadEntryWarning, match="read from atlas.* do not see view") as warned:
        assert started(env).last_step.frame.shape == (12, 12)
    _, wrapper = shlex.split(re.findall(r"--wrapper '.*'", str(warned[0].message))[0])
    assert started(load(wrapper)(env)).last_step.frame.shape == (9, 9)


class Ways(IntEnum):
    GO_UP, DOWN, LEFT, RIGHT = range(4)


@pytest.mark.parametrize(
    "own",
    [
        {"action_names": ["go up", "down", "left", "right"]},
        {"get_action_meanings": lambda: ["go up", "down", "left", "right"]},
        {"Actions": Ways},
        {"actions": Ways, "action_names": 4},
    ],
)
def test_a_world_names_its_own_actions(own):
    vars(env := Meadow()).update(own)
    assert started(env).last_step.names.actions == ("go up", "down", "left", "right")


def test_the_users_names_overrule_the_worlds_and_must_fit():
    vars(env := Meadow()).update(action_names=[*"udlr"], value_names=["grass", "wall"])
    names = started(Named(env, actions=[*"nswe"], values={1: "hedge"})).last_step.names
    assert (names.actions, names.values) == ((*"nswe",), ({0: "grass", 1: "hedge"},))
    for given_names, cause in [
        ({"actions": ["up"]}, "4 actions, and 1 are named"),
        ({"channels": ["a", "b"]}, "no channels"),
        ({"values": "grass"}, "list of strings"),
    ]:
        with pytest.raises(InputError, match=cause):
            started(Named(Meadow(), **given_names))
