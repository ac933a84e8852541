import copy

import gymnasium
import minigrid  # noqa: F401
import numpy as np
import pytest
import toy_worlds as toys
from hypothesis import example, given, settings
from hypothesis import strategies as st
from windowed_worlds import HERO, Roaming, roam

from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.language.windows import Pan
from rulegym.worldmodel.windows.surveyor import Surveyor

CORRIDOR = """
The view is a window of 3×3 cells, in which the viewer is at (1, 1) and shows as blue.
On the map, the viewer is blue, it starts on white, and an unknown cell is value 255.
Key 3 shifts the window right.
"""


@st.composite
def roamings(draw):
    height, width = draw(st.sampled_from([5, 7, 9])), draw(st.sampled_from([5, 7]))
    turns = draw(st.booleans())
    row = draw(st.integers(height // 2, height - 1)) if turns else height // 2
    seed, pitch = draw(st.integers(0, 999)), draw(st.sampled_from([1, 2]))
    return Roaming(seed, (height, width), (row, width // 2), turns, pitch)


@settings(max_examples=6)
@given(roamings())
@example(Roaming(0, (7, 7), (6, 3), turns=True))
def test_any_window_is_found_and_its_map_is_the_true_board(world):
    model = roam(SymbolicWorldModel(exceptions=False), world, 60)
    window, state = model.theory.window, model.state
    assert (window.shape, window.pivot, window.pitch) == (world.shape, world.pivot, world.pitch)
    turning = [Pan.TURN_LEFT, Pan.TURN_RIGHT, Pan.UP]
    assert [pan for _, pan in window.pans] == (turning if world.turns else [*Pan][1:5])
    is_viewer = np.isin(state.grid, window.viewer)
    places = np.argwhere(state.is_known & ~is_viewer)
    truth = world.board[*(places - np.argwhere(is_viewer)[0] + world.at).T]
    assert len(places) > np.prod(world.shape)
    assert np.array_equal(state.grid[*places.T], truth)
    assert Theory.parse(str(model.theory)) == model.theory


def wander(model, steps, seed):
    """Whether each step of MiniGrid was foreseen, of those that brought nothing new into sight."""
    env, rng, right = gymnasium.make("MiniGrid-DoorKey-6x6-v0"), np.random.default_rng(seed), []
    model.reset(env.reset(seed=seed)[0]["image"])
    for key in rng.choice([0, 1, 2, 2, 3, 4], steps):
        guess, imagined = model.predict(key), model.imagine(model.state, key).state
        model.learn(key, image := env.step(key)[0]["image"])
        assert np.array_equal(guess, imagined.view)
        assert np.array_equal(model.state.view, image)
        if model.state.unrevealed is None:
            right.append(np.array_equal(guess, image))
    return right


@pytest.fixture(scope="module")
def mapper():
    wander(model := SymbolicWorldModel(exceptions=False), 200, 0)
    return model


def test_minigrid_needs_no_wrapper(mapper):
    window = mapper.theory.window
    assert (window.pivot, window.unseen, window.shows_hand) == ((3, 6), (0, 0, 0), True)
    assert window.opaque == {(2, 5, 0), (4, 4, 2)}
    assert np.mean(wander(copy.deepcopy(mapper), 60, 1)) > 0.9


def test_with_no_map_minigrid_is_not_learned():
    model = SymbolicWorldModel(exceptions=False, maps=False)
    assert np.mean(wander(model, 30, 0)) < 0.7
    assert model.theory.window is None


def test_a_saved_window_maps_a_new_board(mapper, tmp_path):
    mapper.theory.save(path := tmp_path / "theory.txt")
    loaded = SymbolicWorldModel(Theory.load(path), exceptions=False).frozen()
    assert loaded.theory == mapper.theory
    assert np.mean(wander(loaded, 60, 2)) > 0.9
    with pytest.raises(ValueError, match="maps=True"):
        SymbolicWorldModel(loaded.theory, maps=False)


def test_an_opening_replays_all_that_was_seen_from_it():
    world = Roaming(3, pivot=(6, 3), turns=True)
    model, views = roam(SymbolicWorldModel(), world, 80), []
    model.reset(world.view())
    for key in (keys := [world.random_key() for _ in range(15)]):
        views.append(world.step(key))
        model.learn(key, views[-1])
    state = model.openings[-1]
    for key, view in zip(keys, views, strict=True):
        assert np.array_equal(model.recognise(state, key, view).view, view)
        assert np.array_equal((state := model.imagine(state, key).state).view, view)


def test_the_laws_get_a_step_without_what_it_brings_into_sight():
    model = SymbolicWorldModel(Theory.parse(CORRIDOR))
    model.reset([[1, 1, 1], [0, 9, 0], [1, 1, 1]])
    model.learn(3, [[1, 1, 1], [0, 9, 4], [1, 1, 1]])
    assert (4 in model.state.grid, 4 in model.state.unrevealed.grid) == (True, False)


def test_a_map_drops_its_far_side_in_an_endless_world():
    model = SymbolicWorldModel(Theory.parse(CORRIDOR)).frozen()
    model.reset(view := [[1, 1, 1], [0, 9, 0], [1, 1, 1]])
    for _ in range(140):
        model.learn(3, view)
    assert model.state.grid.shape == (5, 128)
    assert np.argwhere(model.state.grid == 9).tolist() == [[2, 125]]


def test_a_board_of_another_size_is_taken_as_it_is():
    model = SymbolicWorldModel(Theory.parse(CORRIDOR))
    model.reset(whole := np.eye(5, dtype=int))
    model.learn(3, whole)
    assert (model.state.window, model.predict(3).tolist()) == (None, whole.tolist())


def windows_in(first, steps):
    """The windows that a surveyor believes in at any time."""
    surveyor, found = Surveyor(sum(first.shape[2:])), []
    surveyor.begin(before := first)
    for key, after in steps:
        surveyor.see(key, before, after)
        found.append(surveyor.window)
        before = after
    return found


@pytest.mark.parametrize("build", [toys.Walking, toys.Chains, toys.Belts, toys.Wrapping])
def test_no_window_is_found_in_full_view(build):
    first = (world := build()).frame()
    keys = (world.random_action() for _ in range(80))
    assert not any(windows_in(first, ((key, (world.step(key), world.frame())[1]) for key in keys)))


@pytest.mark.parametrize("task", ["Empty-5x5", "KeyCorridorS3R1"])
@pytest.mark.parametrize("seed", range(4))
def test_the_window_is_found_in_cramped_places(task, seed):
    env, rng = gymnasium.make(f"MiniGrid-{task}-v0"), np.random.default_rng(seed)
    first, keys = env.reset(seed=seed)[0]["image"], rng.choice([0, 1, 2, 2, 3, 4, 5, 5], 120)
    window = windows_in(first, ((key, env.step(key)[0]["image"]) for key in keys.tolist()))[-1]
    assert window.pivot == (3, 6)
    assert window.pans == ((0, Pan.TURN_RIGHT), (1, Pan.TURN_LEFT), (2, Pan.LEFT))


def test_a_figure_that_crosses_a_blank_field_is_no_window():
    figure, rng = np.pad([[1, 2, 1], [0, 3, 0], [2, 0, 1]], 4), np.random.default_rng(0)
    steps, at = [], np.zeros(2, int)
    for key in rng.integers(4, size=60):
        at = (at + toys.WAYS[key]).clip(-3, 3)
        steps.append((key, np.roll(figure, at, (0, 1))))
    assert not any(windows_in(figure, steps))


def test_a_window_is_given_up_when_the_hero_leaves_its_pivot():
    first = (world := Roaming(1, clamped=True)).view()
    keys = [0, 2, 1, 3, 2, 0, 3, 1, *[world.random_key() for _ in range(200)]]
    steps = [(key, world.step(key)) for key in keys]
    assert any(view[3, 3] != HERO for _, view in steps)
    found = windows_in(first, steps)
    assert (found[7] is None, found[-1] is None) == (False, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CORRIDOR.replace("(1, 1)", "(1, 3)"), r"line 2.*outside a window"),
        (CORRIDOR.replace("is blue", "is blue or red"), r"line 3.*otherwise one"),
        (CORRIDOR.replace("on white", "on blue"), r"line 3.*must all differ"),
        (CORRIDOR.replace("shifts", "turns"), r"line 4.*turns only if"),
        (CORRIDOR + "Key 3 shifts the window up.", r"line 5.*each in one way"),
        (CORRIDOR.splitlines()[1], "needs the line 'On the map"),
        ("Nothing is seen behind red.", r"line 1.*belongs below"),
    ],
)
def test_a_mistake_in_a_window_is_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        Theory.parse(text)
