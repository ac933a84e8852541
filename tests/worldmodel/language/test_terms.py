import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_worlds import FLOOR, WALL, Maze, live

from rulegym.worldmodel import SymbolicWorldModel
from rulegym.worldmodel.language import terms, vectors
from rulegym.worldmodel.language.conditions import Condition, Relation
from rulegym.worldmodel.language.expressions import number_bits, pack, unpack
from rulegym.worldmodel.table import History, tabulate


@pytest.fixture(scope="module")
def tables():
    _, _, life = live(Maze("######  #.$.o#  #.@..#  #....#  ######"), 12)
    model, found = SymbolicWorldModel().frozen(), []
    model.reset(life[0][1])
    for index, (action, frame) in enumerate(life[1:]):
        asked = (6, 12 + 2 * index, 13) if index % 2 else action
        found.append(tabulate(model.state, asked, model.state.scene))
        model.learn(action, frame)
    return found


def test_every_term_reads_the_history_as_it_reads_each_step(tables):
    history = History()
    for table in tables:
        history.append(table)
    everything = np.arange(len(history.table.entities))
    for term in (*terms.VOCABULARY, terms.along(vectors.arrow(4)), terms.at(vectors.to_click())):
        each = np.concatenate([term.evaluate(table, table.rows_of(0)) for table in tables])
        assert np.array_equal(term.evaluate(history.table, everything), each), term


@pytest.mark.parametrize(
    ("vector", "colours"),
    [((0, -4), {7, 13}), ((4, 0), {FLOOR}), ((-8, 0), {WALL}), ((-18, 0), {WALL, 16})],
)
def test_a_probe_gives_the_colours_at_an_offset(tables, vector, colours):
    table = tables[0]
    is_hero = Condition(terms.colours(), Relation.IS.value, 1 << 9 | 1 << 12)
    hero = is_hero.filter(table, table.rows_of(0))
    found = terms.at(vectors.by(*vector)).evaluate(table, hero)
    assert found.tolist() == [sum(1 << colour for colour in colours)]


@given(st.integers(-128, 127), st.integers(-128, 127))
def test_places_pack_and_unpack(x, y):
    assert unpack(pack(x, y)) == (x, y)


@given(st.integers(-(10**6), 10**6))
def test_numbers_cost_what_the_score_says(value):
    assert number_bits(value) == 2 * int(np.log2(abs(value) + 1)) + 2
