"""Let a player loose on the toy worlds."""

import numpy as np

from rulegym.envs.arc3.actions import decode, mask_of
from rulegym.envs.arc3.steps import GameState
from rulegym.worldmodel import SymbolicWorldModel


def states_of(frames, model=None):
    """The states in which a model sees some frames, all of which follow from one key."""
    model = model or SymbolicWorldModel()
    model.reset(frames[0])
    states = [model.state]
    for frame in frames[1:]:
        model.learn(5, frame)
        states.append(model.state)
    return states


def info_of(available, levels=0, lost=False, frames=()):
    state = GameState.GAME_OVER if lost else GameState.NOT_FINISHED
    return {
        "levels_completed": levels,
        "win_levels": 9,
        "state": int(state),
        "action_mask": mask_of(available).astype(np.int8),
        "frames": frames,
    }


def play_levels(player, levels, won, limit, lost=lambda world: False, available=(1, 2, 3, 4)):
    """The actions taken on each level that was won. `levels` holds functions that make worlds."""
    world, taken = levels[0](), [[]]
    frame, info = world.frame(), info_of(available)
    player.reset(frame, info)
    for _ in range(limit):
        action = decode(player.act(frame, info))
        taken[-1].append(action)
        if action[0] == 0:
            world = levels[len(taken) - 1]()
        frames = (world.step(action) if action[0] else world.frame(),)
        if won(world):
            if len(taken) == len(levels):
                return taken
            world = levels[len(taken)]()
            taken.append([])
            frames += (world.frame(),)
        frame, info = frames[-1], info_of(available, len(taken) - 1, lost(world), frames)
    return taken[:-1]
