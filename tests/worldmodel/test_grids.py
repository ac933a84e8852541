"""Any grid will do, and anything else is refused with its cause."""

import numpy as np
import pytest
import toy_worlds as toys
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_worlds import accuracy, live

from rulegym.worldmodel import Ending, GridSpec, SymbolicWorldModel
from rulegym.worldmodel.grids import members, set_of

BLANK = np.zeros((5, 9), int)
WILD = {
    "noise": lambda side, n: np.random.default_rng(n).integers(256, size=(side, side)),
    "two-colour noise": lambda side, n: np.random.default_rng(n).integers(2, size=(side, side)),
    "checkerboard": lambda side, n: (np.indices((side, side)).sum(axis=0) + n) % 2,
    "stripes": lambda side, n: (np.indices((side, side))[1] + n) % 256,
}


def test_a_lamp_of_one_pixel_is_learned():
    model, lamp, met = SymbolicWorldModel(), 0, set()
    model.reset([[lamp]])
    for key in np.random.default_rng(0).integers(2, size=40).tolist():
        guess, step, lamp = model.predict(key), (lamp, key), 255 - lamp if key else lamp
        assert guess.tolist() == [[lamp]] or step not in met, str(model.theory)
        met.add(step)
        model.learn(key, [[lamp]])
    assert len(met) == 4


@pytest.mark.parametrize(
    ("size", "pitch", "shape"),
    [((7, 3), 1, (5, 9)), ((1, 20), 1, (22, 3)), ((6, 6), 16, (128, 128)), ((126, 3), 1, (5, 128))],
)
def test_walking_is_learned_on_a_grid_of_any_shape(size, pitch, shape):
    model, trials = live(toys.Walking(size=size, pitch=pitch), 140)
    assert model.state.frame.shape == shape
    assert accuracy(trials[80:]) >= 0.95, str(model.theory)


def test_a_pixel_is_followed_on_the_largest_grid():
    model, trials = live(toys.Walking(size=(126, 126), pitch=1, scattered_tiles="#" * 60), 40)
    assert model.state.frame.shape == (128, 128)
    assert accuracy(trials[20:]) >= 0.9, str(model.theory)


def test_levels_may_differ_in_size():
    model, _ = live(world := toys.Pushing(), 200)
    for world.size in (12, 4), (4, 9), (20, 20), (6, 6):
        assert accuracy(live(world, 20, model)[1]) >= 0.95, str(model.theory)


@pytest.mark.parametrize("build", [toys.Pushing, toys.Perils, toys.Colours])
def test_values_and_keys_may_run_up_to_255(build):
    world = build(palette=range(240, 256), keys=(0, 6, 200, 255))
    assert accuracy(live(world, 260)[1][200:]) >= 0.95


@pytest.mark.parametrize("apart", [16, 62, 64, 128])
def test_values_are_not_taken_for_others_that_lie_a_word_apart(apart):
    world = toys.Perils(keys=(1, 2, 1 + apart, 2 + apart))
    world.colours = {".": 1, "#": 1 + apart, "o": 2, "~": 2 + apart, "@": 3}
    model, trials = live(world, 260)
    assert accuracy(trials[200:]) >= 0.95, str(model.theory)


def test_a_click_may_have_any_number():
    model, frame = SymbolicWorldModel(spec=GridSpec(click=40)), BLANK.copy()
    model.reset(frame)
    for x, y in (1, 1), (4, 3), (7, 1), (2, 3):
        frame[y, x] = 9
        model.learn((40, x, y), frame)
    assert np.array_equal(model.predict((6, 5, 0)), model.predict(6))
    frame[0, 5] = 9
    assert np.array_equal(model.predict((40, 5, 0)), frame), str(model.theory)


@pytest.mark.parametrize("side", [24, 128])
@pytest.mark.parametrize("picture", WILD)
def test_wild_frames_are_followed_and_leave_the_model_usable(picture, side):
    model, _ = live(world := toys.Walking(), 60)
    model.reset(WILD[picture](side, 0))
    for n, action in enumerate([world.keys[toys.UP], 200, (6, side - 1, side - 1)], 1):
        model.learn(action, frame := WILD[picture](side, n))
        assert np.array_equal(model.state.frame, frame)
    assert accuracy(live(world, 40, model)[1]) >= 0.9, str(model.theory)


@st.composite
def lawless_lives(draw):
    """Boards of any shape, on which boxes are drawn, copied and shifted for no reason."""
    generator = np.random.default_rng(draw(st.integers(0, 2**32)))
    sides = st.sampled_from([1, 2, 3, 5, 9, 16, 33, 64, 128])
    palette = draw(st.lists(st.integers(0, 255), min_size=2, max_size=5))
    life = []
    for _ in range(draw(st.integers(1, 2))):
        shape, pitch = (draw(sides), draw(sides)), draw(st.sampled_from([1, 3, 8, 32]))
        cells = generator.choice(palette, [-(-side // pitch) for side in shape])
        cells[generator.random(cells.shape) < draw(st.sampled_from([0, 0.8, 0.99]))] = palette[0]
        frame = cells.repeat(pitch, 0).repeat(pitch, 1)[: shape[0], : shape[1]]
        life.append((None, frame))
        for edit in draw(st.lists(st.sampled_from(range(6)), min_size=1, max_size=8)):
            frame = _edited(frame, edit, palette, generator)
            y, x = generator.integers(shape).tolist()
            life.append((draw(st.sampled_from([0, 1, 2, 200, (6, x, y)])), frame))
    return life


def _edited(frame, edit, palette, generator):
    frame, shift = frame.copy(), generator.integers(-3, 4, size=2)
    (top, left), (height, width) = generator.integers(frame.shape), generator.integers(1, 20, 2)
    box = frame[top : top + height, left : left + width]
    if edit == 0:
        box[:] = generator.choice(palette)
    elif edit == 1:
        box[:] = np.roll(box, shift, (0, 1))
    elif edit == 2:
        box[:] = generator.choice(palette, box.shape)
    elif edit == 3:
        frame = np.roll(frame, shift, (0, 1))
    elif edit == 4:
        frame[-1], frame[-1, :left] = palette[0], palette[1]
    return frame


@settings(max_examples=30)
@given(lawless_lives(), st.sampled_from(Ending))
def test_the_state_shows_the_true_frame_whatever_the_frames(life, ending):
    model = SymbolicWorldModel()
    for action, frame in life:
        if action is None:
            model.reset(frame)
        else:
            guess, simulator = model.predict(action), model.simulator()
            assert (guess.shape, guess.dtype) == (frame.shape, frame.dtype)
            assert simulator.frame(simulator.step(simulator.start, action)[0]).shape == frame.shape
            assert np.array_equal(model.recognise(model.state, action, frame).frame, frame)
            model.learn(action, frame)
        assert np.array_equal(model.state.frame, frame)
        simulator = model.simulator()
        assert np.array_equal(simulator.frame(simulator.start), frame)
    if ending:
        model.learn_ending(1, ending)


@given(st.sets(st.integers(-1, 255)))
def test_a_set_of_values_gives_its_members_back(values):
    assert members(set_of(values)) == sorted(values)


@pytest.mark.parametrize(
    "frame",
    [BLANK.tolist(), BLANK.astype(bool), BLANK.astype(">i2"), np.zeros((9, 10), np.int8).T[::2]],
    ids=["lists", "flags", "big-endian", "strided"],
)
def test_a_frame_may_come_in_any_form_of_integers(frame):
    model = SymbolicWorldModel()
    model.reset(frame)
    assert np.array_equal(model.predict(np.int64(3)), BLANK)
    assert np.array_equal(model.predict(np.array([6, 8, 4])), BLANK)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (np.zeros((129, 4), int), "1 to 128"),
        (np.zeros((0, 4), int), "1 to 128"),
        (np.zeros((5, 9, 3), int), "no channels"),
        (np.zeros((1, 64, 64), int), "up to 32 channels"),
        (BLANK + 2**31, "32-bit"),
        (BLANK + 0.5, "integers"),
        ([[0, 1], [0]], "shape"),
        (None, "shape"),
        ((BLANK, {}), r"frame, info = env.reset\(\)"),
        ({"image": BLANK}, "dict with the keys"),
    ],
)
def test_a_bad_frame_names_its_cause_and_changes_nothing(frame, cause):
    model = SymbolicWorldModel()
    model.reset(BLANK)
    state, theory = model.state, model.theory
    for call in (model.reset, lambda f: model.learn(1, f), lambda f: model.follow(1, f)):
        with pytest.raises(ValueError, match=cause):
            call(frame)
    assert model.state is state
    assert model.theory is theory


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (256, "0 to 255"),
        (-1, "0 to 255"),
        ((0, 0, 0), "reset"),
        ((6, 9, 0), "off the 9 by 5 frame"),
        ((6, 0, -1), "off the 9 by 5 frame"),
        ((6, 1), "three integers"),
        (1.0, "an integer"),
        ("up", "an integer"),
        (None, "an integer"),
    ],
)
def test_a_bad_action_names_its_cause_everywhere(action, cause):
    model = SymbolicWorldModel()
    model.reset(BLANK)
    state, simulator = model.state, model.simulator()
    for call in (
        model.predict,
        model.predict_ending,
        lambda a: model.learn(a, BLANK),
        lambda a: model.learn_ending(a, Ending.WIN),
        lambda a: simulator.step(simulator.start, a),
    ):
        with pytest.raises(ValueError, match=cause):
            call(action)
    assert model.state is state


def test_a_frame_of_another_size_needs_a_reset():
    model = SymbolicWorldModel()
    model.reset(BLANK)
    with pytest.raises(ValueError, match="reset"):
        model.learn(1, BLANK.T)
