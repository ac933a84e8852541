import math

import numpy as np
from arc3_fixtures import board
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from rulegym.agents.players.action_values import ActionValues
from rulegym.agents.players.arc import RESTART
from rulegym.agents.players.graph import UNREACHED, Graph
from rulegym.agents.players.rarity import Rarity
from rulegym.worldmodel import SymbolicWorldModel
from rulegym.worldmodel.grids import CLICK, Action

STATES = 8
EDGES = st.dictionaries(
    st.tuples(st.integers(0, STATES - 1), st.integers(1, 3)), st.integers(0, STATES - 1)
)


def graph_of(edges):
    graph = Graph(np.random.default_rng(0))
    for state in range(STATES):
        graph.add(state, None, {Action(key): 0 for key in (1, 2, 3)})
    for (source, key), target in edges.items():
        graph.link(graph.slot(source, Action(key)), target)
    return graph


@given(EDGES, st.integers(0, STATES - 1))
def test_ways_are_shortest_with_reset_as_a_shortcut(edges, origin):
    adjacent = np.zeros((STATES, STATES))
    adjacent[:, 0] = 1
    for (source, _), target in edges.items():
        adjacent[source, target] = 1
    ways = graph_of(edges).ways(origin, math.inf)
    for goal, length in enumerate(shortest_path(adjacent, indices=origin)):
        assert min(ways.lengths[goal], UNREACHED) == min(length, UNREACHED)
        if length < math.inf:
            state, route = origin, ways.to(goal)
            for action, _ in route:
                state = 0 if action == RESTART else edges[state, action.key]
            assert (state, len(route)) == (goal, length)


def test_a_way_that_outlasts_the_budget_begins_with_a_reset():
    graph = graph_of({(state, 1): state + 1 for state in range(STATES - 1)})
    assert [action.key for action, _ in graph.ways(2, 9).to(5)] == [1, 1, 1]
    assert [action.key for action, _ in graph.ways(2, 2).to(5)] == [RESTART.key, 1, 1, 1, 1, 1]


def test_idle_clicks_on_some_things_lower_the_hopes_for_all_that_look_alike():
    values = ActionValues()
    model = SymbolicWorldModel()
    model.reset(board(*((8, 6 * n, 9, 3, 3) for n in range(4)), (9, 40, 40, 3, 3)))
    offers = values.offer(model.state, (CLICK,), np.ones((64, 64), bool), None)
    by_place = {action[1:]: action_class for action, action_class in offers.items()}
    for x in (1, 7, 13):
        values.learn(by_place[x, 10], 0.0)
    rates = values.rates()
    assert rates[by_place[19, 10]] < rates[by_place[41, 41]] / 3


def test_a_state_is_favoured_for_a_thing_in_a_new_place_and_not_for_a_new_combination():
    model, graph = SymbolicWorldModel(), Graph(np.random.default_rng(0))
    for state, (red, blue) in enumerate([(0, 0), (1, 0), (0, 1), (1, 1), (2, 0)]):
        frame = np.zeros((64, 64), np.uint8)
        frame[10:13, 10 + 7 * red], frame[40, 20 + 9 * blue : 24 + 9 * blue] = 8, 9
        model.reset(frame)
        graph.add(state, model.state, {Action(key): 0 for key in (1, 2, 3)})
    for source, key, target in (0, 1, 1), (0, 2, 2), (1, 1, 4), (1, 2, 3), (2, 1, 3), (4, 1, 4):
        graph.link(graph.slot(source, Action(key)), target)
    *_, combination, new = Rarity(graph, np.ones((64, 64), bool)).of_states()
    assert combination < new == 1
