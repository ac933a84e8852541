"""Brings a state up to date with the way in which a world's grids are now read."""

from dataclasses import replace

from ..boards.board import LOOK
from .state import Level, State
from .world import ModelWorld


def read_again(world: ModelWorld, state: State) -> State:
    """A state on the world's own setting for its level. Its things are kept, with whatever they
    hide, unless the world would now find others."""
    level, board, sprites = state.level, state.reading.board, world.reader.sprites
    setting = state.setting if level.is_map else world.setting(level.first)
    is_own = level.catalogue is world.catalogue
    kept = replace(state, setting=setting, sprites=sprites)
    fits = is_own and (world.theory.is_layered or board.backdrop.lattice == setting.lattice)
    if fits and {sprite[:2] for sprite in state.sprites} == {sprite[:2] for sprite in sprites}:
        return kept
    fresh = world.begin(state.board, setting)
    if fits and {*board.things[:, LOOK]} == {*fresh.reading.board.things[:, LOOK]}:
        return kept
    moment = fresh.moment._replace(clock=state.moment.clock, last_key=state.moment.last_key)
    if level.is_map and is_own:
        moment = state.moment
    level = level if is_own else Level(level.first, world.catalogue, level.is_map)
    chart = state.chart if is_own else None
    return replace(kept, reading=fresh.reading, moment=moment, past=(), level=level, chart=chart)
