"""Let a player loose on the toy worlds, and build what its parts are given."""

import numpy as np

from rulegym.agents.players.counters import Counters
from rulegym.agents.players.foresight.guess import Experience
from rulegym.agents.players.motion import find_bodies
from rulegym.agents.players.scenery import Scenery
from rulegym.agents.players.view import View
from rulegym.envs.arc3.actions import FIRST_CLICK, decode, mask_of
from rulegym.envs.arc3.steps import GameState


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


def scenery_of(frame):
    scenery = Scenery()
    scenery.begin(View(frame))
    return scenery


def experience(scenery, before, action, after):
    """One step between two frames, which `scenery` observes."""
    before, after = View(before), View(after)
    bodies = find_bodies(before, after, action >= FIRST_CLICK)
    scenery.observe(before, after, bodies)
    return Experience(before, action, after, bodies, False)


def watch(frames):
    counters = Counters()
    for step in range(len(frames) - 1):
        counters.learn(frames[step], (1 + step % 4, 0, 0), frames[step + 1])
    return counters
