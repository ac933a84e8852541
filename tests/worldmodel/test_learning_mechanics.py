"""The model really learns each mechanic, whatever its keys and colours, and keeps it."""

import numpy as np
import pytest
import toy_worlds as toys
from toy_worlds import DOWN, LEFT, RIGHT, UP, WAYS, WORLDS, accuracy, live, teach

from rulegym.worldmodel import Controls, Ending, SymbolicWorldModel, Theory

MOST_LAWS = 12
UNLEARNED = {
    toys.Chasing: "The chaser's steps are often mispredicted.",
    toys.Crowds: "The patrols' steps are sometimes mispredicted.",
    toys.Storing: "A crate on a target, which has a third colour, takes too many laws.",
    toys.Painting: "No view holds a click that changed nothing.",
    toys.Summoning: "A jump to the click is read as moves.",
}


def case_of(build):
    if build not in UNLEARNED:
        return build
    known = pytest.mark.xfail(reason=UNLEARNED[build], raises=AssertionError, strict=True)
    return pytest.param(build, marks=known)


def press(model, world, plan, *meanings):
    """Whether each key is foreseen, on a level with this plan."""
    model.reset(world.start(plan))
    return [teach(model, world, world.keys[meaning]).right for meaning in meanings]


@pytest.mark.parametrize("build", [*map(case_of, WORLDS)], ids=lambda build: build.__name__)
def test_a_mechanic_is_learned_and_holds_on_new_levels(build):
    model, first = live(world := build(), 300)
    _, later = live(world, 100, model)
    shown = [trial for trial in later if trial.shown and trial.foreseeable]
    assert accuracy(first) < 1
    assert len(shown) >= 5
    assert accuracy(shown) >= 0.9, str(model.theory)
    assert accuracy(later) >= 0.95, str(model.theory)
    assert len(model.theory.laws) <= MOST_LAWS, str(model.theory)


@pytest.mark.parametrize("seed", range(4))
def test_walking_is_one_law_and_a_table_of_keys_within_a_few_misses(seed):
    model, trials = live(world := toys.Walking(seed), 80)
    assert dict(model.theory.controls.arrows) == {key: way for way, key in world.keys.items()}
    assert len(model.theory.laws) == 1, str(model.theory)
    assert sum(not trial.right for trial in trials) <= 8


def test_nothing_is_assumed_of_any_key():
    world, model = toys.Walking(), SymbolicWorldModel()
    world.keys = {UP: 1, DOWN: 2, LEFT: 3, RIGHT: 4}
    assert model.theory.controls == Controls()
    press(model, world, "##### #...# #.@.# #...# #####", UP)
    assert model.theory.controls.undo == ()
    assert not model.imagine(model.state, 4).known


def test_a_wrong_prior_about_the_keys_is_overruled():
    world = toys.Walking()
    keys = [world.keys[way] for way in WAYS]
    prior = Controls(tuple(zip(keys[1:], WAYS[:3], strict=True)), undo=(keys[0],))
    model, trials = live(world, 80, SymbolicWorldModel(Theory(controls=prior)))
    assert dict(model.theory.controls.arrows) == dict(zip(keys, WAYS, strict=True))
    assert model.theory.controls.undo == ()
    assert accuracy(trials[40:]) == 1


def test_a_rewrite_that_was_seen_across_is_foreseen_up_and_down():
    world = toys.Hopping(scattered_things="")
    model, _ = live(world, 60)
    world.scattered_things = "o"
    for _ in range(2):
        press(model, world, "######### #.......# #@o.o..o# #########", *[RIGHT] * 4)
        press(model, world, "######### #o..o.o@# #.......# #########", *[LEFT] * 4)
    column = "#### #..# #o.# #@.# #o.# #..# ####"
    assert press(model.frozen(), world, column, UP) == [True], str(model.theory)
    assert press(model.frozen(), world, column, DOWN) == [True], str(model.theory)


def test_a_chain_that_is_longer_than_any_seen_is_foreseen():
    model, _ = live(world := toys.Chains(), 300)
    plan = "############ #@$$$$$$$..# #..........# ############"
    assert press(model.frozen(), world, plan, RIGHT, RIGHT, RIGHT) == [True] * 3, str(model.theory)


@pytest.mark.parametrize("build", [toys.Pushing, toys.Sliding, toys.Perils, toys.Colours])
@pytest.mark.parametrize("pitch", [1, 5])
def test_laws_carry_over_to_another_scale(build, pitch):
    model, _ = live(world := build(), 200)
    world.pitch = pitch
    assert accuracy(live(world, 60, model.frozen())[1]) >= 0.95, str(model.theory)


def test_evidence_adds_up_over_levels_too_short_to_learn_from():
    model, _ = live(world := toys.Walking(level_steps=1), 120)
    world.level_steps = 20
    assert accuracy(live(world, 60, model.frozen())[1]) == 1, str(model.theory)


def test_a_law_outlasts_levels_that_have_no_use_for_it():
    model, _ = live(toys.Pushing(), 200)
    live(toys.Pushing(scattered_things=""), 400, model)
    assert accuracy(live(toys.Pushing(), 60, model.frozen())[1]) >= 0.98, str(model.theory)


def test_a_wrong_prediction_lowers_confidence_and_right_ones_restore_it():
    model, _ = live(world := toys.Walking(), 80)
    room = "####### #@....# #.....# #######"
    model.reset(frame := world.start(room))
    before = model.imagine(model.state, key := world.keys[RIGHT])
    assert before.known and before.confidence > 0.9
    model.learn(key, frame)
    model.reset(frame)
    assert model.imagine(model.state, key).confidence < before.confidence - 0.2
    live(world, 80, model)
    model.reset(world.start(room))
    assert model.imagine(model.state, key).confidence > 0.9


@pytest.mark.xfail(reason="It is narrowed by coincidences.", raises=AssertionError, strict=True)
def test_a_law_that_stops_holding_stops_predicting():
    model, _ = live(toys.Sliding(), 100)
    _, trials = live(toys.Walking(), 100, model)
    assert accuracy(trials[40:]) >= 0.95, str(model.theory)


def test_imagining_tells_a_win_from_a_loss_several_steps_ahead():
    model, _ = live(world := toys.Perils(), 200)
    model.reset(world.start("######### #~..@..o# #.......# #########"))
    for way, last in ((RIGHT, Ending.WIN), (LEFT, Ending.LOSE)):
        state, endings = model.state, []
        for _ in range(3):
            outcome = model.imagine(state, world.keys[way])
            state, endings = outcome.state, [*endings, outcome.ending]
        assert endings == [Ending.NONE, Ending.NONE, last], str(model.theory)


def test_only_the_last_coin_wins():
    model, _ = live(world := toys.Collecting(), 200)
    plan = "####### #@o.oo# #.....# #######"
    assert press(model.frozen(), world, plan, *[RIGHT] * 4) == [True] * 4, str(model.theory)


def test_the_key_is_remembered_long_after_it_has_vanished():
    model, _ = live(world := toys.Doors(), 300)
    plan, tries = "####### #o.@.d# #...o.# #######", [RIGHT, RIGHT]
    path = [*tries, LEFT, LEFT, LEFT, *[DOWN, UP] * 5, RIGHT, RIGHT, *tries]
    assert all(press(model.frozen(), world, plan, *path)), str(model.theory)
    assert world.hero == (5, 1)


def test_undo_goes_back_step_by_step_to_the_start():
    model, _ = live(world := toys.Undoing(), 200)
    plan = "######## #@$....# #......# ########"
    assert model.theory.controls.undo == (world.keys["undo"],)
    assert all(press(model.frozen(), world, plan, *[RIGHT] * 3, DOWN, *["undo"] * 5))


@pytest.mark.parametrize("budget", [12, 25, 36, 50, 100])
def test_a_budget_is_found_at_any_rate_and_its_end_is_foreseen(budget):
    _, trials = live(toys.Budget(budget=budget), 4 * budget)
    assert trials[-1].ending is Ending.LOSE
    assert all(trial.right for trial in trials[3 * budget :])


def test_a_bar_that_counts_only_one_of_two_idle_keys_is_foreseen():
    model, spent, right = SymbolicWorldModel(), 0, []

    def frame():
        picture = np.zeros((40, 40), int)
        picture[-1] = 11
        picture[-1, :spent] = 3
        return picture

    model.reset(frame())
    for key in np.random.default_rng(0).integers(2, size=60).tolist():
        guess, spent = model.predict(key), spent + key
        right.append(np.array_equal(guess, frame()))
        model.learn(key, frame())
    assert all(right[20:]), str(model.theory)
    assert "Key 0 is inert" in str(model.theory)


@pytest.mark.parametrize("seed", range(3))
def test_a_player_that_turns_has_four_facings_and_three_laws(seed):
    model, _ = live(world := toys.Turning(seed), 80)
    (looks,) = model.theory.facings
    assert {look.colours[0] for look in looks if look} == {world.colours[mark] for mark in "abcd"}
    assert len(model.theory.laws) == 3, str(model.theory)


def test_a_cost_of_each_step_is_one_law_and_the_simulator_earns_alike():
    model, _ = live(world := toys.Wrapping(), 150)
    assert "earns -1" in str(model.theory)
    model.reset(world.start("..... .@o.. ..... ..... ....."))
    simulator = model.simulator()
    for way, reward in (RIGHT, 5), (LEFT, -1):
        simulator.step(simulator.start, world.keys[way])
        assert simulator.reward == model.predict_reward(world.keys[way]) == reward


def test_the_rewards_of_a_win_and_of_a_loss_are_learned():
    model, frame = SymbolicWorldModel(), np.eye(3, dtype=int)
    for key, ending, reward in (1, Ending.WIN, 0.7), (2, Ending.LOSE, -0.25), (3, Ending.NONE, 0):
        model.reset(frame)
        model.learn_ending(key, ending, frame, reward)
    assert [model.predict_reward(key) for key in (1, 2, 3)] == [0.7, -0.25, 0], str(model.theory)
    with pytest.raises(ValueError, match="A reward is a number"):
        model.learn(1, frame, float("nan"))


MISREAD = pytest.mark.xfail(reason=UNLEARNED[toys.Storing], raises=AssertionError, strict=True)


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=MISREAD), 2, 4])
def test_a_crate_that_starts_on_its_target_is_pushed_off_it(seed):
    model, _ = live(world := toys.Storing(seed), 300)
    world.start("####### #@$...# #.....# #######")
    world.tiles[2, 1] = "o"
    (model := model.frozen()).reset(world.frame())
    assert all(teach(model, world, world.keys[RIGHT]).right for _ in "12"), str(model.theory)


def test_the_tile_that_the_player_starts_on_is_foreseen_on_later_boards():
    model, _ = live(world := toys.Walking(), 60)
    for _ in range(12):
        world.start("##### #@..# #...# #####")
        world.tiles[1, 1] = "o"
        model.reset(world.frame())
        right = teach(model, world, world.keys[RIGHT]).right
    assert right, str(model.theory)
    assert len(model.theory.laws) == 1, str(model.theory)


def test_a_thing_that_moves_at_random_gets_a_law_of_chance_and_the_player_keeps_its_own():
    class Fidgeting(toys.Walking):
        def press(self, way):
            self.walk(way)
            (cell,) = self.things
            ways = [way for way in WAYS if self.is_free(toys.beside(cell, way))]
            self.things = {toys.beside(cell, self.choose(ways)): "*"}

    world, model = Fidgeting(scattered_things="*"), SymbolicWorldModel()
    model.reset(world.start("######### #@..#...# #...#.*.# #...#...# #########"))
    for _ in range(150):
        teach(model, world, world.random_action())
    certain = [law for law in model.theory.laws if not law.chance]
    assert len(certain) == 1 < len(model.theory.laws) <= 3, str(model.theory)


def test_a_law_that_is_given_is_not_learned_again_in_other_words():
    text = str(live(toys.Walking(), 60)[0].theory)
    given = Theory.parse(text.replace("points forwards", "points forwards and the key is an arrow"))
    model, _ = live(toys.Collecting(), 100, SymbolicWorldModel(given))
    assert len(model.theory.laws) > len(given.laws) == 1
    moves = [law for law in model.theory.laws if law.effect == given.laws[0].effect]
    assert moves == [*given.laws], str(model.theory)
