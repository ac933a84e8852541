import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulegym.envs.arc3.actions import FIRST_CLICK, decode, mask_of
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.perception import entities
from rulegym.envs.errors import InputError
from rulegym.envs.palette import ARC3_PALETTE
from rulegym.envs.wrappers import (
    ActionMenu,
    EntityClicks,
    KeysOnly,
    OneHotObservation,
    RgbObservation,
)

corner, extent = st.integers(0, 60), st.integers(1, 12)
rectangles = st.lists(st.tuples(corner, corner, extent, extent, st.integers(0, 15)), max_size=8)


@given(rectangles, st.integers(1, 6))
def test_each_slot_clicks_on_a_different_one_of_the_largest_entities(drawn, slots):
    frame = np.zeros((64, 64), np.uint8)
    for x, y, width, height, colour in drawn:
        frame[y : y + height, x : x + width] = colour
    found = entities(frame)
    indices, mask = ActionMenu((), slots).offer(frame, mask_of([6]))
    assert mask.any()
    assert (indices >= FIRST_CLICK).all()
    if len(found):
        clicked = [found.owners[y, x] for _, x, y in map(decode, indices[mask])]
        assert len(set(clicked) - {-1}) == len(clicked) == min(slots, len(found))
        assert sorted(found.areas[clicked]) == sorted(found.areas)[-slots:]


def test_keys_reach_the_game_as_arc_actions_and_are_masked_by_it():
    env = KeysOnly(ArcAgi3Env("gems"), keys=(4, 7))
    env.reset(seed=0)
    *_, info = env.step(0)
    assert env.unwrapped.last_step.action == (4, 0, 0)
    assert env.action_masks().tolist() == [True, False]
    assert info["action_mask"].dtype == np.int8
    with pytest.raises(InputError, match="from 0 to 1"):
        env.step(-1)


def test_a_click_game_can_be_won_by_clicking_entities():
    env = EntityClicks(ArcAgi3Env("lamps"))
    _, info = env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(300):
        *_, info = env.step(env.action_space.sample(info["action_mask"]))
        if info["levels_completed"]:
            break
    assert info["levels_completed"] == 1


def test_observations_keep_every_colour():
    frame, _ = ArcAgi3Env().reset(seed=0)
    assert np.array_equal(OneHotObservation(ArcAgi3Env()).reset(seed=0)[0].argmax(axis=0), frame)
    assert np.array_equal(RgbObservation(ArcAgi3Env()).reset(seed=0)[0], ARC3_PALETTE[frame])
    plain, _ = gymnasium.make("RuleGym/Executor-v0").reset(seed=0)
    hot, _ = OneHotObservation(gymnasium.make("RuleGym/Executor-v0")).reset(seed=0)
    assert np.array_equal(hot["query"].reshape(11, -1).argmax(axis=0), plain["query"].ravel())
    assert np.array_equal(hot["message"], plain["message"])


def test_wrappers_in_the_wrong_order_are_refused():
    with pytest.raises(InputError, match="Apply it before"):
        EntityClicks(RgbObservation(ArcAgi3Env()))
    with pytest.raises(InputError, match="no grid of colours"):
        OneHotObservation(RgbObservation(ArcAgi3Env()))
