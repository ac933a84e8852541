"""The model on worlds that are drawn: sprites, clicks, budget bars and cells with attributes."""

import gymnasium
import numpy as np
import pytest
from layered_worlds import ARROWS, SOLID, live, push

from rulegym.worldmodel import SymbolicWorldModel, Theory

KEYS = Theory(arrows=((1, 3), (2, 0), (3, 2), (4, 1)), undo=(7,))
"""In the order of `ARROWS`."""


def scores(model, first, step, actions):
    """Whether each step is predicted exactly. `step` gives the frame that an action leads to."""
    model.reset(first)
    right = []
    for action in actions:
        guess, frame = model.predict(action), step(action)
        right.append(np.array_equal(guess, frame))
        model.learn(action, frame)
    return np.array(right)


def enlarged(scale):
    return lambda grid: np.pad(grid[..., SOLID].repeat(scale, 0).repeat(scale, 1), 32 - 4 * scale)


@pytest.mark.parametrize("seed", range(3))
def test_laws_hold_at_another_scale(seed):
    model, rng = SymbolicWorldModel(exceptions=False), np.random.default_rng(seed)
    live(model, push, rng, 8, enlarged(7))
    assert live(model.frozen(), push, rng, 3, enlarged(5)) >= 0.95


@pytest.mark.parametrize("seed", range(3))
def test_a_sprite_turns_uncovers_the_backdrop_and_spends_a_bar(seed):
    rng, backdrop = np.random.default_rng(seed), np.full((64, 64), 3)
    backdrop[9:54, 9:54], backdrop[23:26, 12:50:3] = 5, 1
    ship = np.array([[8, -1, -1], [8, 11, 8], [8, -1, -1]])
    state = {"at": np.array([30, 30]), "turns": 0, "steps": 0}

    def step(key):
        if key:
            to = state["at"] + 3 * ARROWS[key - 1]
            state["at"] = to if min(to) >= 9 and max(to) <= 51 else state["at"]
            state["turns"], state["steps"] = (0, 1, 3, 2)[key - 1], state["steps"] + 1
        frame, (y, x), look = backdrop.copy(), state["at"], np.rot90(ship, state["turns"])
        np.copyto(frame[y : y + 3, x : x + 3], look, where=look >= 0)
        frame[63] = np.where(np.arange(64) < state["steps"] // 3, 0, 14)
        return frame

    model = SymbolicWorldModel(KEYS)
    assert scores(model, step(0), step, rng.integers(1, 5, 150).tolist())[75:].mean() >= 0.93
    assert len(model.theory.gauges) == 1
    assert "turns to face" in str(model.theory)
    assert Theory.parse(str(model.theory)) == model.theory


def lamps(state):
    frame = np.full((64, 64), 4)
    for (row, column), lit in np.ndenumerate(state):
        frame[5 + 9 * row : 12 + 9 * row, 5 + 9 * column : 12 + 9 * column] = 11 if lit else 9
    return frame


@pytest.mark.parametrize("seed", range(3))
def test_lights_out_is_learned_from_clicks(seed):
    rng = np.random.default_rng(seed)
    state = rng.random((6, 6)) < 0.5

    def step(action):
        gaps = abs(np.indices(state.shape).T - np.array(action[:0:-1]) // 9).sum(axis=2).T
        state[gaps <= 1] ^= True
        return lamps(state)

    clicks = [(6, 8 + 9 * x, 8 + 9 * y) for x, y in rng.integers(6, size=(40, 2)).tolist()]
    assert scores(SymbolicWorldModel(exceptions=False), lamps(state), step, clicks)[20:].all()


@pytest.mark.parametrize("seed", range(3))
def test_a_cycle_of_five_colours_is_one_law(seed):
    rng, model = np.random.default_rng(seed), SymbolicWorldModel(exceptions=False)
    tiles = rng.integers(5, size=(8, 8))

    def click(action):
        tiles[action[2] // 8, action[1] // 8] += 1
        return (8 + tiles % 5).repeat(8, 0).repeat(8, 1)

    clicks = [(6, *place) for place in rng.integers(64, size=(60, 2)).tolist()]
    assert scores(model, click((6, 0, 0)), click, clicks)[30:].all(), str(model.theory)
    assert len(model.theory.laws) == 1, str(model.theory)


@pytest.mark.parametrize("seed", range(3))
def test_the_mark_of_a_click_is_one_thing_that_fades(seed):
    rng, model = np.random.default_rng(seed), SymbolicWorldModel(exceptions=False)
    ground, marks = rng.integers(3, size=(8, 8)).repeat(8, 0).repeat(8, 1), [None, None]

    def step(action):
        marks[:] = (action[1:], None) if action != 5 else (None, marks[0])
        frame = ground.copy()
        for arm, place in zip((2, 1), marks, strict=True):
            if place:
                x, y = place
                frame[y, x - arm : x + arm + 1] = frame[y - arm : y + arm + 1, x] = 11
        return frame

    places = rng.integers(8, 56, size=(20, 2)).tolist()
    actions = [action for place in places for action in ((6, *place), 5, 5)]
    assert scores(model, ground, step, actions)[30:].all(), str(model.theory)


def test_a_step_shows_that_cells_are_smaller_than_they_seemed():
    cells = np.random.default_rng(0).integers(3, size=(8, 8)).repeat(2, 0).repeat(2, 1)
    model = SymbolicWorldModel()
    model.reset(cells.repeat(4, 0).repeat(4, 1))
    assert model.state.setting.lattice.pitch == 8
    for y, x in ((3, 3), (3, 9), (9, 5), (11, 11)):
        cells[y, x] = 9
    model.learn(5, cells.repeat(4, 0).repeat(4, 1))
    assert model.state.setting.lattice.pitch == 4


def test_a_ring_of_tiles_is_turned_by_a_table_of_places():
    ring = [(10, x) for x in range(10, 50, 6)] + [(16, x) for x in range(46, 4, -6)]
    colours = np.random.default_rng(0).integers(8, 15, len(ring)).tolist()

    def step(key):
        colours[:] = colours[key:] + colours[:key]
        frame = np.zeros((64, 64), int)
        for (y, x), colour in zip(ring, colours, strict=True):
            frame[y : y + 4, x : x + 4] = colour
        frame[40:43, 3:8] = 2
        return frame

    assert scores(SymbolicWorldModel(exceptions=False), step(0), step, [1] * 12)[4:].all()


def test_a_key_is_found_to_undo():
    past = [5]

    def step(key):
        if key == 2 and len(past) > 1:
            past.pop()
        elif key < 2:
            past.append(past[-1] + 1 - 2 * key)
        return (np.arange(30) == past[-1] + 10)[None].astype(int)

    model = SymbolicWorldModel(exceptions=False)
    keys = np.random.default_rng(0).integers(3, size=90).tolist()
    assert scores(model, step(3), step, keys)[60:].all()
    assert model.theory.undo == (2,)


@pytest.mark.parametrize("seed", range(3))
def test_minigrids_channels_turn_out_to_describe_one_thing(seed):
    wrappers = pytest.importorskip("minigrid.wrappers")
    env = wrappers.FullyObsWrapper(gymnasium.make("MiniGrid-Empty-Random-6x6-v0"))
    model, rng, right = SymbolicWorldModel(exceptions=False), np.random.default_rng(seed), []
    for episode in range(10):
        first, keys = env.reset(seed=episode)[0]["image"], rng.integers(3, size=25).tolist()
        right.append(scores(model, first, lambda key: env.step(key)[0]["image"], keys).mean())
    assert not model.theory.is_layered
    assert np.mean(right[6:]) >= 0.95


def test_a_maze_of_many_pillars_is_learned_like_a_small_one():
    maze, at = np.zeros((128, 128), int), np.array([60, 60])
    maze[1::2, 1::2] = 1

    def step(key):
        at[:] += ARROWS[key] * (not maze[*(at + ARROWS[key])])
        frame = maze.copy()
        frame[*at] = 2
        return frame

    keys = np.random.default_rng(0).integers(4, size=40).tolist()
    assert scores(SymbolicWorldModel(exceptions=False), step(0), step, keys)[15:].all()


def test_a_scroll_leaves_no_sprites_or_laws_behind():
    rng = np.random.default_rng(0)
    wide = np.zeros((64, 160), int)
    for y, x in rng.integers((60, 156), size=(60, 2)):
        wide[y : y + 3, x : x + 4] = rng.integers(1, 4)
    model = SymbolicWorldModel(KEYS)
    model.reset(wide[:, :64])
    for left in range(6, 60, 6):
        model.learn(4, wide[:, left : left + 64])
    assert (model.theory.sprites, model.theory.laws) == ((), ())


def test_a_board_too_sparse_to_show_its_cells_gets_them_from_a_known_sprite():
    model = SymbolicWorldModel(
        Theory.parse("""
        Key 4 points right.
        A blue block is a sprite of one cell.
        A blue block moves forwards if the key points forwards.
        """)
    )
    frame = np.zeros((64, 64), int)
    frame[24:32, 16:24], frame[57:60, 3:20:4], frame[9:12, 41:44] = 9, 3, 5
    model.reset(frame)
    expected = frame.copy()
    expected[24:32, 16:24], expected[24:32, 24:32] = 0, 9
    assert np.array_equal(model.predict(4), expected)
    assert model.state.setting.lattice.pitch == 8


def test_a_large_plain_board_is_read_as_cells_even_if_its_first_step_is_a_push():
    grid = np.where(np.random.default_rng(0).random((100, 100)) < 0.2, 2, 0)
    grid[50, 40:50] = 3, 2, *[0] * 8
    model = SymbolicWorldModel()
    model.reset(grid)
    for x in range(40, 44):
        guess, grid[50, x : x + 3] = model.predict(0), (0, 3, 2)
        model.learn(0, grid)
    assert model.state.setting.lattice.pitch == 1
    assert np.array_equal(guess, grid)


def patrolled(state):
    """A walker, and guards that face their way along a row and a column which cross."""
    frame, guard = np.full((64, 64), 5), np.array([[12, 12, 12], [12, 12, 15], [12, 12, 12]])
    frame[2:5, 9:13], frame[58, 7:50:7] = 1, 2
    for (y, x), turns in state["guards"]:
        frame[y : y + 3, x : x + 3] = np.rot90(guard, turns)
    frame[52:55, state["x"] : state["x"] + 3] = 9
    return frame


def patrol(state, key):
    """The guards take a step whenever the walker does, and turn round at the ends."""
    if key in (3, 4):
        state["x"] += 6 if key == 4 else -6
        for guard in state["guards"]:
            guard[0] = guard[0] + 6 * np.array([(0, 1), (-1, 0), (0, -1), (1, 0)][guard[1]])
            guard[1] = (guard[1] + 2) % 4 if {9, 45} & {*guard[0].tolist()} else guard[1]
    return patrolled(state)


def test_what_moves_whenever_the_walker_does_is_not_taken_for_its_own_reason():
    state, rng = {"x": 27, "guards": [[np.array([27, 15]), 0]]}, np.random.default_rng(0)
    keys = [key for _ in range(8) for key in (*rng.permutation([3, 4]).tolist(), 5)]
    model = SymbolicWorldModel(KEYS, exceptions=False)
    scores(model, patrolled(state), lambda key: patrol(state, key), keys)
    assert (model.predict(5) == patrolled(state)).all()
    assert ((model.predict(4) > 11) == (patrol(state, 4) > 11)).all()


def test_of_two_like_things_that_meet_one_is_behind_the_other():
    starts = [[np.array([27, 15]), 0], [np.array([15, 27]), 3], [np.array([39, 15]), 0]]
    state, model = {"x": 27, "guards": starts}, SymbolicWorldModel(KEYS, exceptions=False)
    scores(model, patrolled(state), lambda key: patrol(state, key), [3, 4])
    movers = [thing for thing in model.state.entities if thing.kind == "mover"]
    guards = sorted((thing.y, thing.x) for thing in movers if thing.colour == 12)
    assert guards == [(27, 27), (27, 27), (39, 27)]


def test_a_bridge_that_a_button_swings_is_no_sprite():
    def swung(turns):
        frame = np.full((64, 64), 5)
        frame[50:55, 50:57], frame[21:25, 21:25] = 11, 13
        frame[np.s_[21:25, 15:21] if turns % 2 else np.s_[15:21, 21:25]] = 8
        return frame

    model, turns = SymbolicWorldModel(KEYS), iter(range(1, 7))
    assert scores(model, swung(0), lambda _: swung(next(turns)), [(6, 52, 52)] * 6)[2:].all()
    assert not model.theory.sprites


def test_arrows_keep_their_ways_where_a_twin_goes_against_them():
    rng, place = np.random.default_rng(0), np.array([4, 2])

    def step(key):
        place[:] = (place + ARROWS[key - 1] * bool(key)).clip(0, (7, 3))
        cells = np.full((8, 9), 5)
        cells[place[0], [place[1], 8 - place[1]]] = 10
        return np.pad(cells.repeat(6, 0).repeat(6, 1), ((8, 8), (5, 5)), constant_values=3)

    model = SymbolicWorldModel(KEYS)
    scores(model, step(0), step, [3, 1, 4, 1, *rng.integers(1, 5, 70).tolist()])
    assert model.theory.arrows == KEYS.arrows
